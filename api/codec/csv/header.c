/* Where the table starts, and whether with a header. A row is left out of the data only if it could
 * not be data, and the first row is taken for data only if nothing sets it apart from the rest. */
#include "api/codec/csv/advice.h"
#include "api/codec/csv/steps.h"

#include <math.h>

enum { FIRST_YEAR = 1900, LAST_YEAR = 2100 };

static bool is_name(Cell cell) {
    return cell.kind == CELL_TEXT && cell_reads_like_name(cell.text);
}

static bool is_year(const Line *line, size_t column) {
    double value = column < line->sampled && line->cells[column].kind == CELL_WHOLE
                       ? cell_number(line->cells[column].text, '.')
                       : 0;
    return value >= FIRST_YEAR && value <= LAST_YEAR;
}

/* 25% or $5 above plain numbers is no more one of them than 12 kg is. */
static void demote_units(Sample *sample, size_t at) {
    Line *line = &sample->lines[at];
    line->kinds = 0;
    for (size_t i = 0; i < line->sampled; i++) {
        CellKinds unit = line->cells[i].kind & (CELL_PERCENT | CELLS_MONEY);
        Census below = unit ? sample_census(sample, at + 1, i) : (Census){0};
        if (below.has_values && !(below.kinds & unit))
            line->cells[i].kind = CELL_TEXT;
        line->kinds |= line->cells[i].kind;
    }
}

/* The first cell of a line that is a name above values, or NULL. */
static const Cell *name_over_values(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at];
    for (size_t i = 0; i < line->sampled; i++)
        if (is_name(line->cells[i]) && sample_census(sample, at + 1, i).has_values)
            return &line->cells[i];
    return NULL;
}

/* Whether it has no value, and a name above values. One word in every cell may mark a gap. */
static bool is_plainly_header(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at];
    bool is_one_word = line->sampled > 1;
    for (size_t i = 1; i < line->sampled; i++)
        is_one_word &= text_equals(line->cells[i].text, line->cells->text);
    return !(line->kinds & CELLS_VALUE) && !is_one_word && name_over_values(sample, at);
}

/* Why a row that holds numbers may yet be a header. */
typedef enum Doubt {
    DOUBT_NONE,
    DOUBT_LABEL,   /* name,1,2: its text may be a column's name or a row's */
    DOUBT_NUMBERS, /* they are years, or 0,1,2, or are written unlike those below */
} Doubt;

static Doubt doubt_of_numbers(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at], *next = line + 1;
    size_t count = 0, wholes = 0, fractions = 0; /* its numbers, and those below them */
    bool years = true, years_below = true, counts = true, rises = true, falls = true, differ = true;
    bool has_label = false, label_repeats = false, tops_fractions = false;
    double last = NAN;
    for (size_t i = 0; at + 1 < sample->count && i < min_size(line->extent, line->sampled); i++) {
        Cell cell = line->cells[i];
        Census below = sample_census(sample, at + 1, i);
        if (cell.kind == CELL_BOOL && below.kinds & CELLS_NUMBER)
            return DOUBT_NUMBERS;
        if (!(cell.kind & CELLS_NUMBER)) {
            bool is_corner =
                cell.kind == CELL_EMPTY && count == 0 && below.absent + below.fractions == 0;
            if (!is_corner && !is_name(cell) && below.kinds != CELL_EMPTY)
                return DOUBT_NONE; /* a date or a gap, as data has */
            has_label |= is_corner || is_name(cell);
            label_repeats |= is_name(cell) && below.repeats;
            continue;
        }
        double value = cell_number(cell.text, 0);
        years &= is_year(line, i);
        years_below &= is_year(next, i);
        counts &= cell.kind == CELL_WHOLE && value == (double)count;
        rises &= !(value <= last);
        falls &= !(value >= last);
        differ &= value != last;
        tops_fractions |= below.wholes == 0 && below.fractions >= 2;
        wholes += below.wholes;
        fractions += below.fractions;
        last = value;
        count++;
    }
    if (count == 0)
        return DOUBT_NONE;
    bool is_whole = (line->kinds & CELLS_NUMBER) == CELL_WHOLE,
         is_series = count > 1 && (rises || falls);
    bool counts_on = cell_number(next->cells->text, 0) == (double)count; /* 0,1,2 and then 3,4,5 */
    if ((years && !years_below) || (counts && (fractions > 0 || (count > 1 && !counts_on))) ||
        (is_whole && differ &&
         (tops_fractions || (fractions > wholes && (count > 1 || wholes == 0)))) ||
        (is_whole && line->is_quoted && !next->is_quoted) ||
        (is_series && !(line->kinds & CELL_WHOLE) && fractions == 0 && wholes >= 2 * count))
        return DOUBT_NUMBERS;
    return has_label && !label_repeats && (is_whole || is_series || fractions == 0) ? DOUBT_LABEL
                                                                                    : DOUBT_NONE;
}

