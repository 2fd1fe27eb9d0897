/* Where the table starts. A row is passed as a title only if it could not be data, and the first
 * row is data only if nothing sets it apart. */
#include "api/codec/csv/advice.h"
#include "api/codec/csv/layout.h"

/* The line's first cell of text above values, or else all of it. */
static Place place_of(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at];
    for (size_t i = 0; i < line->sampled; i++)
        if (line->cells[i].kind == CELL_TEXT && column_stats(sample, at + 1, i).has_values)
            return (Place){line->number, i, line->text, line->cells[i].text};
    return (Place){line->number, WHOLE_ROW, line->text};
}

/* Whether a line lacks just one cell, above what could be the rows' labels. */
static bool is_above_labels(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at];
    ColumnStats labels = column_stats(sample, at + 1, 0);
    return at + 1 < sample->count && line->count + 1 == sample->width && !line->is_comment &&
           !line[1].follows_blank &&
           ((line->is_quoted && line[1].is_quoted) ||
            (!(line->kinds & CELLS_VALUE) && (labels.counts || !labels.values)));
}

/* R writes such a header. One bare word may as well be a title, or name a column of 1,5. */
static bool is_r_header(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at];
    return sample->sheet->options.header != STATED_NO && is_above_labels(sample, at) &&
           ((line->is_quoted && line[1].is_quoted) ||
            (line->count > 1 ? line_role(sample, at) == ROLE_NAMES
                             : line->has_wanted_name && strchr("\t ", sample->delimiter)));
}

/* Whether commas split lines that could each be one number, and something suggests that they are:
 * a name above them, a unit, or a 0 after the comma. */
static bool may_be_one_column(const Sample *sample, size_t top, bool is_named) {
    const CsvOptions *options = &sample->sheet->options;
    bool is_likely = is_named && !is_year(sample->lines[top].cells[0]);
    for (const Line *line = sample->lines + top; line < sample->lines + sample->count; line++) {
        CellKinds kind = cell_kind(text_trimmed(line->text));
        if (kind & (CELL_TEXT | (options->decimal ? CELL_COMMA : 0)))
            return false;
        Text after = line->cells[line->sampled - 1].text;
        is_likely |= line->filled == 2 && (kind & (CELL_PERCENT | CELLS_MONEY) ||
                                           (after.length > 1 && *after.bytes == '0'));
    }
    return is_likely && sample->delimiter == ',' && !options->delimiter;
}

/* Whether the line that would be a title's header has names. That is the next line if `at_once`,
 * and else the next after a blank row. Below a lone cell, one with a wanted name will do. */
static bool precedes_names(const Sample *sample, size_t at, bool at_once) {
    const Line *lines = sample->lines;
    for (size_t i = at + 1; i < sample->count; i++)
        if (at_once || lines[i].follows_blank ||
            (lines[i].has_wanted_name && lines[at].filled == 1))
            return line_role(sample, i) == ROLE_NAMES;
    return false;
}

/* Whether it starts with text, and is narrower than the table or set off from it. */
static bool looks_like_title(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at];
    bool is_words = !(line->kinds & CELLS_VALUE), is_sparse = 2 * line->filled <= sample->fullest;
    if (line->is_comment) /* one that fits the table may be its header, or a row */
        return line->count != sample->typical->count ||
               (is_words && !line->has_wanted_name && at + 1 < sample->count &&
                line_role(sample, at + 1) != ROLE_DATA);
    if (line->cells[line->first].kind != CELL_TEXT)
        return false;
    if (line->count < sample->width)
        return !is_r_header(sample, at) || precedes_names(sample, at, true);
    if (sample->sheet->options.header == STATED_NO)
        return false;
    if (is_sparse && line->filled == 1) /* above the last column, it names that beside labels */
        return line->first + 1 < sample->width &&
               (!line->has_wanted_name || precedes_names(sample, at, true));
    return (is_words || is_sparse) && !line->has_wanted_name &&
           precedes_names(sample, at, is_words && is_sparse);
}

