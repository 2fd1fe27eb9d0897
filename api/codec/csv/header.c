/* Where the table starts, and whether with a header. A row is left out of the data only on evidence
 * that it is none: where the evidence is wanting, the client is asked. */
#include "api/codec/csv/sheet.h"
#include "core/number/read.h"

enum { MOST_TITLES = 16, FIRST_YEAR = 1900, LAST_YEAR = 2100 };

/* Numbers that name columns: 0,1,2 as pandas writes them, or years that only rise or only fall. */
typedef enum Series { SERIES_NONE, SERIES_POSITIONS, SERIES_YEARS } Series;

typedef struct Line {
    Excerpt onward; /* from this row to the file's end */
    size_t count, extent, filled, first_filled;
    CellKinds *kinds, all_kinds;
    bool *is_name; /* by column */
    bool has_wanted_name, follows_blank;
    Series series;
} Line;

/* The first rows that are not blank. */
typedef struct Sample {
    Sheet *sheet;
    Line lines[MOST_SAMPLED];
    size_t count;
} Sample;

static size_t row_of(const Line *line) {
    return line->onward.rows_above + 1;
}

static Series find_series(const Rows *rows, const Line *line) {
    bool are_years = true, counts = true, rises = true, falls = true;
    int32_t length = 0, last = 0;
    for (size_t i = 0; i < rows->extent; i++) {
        int32_t value;
        if (!(line->kinds[i] & CELLS_VALUE))
            continue;
        if (line->kinds[i] != CELL_WHOLE ||
            number_read(&value, DTYPE_INT32, rows_cell(rows, i), false) != FITS)
            return SERIES_NONE;
        are_years &= value >= FIRST_YEAR && value <= LAST_YEAR;
        rises &= length == 0 || value > last;
        falls &= length == 0 || value < last;
        counts &= value == length++;
        last = value;
        if (!are_years && !counts)
            return SERIES_NONE;
    }
    if (length + (line->kinds[0] == CELL_EMPTY && counts) < 2)
        return SERIES_NONE;
    return counts ? SERIES_POSITIONS : rises || falls ? SERIES_YEARS : SERIES_NONE;
}

/* The first column that the client asked for by name, and not by position, or NULL. */
static const Text *wanted_name(const Sheet *sheet, size_t width) {
    size_t position;
    for (size_t i = 0; i < sheet->wanted_count; i++)
        if (!is_position(sheet->wanted[i], width, &position))
            return &sheet->wanted[i];
    return NULL;
}

static bool describe(const Sheet *sheet, const Rows *rows, Line *line) {
    /* A misquoted line is worth no more than a title's one cell of text. */
    size_t count = rows->is_misquoted ? 1 : rows->count;
    *line = (Line){{{rows->text.bytes, rows->text.length + rows->rest.length}, rows->number - 1},
                   count,
                   .kinds = task_allocate(sheet->task, count, sizeof *line->kinds),
                   .is_name = task_allocate(sheet->task, count, sizeof *line->is_name)};
    if (!line->kinds || !line->is_name)
        return false;
    const Text *sought = wanted_name(sheet, count);
    for (size_t i = 0; i < count && sheet_continues(sheet, i); i++) {
        Text cell = rows_cell(rows, i);
        line->kinds[i] = (CellKinds)(rows->is_misquoted ? CELL_TEXT : cell_kind(cell));
        line->all_kinds |= line->kinds[i];
        line->is_name[i] =
            line->kinds[i] == CELL_TEXT && (rows->is_misquoted || cell_reads_like_name(cell));
        if (line->kinds[i] == CELL_EMPTY)
            continue;
        line->first_filled = line->filled++ ? line->first_filled : i;
        line->extent = i + 1;
        line->has_wanted_name |= sought && text_equals_loosely(cell, *sought);
    }
    line->series = rows->is_misquoted ? SERIES_NONE : find_series(rows, line);
    return !rows->spans_lines || rows_check_quotes(rows);
}