static bool may_be_header(const Sample *sample, size_t at) {
    CellKinds kinds = sample->lines[at].kinds;
    return kinds & CELLS_VALUE ? name_over_values(sample, at) || doubt_of_numbers(sample, at)
                               : kinds & CELL_TEXT;
}

/* Whether each row below a line has a cell more, which could be its label, as R writes. */
static bool is_above_labels(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at];
    bool is_above =
        at + 1 < sample->count && line[1].extent > line->count && !line[1].follows_blank;
    for (size_t i = at + 1; i < sample->count; i++)
        is_above &= sample->lines[i].count == line->count + 1;
    if (!is_above || (line->is_quoted && line[1].is_quoted))
        return is_above;
    Census first = sample_census(sample, at + 1, 0);
    for (size_t i = 1; !first.counts && i < line[1].sampled; i++)
        is_above &= first.values == 0 && sample_census(sample, at + 1, i).has_values;
    return is_above && !(line->kinds & CELLS_VALUE);
}

/* Whether it is a header with no name for the labels. One bare word may as well be a title, or
 * the name of one column of 1,5. */
static bool omits_labels_name(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at];
    return is_above_labels(sample, at) &&
           ((line->is_quoted && line[1].is_quoted) || (line->count > 1 && !line->is_comment) ||
            (line->has_wanted_name && (line->count > 1 || strchr("\t ", sample->delimiter))));
}

static bool is_lone_text(const Line *line) {
    return line->filled == 1 && line->cells[line->first].kind == CELL_TEXT;
}

/* Whether a line is surely a header, and no title. */
static bool ends_titles(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at], *next = at + 1 < sample->count ? line + 1 : line;
    bool is_corner = line->first == 1 && next->extent == 2; /* over an index that has no name */
    bool fits = line->is_comment
                    ? line->count == next->count &&
                          (next == line || doubt_of_numbers(sample, at + 1) != DOUBT_NUMBERS)
                    : !is_lone_text(line) || next->filled < 2 || is_corner;
    return line->has_wanted_name || (fits && is_plainly_header(sample, at));
}

/* Whether each line above a header is a comment, is narrower, or is set apart from it. */
static bool are_titles_above(const Sample *sample, size_t at) {
    const Line *header = &sample->lines[at];
    for (const Line *line = sample->lines; line < header; line++) {
        bool is_words = !(line->kinds & CELLS_VALUE),
             is_sparse = 2 * line->filled <= header->filled;
        bool is_narrow =
            line->count < header->extent || (is_sparse && (is_words || header->follows_blank));
        bool is_apart = is_words && !line->has_wanted_name &&
                        (header->follows_blank || (header->has_wanted_name && line->filled == 1));
        bool is_title = line->is_comment ||
                        (line->cells[line->first].kind == CELL_TEXT && (is_narrow || is_apart));
        if (!is_title ||
            (line->has_wanted_name && (!header->has_wanted_name || header->kinds & CELLS_VALUE)))
            return false;
    }
    return true;
}

/* One column of 1,5 or 1,200.50 looks just like two, and its name like a title. */
static bool may_be_one_column(const Sheet *sheet, const Sample *sample, size_t top) {
    CellKinds unfit = CELL_TEXT | (sheet->options.decimal ? CELL_COMMA : 0);
    bool may =
        sample->delimiter == ',' && !sheet->options.delimiter && !is_year(&sample->lines[top], 1);
    for (size_t i = top; may && i < sample->count; i++)
        may = !(cell_kind(sample->lines[i].text) & unfit);
    return may;
}

/* For a comment or a lone cell of text, with no plain header below it. */
static bool is_surely_title(const Sheet *sheet, const Sample *sample, const Line *line,
                            size_t top) {
    Stated header = sheet->options.header;
    bool is_misfit = line->count != sample->lines[top].count;
    if (line->is_comment)
        return is_misfit && (header != STATED_YES || may_be_header(sample, top));
    if (!(is_misfit || is_name(line->cells[line->first])) ||
        (line->count == 1 && may_be_one_column(sheet, sample, top)) ||
        is_above_labels(sample, top - 1))
        return false;
    return (header != STATED_NO && doubt_of_numbers(sample, top) == DOUBT_NUMBERS) ||
           (header != STATED_YES && sample_census(sample, top, line->first).has_values);
}

