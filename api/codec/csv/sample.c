#include "api/codec/csv/sample.h"

#include "api/codec/common/dates.h"

#include <assert.h>

enum { FIRST_YEAR = 1900, LAST_YEAR = 2100 };

/* By the first of those names that is no position. */
static bool has_wanted_name(const Sheet *sheet, const Rows *rows) {
    const Text *name = sheet->wanted, *end = name + sheet->wanted_count;
    for (size_t position; name < end && is_position(*name, rows->count, &position);)
        name++;
    for (size_t i = 0; name < end && i < rows->count && sheet_continues(sheet, i); i++)
        if (names_match_loosely(rows_cell(rows, i), *name))
            return true;
    return false;
}

static Line describe(const Sheet *sheet, const Rows *rows) {
    Line line = {rows->number, rows->count, rows->extent, rows->text};
    line.is_quoted = *text_trimmed(rows->text).bytes == '"';
    line.is_misquoted = rows->is_misquoted;
    line.has_wanted_name = has_wanted_name(sheet, rows);
    line.sampled = min_size(rows->count, MAX_SAMPLED_COLUMNS);
    line.cells = task_allocate(sheet->task, line.sampled, sizeof(Cell));
    for (size_t i = 0; line.cells && i < line.sampled; i++) {
        line.cells[i] = (Cell){rows_cell(rows, i), cell_kind(rows_value(rows, i))};
        line.cells[i].is_date =
            sheet->options.purpose != CSV_FOR_TENSOR && is_date(line.cells[i].text);
        line.kinds |= line.cells[i].kind;
        if (line.cells[i].text.length > 0 && line.filled++ == 0)
            line.first = i;
    }
    return line;
}

void sample_measure(Sample *sample) {
    const Line *widest = sample->lines, *paired = NULL, *end = widest + sample->count;
    for (const Line *line = widest + 1; line < end; line++) {
        if (line->is_comment && !end[-1].is_comment)
            continue;
        if (widest->is_comment || line->count >= widest->count)
            widest = line;
        if (line->count == line[-1].count && line->count >= (paired ? paired->count : 2))
            paired = line;
    }
    sample->typical = paired ? paired : widest;
    sample->width = sample->fullest = 0;
    for (const Line *line = sample->lines; line < end; line++)
        if (line->count == sample->typical->count && !line->is_comment) {
            sample->width = max_size(sample->width, line->extent);
            sample->fullest = max_size(sample->fullest, line->filled);
        }
}

Sample *sample_take(const Sheet *sheet, char delimiter) {
    Sample *sample = task_allocate(sheet->task, 1, sizeof *sample);
    if (!sample)
        return NULL;
    Dialect dialect = sheet->dialect;
    sample->sheet = sheet;
    sample->delimiter = dialect.delimiter = delimiter;
    Rows rows;
    rows_open(&rows, sheet->task, sheet->data, &dialect);
    size_t bytes = 0, gap = SIZE_MAX;
    while (sample->count < (bytes < 64 * KIB ? MAX_SAMPLED_ROWS : 8) && rows_next(&rows)) {
        Line *line = &sample->lines[sample->count];
        bool is_blank = rows.is_blank, is_comment = sheet_split_comment(sheet, &rows);
        gap = is_blank && !is_comment ? rows.number : gap;
        if (rows.number <= sheet->options.skip_rows.rows || (is_blank && !is_comment))
            continue;
        /* A comment may be NumPy's header. Unless the client said so, it may be a row too. */
        bool leads = sample->count == 0 || line[-1].is_comment;
        bool may_be_row = !is_blank && (leads || rows.count >= max_size(line[-1].count, 2));
        if (is_comment && !may_be_row && !((leads || !is_blank) && has_wanted_name(sheet, &rows)))
            continue;
        *line = describe(sheet, &rows);
        line->is_comment = is_comment;
        line->follows_blank = gap == rows.number - 1;
        bytes += rows.text.length;
        sample->count++;
    }
    sample_measure(sample);
    return rows_close(&rows) ? sample : NULL;
}

static Cell cell_at(const Line *line, size_t column) {
    return column < line->sampled ? line->cells[column] : (Cell){{"", 0}, CELL_EMPTY};
}

ColumnStats column_stats(const Sample *sample, size_t from, size_t column) {
    ColumnStats stats = {.counts = from < sample->count};
    Text first_text = {0};
    bool is_varied = false, has_words = false;
    size_t texts = 0;
    for (size_t i = from, value = 0, next = 0; i < sample->count; i++, next = value + 1) {
        Cell cell = cell_at(&sample->lines[i], column);
        stats.kinds |= cell.kind;
        stats.values += (cell.kind & CELLS_VALUE) != 0;
        stats.dates += cell.is_date;
        stats.wholes += (cell.kind & CELL_WHOLE) != 0;
        stats.fractions += cell.kind & CELLS_NUMBER && !(cell.kind & CELL_WHOLE);
        stats.repeats |=
            from > 0 && text_equals(cell.text, cell_at(&sample->lines[from - 1], column).text);
        stats.counts = stats.counts && is_position(cell.text, MAX_SAMPLED_ROWS + 1, &value) &&
                       (next ? value == next : value <= 1);
        if (cell.kind != CELL_TEXT)
            continue;
        first_text = texts++ ? first_text : cell.text;
        is_varied |= !text_equals(cell.text, first_text);
        has_words |= cell.text.length > 3 || cell_reads_like_name(cell.text);
    }
    stats.is_text = texts >= 2 * stats.values && is_varied && has_words;
    stats.has_values = stats.values > 0 && !stats.is_text;
    stats.has_dates = stats.dates > 0 && stats.dates == texts + stats.values;
    return stats;
}