static bool take_sample(Sample *sample) {
    Rows rows;
    sheet_open_rows(sample->sheet, &rows, sample->sheet->table);
    for (size_t bytes = 0; !sample_is_full(sample->count, bytes) && rows_next_filled(&rows);
         bytes += rows.text.length) {
        Line *line = &sample->lines[sample->count];
        if (describe(sample->sheet, &rows, line))
            line->follows_blank = sample->count++ > 0 && rows.number > row_of(line - 1) + 1;
    }
    return rows_close(&rows);
}

/* In a column, from a line down. */
static size_t count_kinds(const Sample *sample, size_t from, size_t column, CellKinds kinds) {
    size_t count = 0;
    for (const Line *line = sample->lines + from; line < sample->lines + sample->count; line++)
        count += column < line->count && line->kinds[column] & kinds;
    return count;
}

static bool is_mostly_values(const Sample *sample, size_t from, size_t column) {
    size_t values = count_kinds(sample, from, column, CELLS_VALUE);
    return values > 0 && values >= count_kinds(sample, from, column, CELL_TEXT);
}

static bool has_name_over_values(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at];
    for (size_t i = 0; i < line->extent; i++)
        if (line->is_name[i] && is_mostly_values(sample, at + 1, i))
            return true;
    return false;
}

static bool is_plainly_header(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at];
    return line->has_wanted_name ||
           (!(line->all_kinds & CELLS_VALUE) && has_name_over_values(sample, at));
}

static bool starts_with_text(const Line *line) {
    return line->kinds[line->first_filled] == CELL_TEXT;
}

static bool is_lone_text(const Line *line) {
    return line->filled == 1 && starts_with_text(line);
}

/* Whether each line above a header is much narrower, or else only words and set apart from it. */
static bool are_titles_above(const Sample *sample, size_t at) {
    const Line *header = &sample->lines[at];
    for (const Line *line = sample->lines; line < header; line++) {
        bool is_narrow = line->count < header->extent || 2 * line->filled <= header->filled;
        bool is_apart = (header->follows_blank || (header->has_wanted_name && line->filled == 1)) &&
                        !(line->all_kinds & CELLS_VALUE) && !line->has_wanted_name;
        if (!starts_with_text(line) || !(is_narrow || is_apart))
            return false;
    }
    return true;
}

/* One column of 1,5 under its name looks just like two columns under a title. */
static bool could_be_decimal_commas(const Sample *sample, size_t top) {
    const Sheet *sheet = sample->sheet;
    bool could = sheet->delimiter == ',' && !sheet->options.delimiter && !sheet->options.decimal &&
                 sample->lines[top - 1].count == 1;
    for (size_t i = top; i < sample->count; i++)
        could &= sample->lines[i].count <= 2 &&
                 !(sample->lines[i].all_kinds & ~(CELL_WHOLE | CELL_MISSING));
    return could;
}

/* For lone cells of text, with no plain header below them. */
static bool pass_lone_titles(const Sample *sample, size_t *top) {
    const Sheet *sheet = sample->sheet;
    size_t below = 0;
    while (below < sample->count && is_lone_text(&sample->lines[below]))
        below++;
    if (below == 0 || below == sample->count || sample->lines[below].filled < 2 ||
        sample->lines->has_wanted_name)
        return true;
    const Line *title = &sample->lines[below - 1];
    if (below == 1 && title->first_filled == 1 && sample->lines[below].extent == 2)
        return true; /* a header, over an index that has no name */
    if (could_be_decimal_commas(sample, below))
        return task_fail(sheet->task, ERROR_BAD_FORMAT, NULL,
                         "row %zu of the CSV has 1 column, and row %zu has a comma. Give "
                         "decimal=comma if it is a decimal comma, or skip_rows=%zu if it separates "
                         "two columns under a title",
                         row_of(title), row_of(title + 1), row_of(title));
    *top = below;
    bool is_sure = sheet->options.header == STATED_YES
                       ? title->count == 1 || title[1].follows_blank
                       : is_mostly_values(sample, below, title->first_filled) &&
                             (title->count == 1 || title->is_name[title->first_filled]);
    return (is_sure && below <= MOST_TITLES) ||
           task_fail(sheet->task, ERROR_BAD_FORMAT, NULL,
                     "row %zu of the CSV has text in column %zu alone, so it may be a title or a "
                     "part of the table. Give skip_rows=%zu to leave it out, or skip_rows=0",
                     row_of(title), title->first_filled + 1, row_of(title));
}

