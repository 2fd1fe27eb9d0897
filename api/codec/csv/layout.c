#include "api/codec/csv/layout.h"

static bool check_is_text(Task *task, Text file) {
    if (file.length >= 4 && memcmp(file.bytes, "PK\3\4", 4) == 0)
        return task_fail(task, ERROR_BAD_FORMAT, NULL,
                         "the body is a ZIP file, as a workbook is: save the sheet as CSV");
    if (file.length >= 2 && ((unsigned char)*file.bytes >= 0xFE || memchr(file.bytes, 0, 2)))
        return task_fail(task, ERROR_BAD_FORMAT, NULL,
                         "the CSV is in UTF-16, or is not text: save it as UTF-8");
    return true;
}

/* An option's list is itself a row of CSV, which brackets may make a JSON list. */
static bool read_list(Task *task, const char *option, Text list, Text **items, size_t *count) {
    if (!list.bytes)
        return true;
    if (list.length > 2 && *list.bytes == '[' && list.bytes[list.length - 1] == ']' &&
        strchr("\"0123456789", list.bytes[1]))
        list = (Text){list.bytes + 1, list.length - 2};
    const Dialect commas = {','};
    Rows rows;
    rows_open(&rows, task, (RowRange){list}, &commas);
    bool is_list =
        rows_next(&rows) && !rows.is_misquoted && !rows.is_blank && rows.rest.length == 0;
    *items = is_list ? task_allocate(task, rows.count, sizeof **items) : NULL;
    for (*count = 0; *items && *count < rows.count; ++*count)
        (*items)[*count] = rows_copy(&rows, *count);
    return rows_close(&rows) &&
           (is_list || task_fail(task, ERROR_BAD_VALUE, location_key(task, NULL, option),
                                 "%s is %s: expected a list with commas between, and quotes around "
                                 "any item that holds a comma",
                                 option, text_label(list).text));
}

static bool read_missing_marks(Task *task, Text list, Dialect *dialect) {
    if (!read_list(task, "missing", list, &dialect->missing, &dialect->missing_count))
        return false;
    if (dialect->missing_count > MAX_MISSING_MARKS)
        return task_fail(task, ERROR_BAD_VALUE, location_key(task, NULL, "missing"),
                         "missing has too many marks: expected at most %d", MAX_MISSING_MARKS);
    for (size_t i = 0; i < dialect->missing_count; i++)
        dialect->missing_numbers[i] = cell_number(dialect->missing[i], 0);
    return true;
}

bool sheet_find_top(Sheet *sheet, Task *task, Text file, const CsvOptions *options) {
    *sheet = (Sheet){task,
                     *options,
                     {options->delimiter, options->decimal, options->comment},
                     .wanted = &sheet->options.column,
                     .wanted_count = options->column.bytes != NULL,
                     .data = {text_unmarked(file)}};
    if (!check_is_text(task, file) ||
        !read_missing_marks(task, options->missing, &sheet->dialect) ||
        !read_list(task, "columns", options->columns, &sheet->wanted, &sheet->wanted_count))
        return false;
    Sample *sample = find_delimiter(sheet);
    return sample && skip_footer(sheet, sample) && find_header(sheet, sample);
}

bool sheet_find(Sheet *sheet, Task *task, Text file, const CsvOptions *options) {
    return sheet_find_top(sheet, task, file, options) && sheet_cut(sheet) &&
           check_no_footer(sheet) && scan_rows(sheet);
}