/* Whether a title can be neither the header nor a row of the table that starts at `top`. */
static bool is_sure_title(const Sample *sample, const Line *title, size_t top) {
    const Line *row = &sample->lines[top];
    Stated header = sample->sheet->options.header;
    Role role = header == STATED_NO ? ROLE_DATA : line_role(sample, top);
    if (role == ROLE_NAMES) /* with header=true, two titles may be that header and a row of it */
        return !header || top == 1 || title->is_comment || row->follows_blank ||
               row->has_wanted_name;
    if (may_be_one_column(sample, top, title->count == 1))
        return false;
    if (title->is_comment)
        return title->count != row->count && (header != STATED_YES || role != ROLE_DATA);
    bool tops_numbers = header != STATED_YES && column_stats(sample, top, title->first).has_values;
    return title->filled == 1 &&
           (title->count != row->count || cell_reads_like_name(title->cells[title->first].text)) &&
           (role == ROLE_ODD_NUMBERS || tops_numbers) && !is_above_labels(sample, top - 1);
}

static bool refuse_title(const Sheet *sheet, const Line *title) {
    bool is_narrow = title->count < title[1].extent;
    return refuse_at(
               sheet, ERROR_BAD_FORMAT, (Place){title->number, WHOLE_ROW, title->text},
               "may be a title or a part of the table. Give skip_rows=%zu to leave it out%s%s",
               title->number, is_narrow ? one_column_advice(sheet) : ", or skip_rows=0 to keep it",
               sheet->dialect.delimiter == '\t' ? ", or columns if it names one" : "") ||
           offer_count(sheet->task, "skip_rows", title->number) ||
           (is_narrow ? offer_one_column(sheet) : offer_count(sheet->task, "skip_rows", 0));
}

/* Finds the line that the table starts with. */
static bool find_top(const Sample *sample, size_t *top) {
    size_t at = 0, most = sample->sheet->options.skip_rows.is_stated ? 0 : sample->count;
    while (at < most && looks_like_title(sample, at))
        at++;
    *top = at < sample->count ? at : 0;
    for (size_t i = 0; i < *top; i++)
        if (!is_sure_title(sample, &sample->lines[i], at))
            return refuse_title(sample->sheet, &sample->lines[at - 1]);
    return true;
}

static bool check_is_data(const Sheet *sheet, const Sample *sample, size_t top) {
    const Line *line = &sample->lines[top];
    Place place = place_of(sample, top);
    if (may_be_one_column(sample, top, false))
        return refuse_at(sheet, ERROR_BAD_FORMAT, place,
                         "may be one number or two. Give delimiter=comma for two%s",
                         one_column_advice(sheet)) ||
               offer_word(sheet->task, "delimiter", "comma") || offer_one_column(sheet);
    for (size_t i = line->sampled; i > 0; i--)
        place.column = line->cells[i - 1].kind & CELLS_VALUE ? i - 1 : place.column;
    return sheet->options.header || line_role(sample, top) == ROLE_DATA ||
           refuse_at(sheet, ERROR_BAD_FORMAT, place,
                     "may be a name or data. Give header=true for a header, header=false with "
                     "skip_rows=%zu for data, or skip_rows=%zu for a title",
                     line->number - 1, line->number) ||
           offer_word(sheet->task, "header", "true") ||
           offer_word(sheet->task, "header", "false") ||
           offer_count(sheet->task, "skip_rows", line->number);
}

/* Text in the rows below a header, such as units, would be data to a column of text. And below a
 * title, values in a header's later rows suggest that the title was its first. */