/* The line that the table starts with. */
static bool find_top(const Sample *sample, size_t *top) {
    const CsvOptions *options = &sample->sheet->options;
    *top = 0;
    if (options->skip_rows.is_stated || options->header == STATED_NO)
        return true;
    for (size_t at = 1; at < min_size(sample->count, MOST_TITLES + 1); at++)
        if (are_titles_above(sample, at) && is_plainly_header(sample, at))
            *top = at;
    return *top > 0 || pass_lone_titles(sample, top);
}

static bool has_whole_over_fractions(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at];
    for (size_t i = 0; i < line->extent; i++)
        if (line->kinds[i] == CELL_WHOLE && count_kinds(sample, at + 1, i, CELL_WHOLE) == 0)
            return true;
    return false;
}

/* A series that the rows below do not go on with. */
static bool counts_like_names(const Sample *sample, size_t top) {
    const Line *line = &sample->lines[top];
    if (top + 1 == sample->count)
        return false;
    return line->series == SERIES_POSITIONS
               ? line->kinds[0] == CELL_EMPTY || has_whole_over_fractions(sample, top)
               : line->series == SERIES_YEARS && line[1].series != SERIES_YEARS;
}

static bool decide_header(const Sample *sample, size_t top, bool *has_header) {
    const Sheet *sheet = sample->sheet;
    const Line *line = &sample->lines[top];
    *has_header = sheet->options.header
                      ? sheet->options.header == STATED_YES
                      : wanted_name(sheet, line->count) || is_plainly_header(sample, top);
    if (sheet->options.header || *has_header)
        return true;
    bool has_values = line->all_kinds & CELLS_VALUE;
    if (has_values ? !has_name_over_values(sample, top) && !counts_like_names(sample, top)
                   : !(line->all_kinds & CELL_TEXT))
        return true;
    size_t column = 0;
    while (!(line->kinds[column] & (has_values ? CELLS_VALUE : CELL_TEXT)))
        column++;
    return task_fail(sheet->task, ERROR_BAD_FORMAT, NULL,
                     "row %zu of the CSV may be a header or data: column %zu holds %s. Give "
                     "header=true or header=false, or skip_rows=%zu if it is a title",
                     row_of(line), column + 1,
                     has_values ? "a number that may be a name" : "text, but no name above numbers",
                     row_of(line));
}

static bool take_names(Sheet *sheet) {
    Rows rows;
    sheet_open_rows(sheet, &rows, sheet->table);
    if (rows_next(&rows) && rows_check_quotes(&rows))
        sheet->names = task_allocate(sheet->task, sheet->width, sizeof *sheet->names);
    for (size_t i = 0; sheet->names && i < sheet->width && !sheet->task->failed; i++) {
        Text cell = rows_cell(&rows, i);
        sheet->names[i] =
            (Text){task_copy_string(sheet->task, cell.bytes, cell.length), cell.length};
    }
    sheet->table = rows_below(&rows);
    return rows_close(&rows);
}

bool sheet_find_header(Sheet *sheet) {
    Sample sample = {sheet};
    if (!take_sample(&sample))
        return false;
    if (sample.count == 0)
        return task_fail(sheet->task, ERROR_BAD_FORMAT, NULL, "the CSV has no rows%s",
                         sheet->options.skip_rows.rows ? " after those that skip_rows leaves out"
                                                       : ": expected a header or data");
    size_t top;
    bool has_header;
    if (!find_top(&sample, &top) || !decide_header(&sample, top, &has_header))
        return false;
    const Line *line = &sample.lines[top];
    if (has_header || top > 0 || sheet->options.keeps_blank_rows != STATED_YES)
        sheet->table = line->onward;
    sheet->top_row = row_of(line);
    sheet->width = line->count;
    if (!(sheet->is_mostly_text = task_allocate(sheet->task, sheet->width, sizeof(bool))))
        return false;
    for (size_t i = 0; i < sheet->width; i++)
        sheet->is_mostly_text[i] = count_kinds(&sample, top + has_header, i, CELL_TEXT) >
                                   count_kinds(&sample, top + has_header, i, CELLS_VALUE);
    return !has_header || take_names(sheet);
}