bool is_year(Cell cell) {
    double value = cell.kind == CELL_WHOLE ? cell_number(cell.text, '.') : 0;
    return value >= FIRST_YEAR && value <= LAST_YEAR;
}

/* Whether a line's numbers are years, or 0,1,2, that the next line does not go on with. */
static bool has_series(const Line *line, const Line *next) {
    bool years = true, years_below = true, counts = (line->kinds & CELLS_NUMBER) == CELL_WHOLE;
    double count = 0;
    for (size_t i = 0; i < line->sampled; i++)
        if (line->cells[i].kind & CELLS_NUMBER) {
            years &= is_year(line->cells[i]);
            years_below &= is_year(cell_at(next, i));
            counts &= cell_number(line->cells[i].text, 0) == count++;
        }
    return (years && !years_below) ||
           (counts && count > 1 && cell_number(next->cells->text, 0) != count);
}

/* Whether a line's numbers differ from each other, and are written unlike those below. */
static bool has_odd_numbers(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at];
    size_t count = 0, wholes = 0, fractions = 0; /* its numbers, and those below them */
    bool tops_fractions = false;
    for (size_t i = 0; i < line->sampled; i++) {
        Cell cell = line->cells[i];
        ColumnStats below = column_stats(sample, at + 1, i);
        if (cell.kind == CELL_TEXT ? cell_reads_like_name(cell.text)
                                   : cell.kind == CELL_EMPTY && !below.fractions)
            continue;
        if (!(cell.kind & CELLS_NUMBER) || /* a date or a gap is as data has */
            (count++ > 0 && text_equals(cell.text, line->cells[i - 1].text)))
            return false;
        tops_fractions |= below.wholes == 0 && below.fractions >= 2;
        wholes += below.wholes;
        fractions += below.fractions;
    }
    if ((line->kinds & CELLS_NUMBER) != CELL_WHOLE)
        return !(line->kinds & CELL_WHOLE) && count > 1 && fractions == 0 && wholes >= 2 * count;
    return tops_fractions || (fractions > wholes && (count > 1 || wholes == 0)) ||
           (text_is(line->text, "0") && fractions > 0) || (line->is_quoted && !line[1].is_quoted);
}

Role line_role(const Sample *sample, size_t at) {
    assert(at < sample->count);
    const Line *line = &sample->lines[at];
    CellKinds kinds = 0;
    bool names_values = false, is_misfit = false, is_one_word = line->sampled > 1;
    bool names_dates = false, dates_dates = false; /* a name above dates, and a date */
    bool has_label = false, is_record = false;     /* by a label that comes again, or by a date */
    for (size_t i = 0; i < line->sampled; i++) {
        Cell cell = line->cells[i];
        ColumnStats below = column_stats(sample, at + 1, i);
        if (below.has_values && cell.kind & (CELL_PERCENT | CELLS_MONEY) & ~below.kinds)
            cell.kind = CELL_TEXT; /* 25% is no more one of those numbers than 12 kg is */
        bool is_name = cell.kind == CELL_TEXT && !cell.is_date && cell_reads_like_name(cell.text);
        kinds |= cell.kind;
        names_values |= is_name && below.has_values;
        names_dates |= is_name && below.has_dates;
        dates_dates |= cell.is_date && below.dates > 0;
        is_misfit |= (cell.kind == CELL_BOOL && below.kinds & CELLS_NUMBER) ||
                     (cell.kind & CELLS_NUMBER && (below.is_text || below.kinds == CELL_BOOL));
        is_one_word &= text_equals(cell.text, line->cells->text); /* which may mark gaps */
        has_label |= is_name || (i == 0 && cell.kind == CELL_EMPTY &&
                                 (below.counts || below.kinds == CELL_TEXT));
        is_record |= is_name ? below.repeats : cell.kind == CELL_TEXT && i == 0;
    }
    names_values |= names_dates && !dates_dates;
    if (line->has_wanted_name || (kinds & CELL_TEXT && !(kinds & CELLS_VALUE)))
        return line->has_wanted_name || (names_values && !is_one_word) ? ROLE_NAMES : ROLE_DOUBTFUL;
    bool tops_rows = kinds & CELLS_NUMBER && at + 1 < sample->count;
    if (tops_rows && (has_series(line, line + 1) || has_odd_numbers(sample, at)))
        return ROLE_ODD_NUMBERS;
    is_misfit |= tops_rows && has_label && !is_record;
    return names_values || is_misfit ? ROLE_DOUBTFUL : ROLE_DATA;
}

bool could_name_table(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at];
    if (sample->sheet->options.purpose != CSV_FOR_TABLE || !(line->kinds & CELL_TEXT) ||
        line->kinds & (CELLS_VALUE | CELL_MISSING))
        return false;
    for (size_t i = 0; i < line->sampled; i++) {
        Cell cell = line->cells[i];
        ColumnStats below = column_stats(sample, at + 1, i);
        if (cell.kind == CELL_EMPTY ? i > 0 && below.kinds & ~(CellKinds)CELL_EMPTY
                                    : below.repeats || (cell.is_date && below.dates > 0))
            return false;
    }
    return true;
}