static bool check_header_rows(const Sheet *sheet, const Sample *sample, size_t top) {
    const Line *lines = sample->lines;
    size_t end = top + 1;
    for (; end < min_size(top + sheet->header_rows, sample->count); end++)
        if (top > 0 && lines[end].kinds & CELLS_VALUE)
            return refuse_title(sheet, &lines[top - 1]);
    if (sheet->options.header_rows.is_stated || sheet->width == 1)
        return true;
    while (end < sample->count && lines[end].count == sheet->width && !lines[end].is_comment &&
           !(lines[end].kinds & CELLS_VALUE) && cell_reads_like_name(place_of(sample, end).cell))
        end++;
    return end == top + 1 ||
           refuse_at(sheet, ERROR_BAD_VALUE, place_of(sample, top + 1),
                     "is text above numbers. Give header_rows=%zu if the header goes on, as with "
                     "units, skip_rows=%zu if it is below a title, or header_rows=1 if it is data",
                     end - top, lines[end - 1].number - 1) ||
           offer_count(sheet->task, "header_rows", end - top) ||
           offer_count(sheet->task, "skip_rows", lines[end - 1].number - 1) ||
           offer_count(sheet->task, "header_rows", 1);
}

/* Any cell that the header lacks is at the left. */
static void take_names(Sheet *sheet, Rows *rows) {
    sheet_split_comment(sheet, rows);
    if (!rows->is_misquoted || refuse_quote(sheet, rows))
        sheet->names = task_allocate(sheet->task, sheet->width, sizeof *sheet->names);
    size_t unnamed = sheet->width - rows->count;
    for (size_t i = 0; sheet->names && i < sheet->width && sheet_continues(sheet, i); i++)
        sheet->names[i] = i < unnamed ? text_of("") : rows_copy(rows, i - unnamed);
}

/* Passes that many rows, and then the header. None may hide others in a stray quote. */
static bool pass_top(Sheet *sheet, size_t count) {
    Rows rows;
    sheet_open_rows(sheet, &rows, sheet->data);
    for (size_t left = sheet->header_rows; (rows.number < count || left > 0) && rows_next(&rows);) {
        if (rows_spans_lines(&rows) && (rows.is_misquoted || looks_like_comment(sheet, &rows)))
            refuse_quote(sheet, &rows);
        left -= rows.number == count + 1 || (rows.number > count && !rows.is_blank);
        if (rows.number == count + 1)
            take_names(sheet, &rows);
    }
    sheet->data = rows_below(&rows);
    return rows_close(&rows);
}

bool find_header(Sheet *sheet, const Sample *sample) {
    const CsvOptions *options = &sheet->options;
    if (sample->count == 0)
        return task_fail(sheet->task, ERROR_BAD_FORMAT, NULL,
                         "the CSV has no rows, or only those that its options leave out");
    size_t top;
    if (!find_top(sample, &top))
        return false;
    const Line *line = &sample->lines[top];
    sheet->top_row = line->number;
    sheet->width = line->count + is_r_header(sample, top);
    sheet->least_cells = min_size(max_size(sample->width, line->extent), sheet->width);
    bool has_header = sheet->width > line->count || line_role(sample, top) == ROLE_NAMES ||
                      (top == 0 && could_name_table(sample, top));
    for (size_t i = 0, position; i < sheet->wanted_count; i++)
        has_header |= !is_position(sheet->wanted[i], line->count, &position);
    if (options->header ? options->header == STATED_YES : has_header)
        sheet->header_rows = max_size(options->header_rows.rows, 1);
    sheet->is_text = task_allocate(sheet->task, sheet->width, sizeof(bool));
    for (size_t i = 0; sheet->is_text && i < min_size(sheet->width, MAX_SAMPLED_COLUMNS); i++)
        sheet->is_text[i] =
            column_stats(sample, min_size(top + sheet->header_rows, sample->count), i).is_text;
    bool keeps_blanks = !sheet->header_rows && top == 0 && options->keeps_blank_rows == STATED_YES;
    return sheet->is_text &&
           pass_top(sheet, keeps_blanks ? options->skip_rows.rows : line->number - 1) &&
           (sheet->header_rows ? check_header_rows : check_is_data)(sheet, sample, top);
}