static bool refuse_title(const Sheet *sheet, const Sample *sample, size_t top) {
    const Line *first = &sample->lines[top], *title = first - 1;
    bool needs_header = !sheet->options.header && may_be_header(sample, top);
    if (title->is_comment && sheet->options.header != STATED_YES && !needs_header)
        return refuse_comment(sheet, title->number, text_of("#"));
    Label others = title->count == 1 ? one_column_advice(sheet, first->text) : (Label){""},
          name = {""};
    list_item(&name, title->cells->text);
    if (title->count >= first->extent)
        label_append(&others, ", or skip_rows=0 to keep it");
    else if (is_above_labels(sample, top - 1) && strchr("\t ", sample->delimiter))
        label_append(&others, ", or columns=%s if it names a column beside labels", name.text);
    return task_fail(sheet->task, ERROR_BAD_FORMAT, NULL,
                     "row %zu of the CSV may be a title, a comment or a part of the table. Give "
                     "skip_rows=%zu%s to "
                     "leave it out%s",
                     title->number, title->number,
                     needs_header ? " with header=true or header=false" : "", others.text);
}

/* The line that the table starts with: the last header that has only titles above it, or else the
 * first line that is neither a comment nor a lone cell of text. */
static bool find_top(const Sheet *sheet, Sample *sample, size_t *top) {
    const Line *lines = sample->lines;
    size_t most = sheet->options.skip_rows.is_stated ? 1 : sample->count, below = 0;
    bool is_found = false;
    for (size_t at = 0; at < most && sheet->options.header != STATED_NO; at++) {
        if (!are_titles_above(sample, at))
            continue;
        demote_units(sample, at);
        if (ends_titles(sample, at) || (!is_found && omits_labels_name(sample, at))) {
            *top = at;
            is_found = true;
        }
    }
    while (below < most && (is_lone_text(&lines[below]) || lines[below].is_comment))
        below++;
    if (is_found || below == 0 || below == most ||
        (!lines[below - 1].is_comment &&
         (lines[below].filled < 2 ||
          (sheet->options.header == STATED_NO && lines->count == lines[below].count))))
        return true;
    for (*top = below; lines < sample->lines + below; lines++)
        if (!is_surely_title(sheet, sample, lines, below))
            return refuse_title(sheet, sample, below);
    return true;
}

static bool refuse_first_row(const Sheet *sheet, const Sample *sample, size_t top) {
    const Line *line = &sample->lines[top];
    CellKinds doubtful = line->kinds & CELLS_VALUE ? CELLS_VALUE : CELL_TEXT;
    size_t column = 0;
    while (!(line->cells[column].kind & doubtful))
        column++;
    Label title = {""}, mark = {""};
    const Cell *name = name_over_values(sample, top);
    if (name || (doubtful == CELL_TEXT && sample_census(sample, top + 1, column).has_values))
        list_missing_mark(&mark, name ? name->text : line->cells[column].text);
    if (top > 0)
        label_append(&title, " with skip_rows=%zu", line->number - 1);
    return task_fail(
        sheet->task, ERROR_BAD_FORMAT, NULL,
        "row %zu of the CSV may be a header or data: column %zu holds %s. Give "
        "header=true%s or header=false%s%s%s, or skip_rows=%zu if it is a title or a comment%s",
        line->number, column + 1,
        doubtful == CELL_TEXT ? "text that may be no name" : "a number that may be a name",
        title.text, title.text, *mark.text ? " with missing=" : "", mark.text, line->number,
        spaces_advice(sheet));
}

/* With no name above them, only a unit or a 0 after the comma shows that they may be one column. */
static bool check_two_columns(const Sheet *sheet, const Sample *sample, size_t top) {
    for (const Line *line = sample->lines + top; line < sample->lines + sample->count; line++)
        if (line->count == 2 && cell_kind(line->text) != CELL_TEXT &&
            (cell_kind(line->text) & (CELL_PERCENT | CELLS_MONEY) ||
             (line->cells[1].text.length > 1 && *line->cells[1].text.bytes == '0' &&
              line->cells[1].kind == CELL_WHOLE)))
            return !may_be_one_column(sheet, sample, top) ||
                   task_fail(sheet->task, ERROR_BAD_FORMAT, NULL,
                             "row %zu of the CSV may be one number or two. Give delimiter=comma "
                             "for two%s",
                             line->number, one_column_advice(sheet, line->text).text);
    return true;
}

/* Names in the rows below a header, such as units, would be data to a column of text. */
static bool check_header_ends(const Sheet *sheet, const Sample *sample, size_t top) {
    const Line *line = &sample->lines[top + 1];
    size_t more = 0;
    while (top + more + 1 < sample->count && line[more].count == sheet->width && sheet->width > 1 &&
           !line[more].is_comment && !(line[more].kinds & CELLS_VALUE) &&
           name_over_values(sample, top + more + 1))
        more++;
    if (more == 0)
        return true;
    const Cell *name = name_over_values(sample, top + 1);
    Label mark = {""};
    list_item(&mark, name->text);
    return task_fail(
        sheet->task, ERROR_BAD_VALUE, NULL,
        "%s of the CSV is \"%s\", above numbers. Give header_rows=%zu if the header goes "
        "on, as with units, skip_rows=%zu if it is below a title or a comment, missing=%s if "
        "that marks a missing value, or header_rows=1 with dtype=string for text",
        cell_label(sheet, line->number, (size_t)(name - line->cells)).text,
        text_label(name->text).text, more + 1, line[more - 1].number - 1, mark.text);
}

