#include "api/codec/csv/advice.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

Label place_label(const Sheet *sheet, Place place) {
    Label label = {""};
    label_append(&label, "row %zu", place.row);
    if (place.column != WHOLE_ROW)
        label_append(&label, ", column %zu", place.column + 1);
    if (sheet_has_name(sheet, place.column))
        label_append(&label, " (\"%s\")", text_label(sheet->names[place.column]).text);
    return label;
}

static void list_item(Choice *choice, Text item) {
    Label *list = &choice->label;
    option_list_add_cell(&choice->list, item);
    const char *quote = memchr(item.bytes, ',', item.length) ? "%22" : "";
    label_append(list, "%s%s", *list->text ? "," : "", quote);
    for (size_t i = 0; i < min_size(item.length, sizeof list->text); i++) {
        unsigned char c = (unsigned char)item.bytes[i];
        bool is_plain = isalnum(c) || c == '_' || c == '-' || (c == '.' && i + 1 < item.length);
        label_append(list, is_plain ? "%c" : c == '"' && *quote ? "%%22%%%02X" : "%%%02X", c);
    }
    label_append(list, "%s", quote);
}

void list_column(Choice *choice, const Sheet *sheet, size_t column) {
    Label position = {""};
    label_append(&position, "%zu", column);
    bool has_name = sheet_has_name(sheet, column) && utf8_is_valid(sheet->names[column]);
    list_item(choice, has_name ? sheet->names[column] : text_of(position.text));
}

/* One that starts with a digit is a value, as 12 kg is, which a mark would hide. */
static Label missing_advice(const Sheet *sheet, Text cell, Choice *marks) {
    Label advice = {""};
    if (cell.length == 0 || cell.length > 24 || cell_kind(cell) != CELL_TEXT ||
        isdigit((unsigned char)*cell.bytes))
        return advice;
    for (size_t i = 0; i < sheet->dialect.missing_count; i++)
        list_item(marks, sheet->dialect.missing[i]);
    list_item(marks, cell);
    label_append(&advice, " Give missing=%s if that marks a missing value.", marks->label.text);
    return advice;
}

bool refuse_at(const Sheet *sheet, ErrorCode code, Place place, const char *format, ...) {
    char fault[sizeof sheet->task->error.detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault, sizeof fault, format, arguments);
    va_end(arguments);
    Text line = text_trimmed(place.line);
    bool has_hash = !sheet->options.comment.bytes && line.length > 0 && *line.bytes == '#' &&
                    !cell_is_error(line);
    bool may_split =
        sheet->width == 1 && !sheet->options.delimiter && memchr(line.bytes, ' ', line.length);
    bool is_among_values = code != ERROR_BAD_DTYPE; /* and not in a column of text */
    Choice marks = {0};
    task_record_error(
        sheet->task, code, NULL, "%s of the CSV %s.%s%s%s", place_label(sheet, place).text, fault,
        has_hash ? " Give comment=%23 if the row is a comment, or else comment=none." : "",
        is_among_values ? missing_advice(sheet, place.cell, &marks).text : "",
        may_split ? " Give delimiter=space if spaces separate the cells." : "");
    if (has_hash) {
        offer_word(sheet->task, "comment", "#");
        offer_word(sheet->task, "comment", "none");
    }
    if (may_split)
        offer_word(sheet->task, "delimiter", "space");
    return offer_list(sheet->task, "missing", &marks.list);
}

const char *one_column_advice(const Sheet *sheet) {
    if (sheet->options.delimiter)
        return "";
    return sheet->dialect.delimiter == ','
               ? ", or delimiter=semicolon if the table has one column, or decimal=comma if that "
                 "is of numbers such as 1,5"
               : ", or delimiter=comma if the table has one column";
}

bool offer_one_column(const Sheet *sheet) {
    if (sheet->options.delimiter)
        return false;
    return sheet->dialect.delimiter == ',' ? offer_word(sheet->task, "delimiter", "semicolon") ||
                                                 offer_word(sheet->task, "decimal", "comma")
                                           : offer_word(sheet->task, "delimiter", "comma");
}

bool offer_decimals(Task *task) {
    return offer_word(task, "decimal", "point") || offer_word(task, "decimal", "comma");
}

bool refuse_quote(const Sheet *sheet, const Rows *rows) {
    return refuse_at(sheet, ERROR_BAD_FORMAT, (Place){rows->number, rows->count - 1, rows->text},
                     "has a stray or unclosed quote: expected quotes around the whole cell, and "
                     "any inside it doubled. If the cells are split wrongly, give delimiter");
}

bool refuse_encoding(Task *task, size_t row, size_t column) {
    return task_fail(
        task, ERROR_BAD_FORMAT, NULL,
        "row %zu, column %zu of the CSV is not valid UTF-8: save the file as UTF-8, or "
        "declare its charset in Content-Type",
        row, column + 1);
}
