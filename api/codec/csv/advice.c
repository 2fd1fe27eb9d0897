#include "api/codec/csv/advice.h"

#include <ctype.h>

Label column_label(const Sheet *sheet, size_t column) {
    Label label = {""};
    if (sheet_has_name(sheet, column))
        label_append(&label, "\"%s\"", text_label(sheet->names[column]).text);
    else
        label_append(&label, "%zu", column);
    return label;
}

Label cell_label(const Sheet *sheet, size_t row, size_t column) {
    Label label = {""};
    label_append(&label, "row %zu, column %zu", row, column + 1);
    if (sheet_has_name(sheet, column))
        label_append(&label, " (%s)", column_label(sheet, column).text);
    return label;
}

void list_item(Label *list, Text item) {
    const char *quote = memchr(item.bytes, ',', item.length) ? "%22" : "";
    label_append(list, "%s%s", *list->text ? "," : "", quote);
    for (size_t i = 0; i < min_size(item.length, sizeof list->text); i++) {
        unsigned char c = (unsigned char)item.bytes[i];
        bool is_plain = isalnum(c) || c == '_' || c == '-' || (c == '.' && i + 1 < item.length);
        label_append(list, is_plain ? "%c" : c == '"' && *quote ? "%%22%%%02X" : "%%%02X", c);
    }
    label_append(list, "%s", quote);
}

void list_column(Label *list, const Sheet *sheet, size_t column) {
    if (sheet_has_name(sheet, column) && utf8_is_valid(sheet->names[column]))
        list_item(list, sheet->names[column]);
    else
        label_append(list, "%s%zu", *list->text ? "," : "", column);
}

void list_missing_mark(Label *list, Text cell) {
    bool could_be = cell.length > 0 && cell.length <= 24 && utf8_is_valid(cell);
    for (size_t i = 0; could_be && i < cell.length; i++)
        could_be = *cell.bytes == '#' || !isdigit((unsigned char)cell.bytes[i]);
    if (could_be)
        list_item(list, cell);
}

bool looks_like_comment(const Sheet *sheet, const Rows *rows) {
    Text row = text_trimmed(rows->text);
    if (sheet->options.comment.bytes || row.length == 0 || *row.bytes != '#')
        return false;
    Text cell = rows_value(rows, 0);
    return cell_kind(cell) == CELL_TEXT &&
           (cell.length < 2 || !isupper((unsigned char)cell.bytes[1]) ||
            cell_reads_like_name(cell));
}

Label one_column_advice(const Sheet *sheet, Text row) {
    Label advice = {""};
    bool is_comma = sheet->dialect.delimiter == ',';
    CellKinds kind = is_comma && !sheet->options.decimal ? cell_kind(row) : 0;
    if (sheet->options.delimiter)
        return advice;
    if (kind & (CELL_COMMA | CELL_UNSURE_COMMA))
        label_append(&advice, ", or decimal=comma if the comma is a decimal mark");
    if (!(kind & CELL_COMMA))
        label_append(&advice, ", or delimiter=%s%s if the table has one column",
                     is_comma ? "semicolon" : "comma",
                     kind & CELLS_NUMBER ? " with decimal=point" : "");
    return advice;
}

const char *spaces_advice(const Sheet *sheet) {
    Text text = sheet->data.text;
    return sheet->width == 1 && !sheet->options.delimiter && memchr(text.bytes, ' ', text.length)
               ? ", or delimiter=space if spaces separate the cells"
               : "";
}

bool refuse_comment(const Sheet *sheet, size_t row, Text mark) {
    Label value = {""};
    list_item(&value, mark);
    return task_fail(
        sheet->task, ERROR_BAD_FORMAT, NULL,
        "row %zu of the CSV may be a comment. Give comment=%s if so, or comment=none if it "
        "is data. skip_rows and skip_footer leave out rows at the ends",
        row, value.text);
}

bool refuse_quote(const Sheet *sheet, const Rows *rows) {
    return task_fail(
        sheet->task, ERROR_BAD_FORMAT, NULL,
        "the CSV has a stray or unclosed quote at row %zu, column %zu: expected quotes "
        "around the whole cell, and any inside it doubled. If the cells are split "
        "wrongly, give delimiter",
        rows->number, rows->count + 1);
}