/* Reads the names, for the last of the sheet's columns, and passes the header's rows. */
static bool take_header(Sheet *sheet) {
    Rows rows;
    sheet_open_rows(sheet, &rows, sheet->data);
    if (rows_next(&rows) && (!rows.is_misquoted || refuse_quote(sheet, &rows)))
        sheet->names = task_allocate(sheet->task, sheet->width, sizeof *sheet->names);
    for (size_t i = 0; sheet->names && i < rows.count && sheet_continues(sheet, i); i++)
        sheet->names[sheet->width - rows.count + i] = rows_copy(&rows, i);
    for (size_t i = 1; i < sheet->header_rows && rows_next_filled(&rows); i++)
        if (rows.is_misquoted && rows_spans_lines(&rows))
            refuse_quote(sheet, &rows);
    sheet->data = rows_below(&rows);
    return rows_close(&rows);
}

/* The titles are not read again, so no row of data may hide among them or in the header's rows. */
static bool check_titles(const Sheet *sheet, const Sample *sample, size_t top) {
    const Line *lines = sample->lines;
    for (size_t i = 0; i <= top; i++)
        if (lines[i].spans_lines && (lines[i].is_misquoted || lines[i].is_comment))
            return lines[i].is_comment
                       ? refuse_comment(sheet, lines[i].number, text_of("#"))
                       : task_fail(
                             sheet->task, ERROR_BAD_FORMAT, NULL,
                             "the CSV has a stray or unclosed quote in row %zu: remove it, or give "
                             "comment if the row is one, or delimiter if the cells are split "
                             "wrongly",
                             lines[i].number);
    for (size_t i = top + 1;
         top > 0 && i < min_size(top + sheet->options.header_rows.rows, sample->count); i++)
        if (lines[i].kinds & CELLS_VALUE)
            return task_fail(
                sheet->task, ERROR_BAD_FORMAT, NULL,
                "the header may start at row %zu of the CSV, or at row %zu. Give skip_rows=0 or "
                "skip_rows=%zu",
                lines->number, lines[top].number, lines[top].number - 1);
    return true;
}

bool find_header(Sheet *sheet, Sample *sample) {
    const CsvOptions *options = &sheet->options;
    if (sample->count == 0)
        return task_fail(sheet->task, ERROR_BAD_FORMAT, NULL, "the CSV has no rows%s",
                         options->skip_rows.rows || options->skip_footer.rows
                             ? " but those that skip_rows and skip_footer leave out"
                             : ": expected a header or data");
    size_t top = 0, position;
    if (!find_top(sheet, sample, &top) || !check_titles(sheet, sample, top))
        return false;
    const Line *line = &sample->lines[top];
    bool has_labels = options->header != STATED_NO && omits_labels_name(sample, top);
    bool has_header = has_labels || is_plainly_header(sample, top);
    for (size_t i = 0; i < sheet->wanted_count; i++)
        has_header |= !is_position(sheet->wanted[i], line->count, &position);
    if (options->header ? options->header == STATED_YES : has_header)
        sheet->header_rows = max_size(options->header_rows.rows, 1);
    sheet->top_row = line->number;
    sheet->top_text = line->text;
    sheet->width = line->count + has_labels;
    if (!sheet->header_rows && !check_two_columns(sheet, sample, top))
        return false;
    if (!options->header && !has_header && may_be_header(sample, top))
        return refuse_first_row(sheet, sample, top);
    if (!sheet->header_rows && line->is_comment && *line->text.bytes != '#')
        return refuse_comment(sheet, line->number, text_of("#")); /* the sample took its mark off */
    if (sheet->header_rows || top > 0 || options->keeps_blank_rows != STATED_YES) {
        const char *end = sheet->data.text.bytes + sheet->data.text.length;
        sheet->data =
            (Excerpt){{line->text.bytes, (size_t)(end - line->text.bytes)}, line->number - 1};
    }
    sheet->is_text = task_allocate(sheet->task, sheet->width, sizeof(bool));
    for (size_t i = 0; sheet->is_text && i < min_size(sheet->width, MAX_SAMPLED_COLUMNS); i++)
        sheet->is_text[i] =
            sample_census(sample, min_size(top + sheet->header_rows, sample->count), i).is_text;
    return sheet->is_text &&
           (!sheet->header_rows || (take_header(sheet) && (options->header_rows.is_stated ||
                                                           check_header_ends(sheet, sample, top))));
}
