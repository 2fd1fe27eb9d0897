/* Whether the table starts with a header. Its first row is data only if nothing sets it apart. */
#include "api/codec/csv/advice.h"
#include "api/codec/csv/clues.h"
#include "api/codec/csv/steps.h"

static bool refuse_first_row(const Sheet *sheet, const Sample *sample, size_t top) {
    const Line *line = &sample->lines[top];
    if (line->is_comment && sample->lines[MAX_SAMPLED_ROWS - 1].is_comment)
        return refuse_comment(sheet, line->number, text_of("#")); /* they hide the table */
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

/* Reads the names of all but the first `unnamed` columns, and passes the header's rows. */
static bool take_header(Sheet *sheet, size_t unnamed) {
    Rows rows;
    sheet_open_rows(sheet, &rows, sheet->data);
    if (rows_next(&rows) && (!rows.is_misquoted || refuse_quote(sheet, &rows)))
        sheet->names = task_allocate(sheet->task, sheet->width, sizeof *sheet->names);
    for (size_t i = 0; sheet->names && i < sheet->width && sheet_continues(sheet, i); i++)
        sheet->names[i] = i < unnamed ? text_of("") : rows_copy(&rows, i - unnamed);
    for (size_t i = 1; i < sheet->header_rows && rows_next_filled(&rows); i++)
        if (rows.is_misquoted && rows_spans_lines(&rows))
            refuse_quote(sheet, &rows);
    sheet->data = rows_below(&rows);
    return rows_close(&rows);
}

bool find_header(Sheet *sheet, const Sample *sample, size_t top) {
    const CsvOptions *options = &sheet->options;
    const Line *line = &sample->lines[top];
    bool has_labels = options->header != STATED_NO && omits_labels_name(sample, top);
    bool has_header = has_labels || is_plainly_header(sample, top);
    for (size_t i = 0, position; i < sheet->wanted_count; i++)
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
    if (!sheet->header_rows && line->is_comment && *text_trimmed(line->text).bytes != '#')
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
    return sheet->is_text && (!sheet->header_rows || (take_header(sheet, has_labels) &&
                                                      (options->header_rows.is_stated ||
                                                       check_header_ends(sheet, sample, top))));
}
