/* Where the table ends. Nothing is left out unless the client says so, but a note or a total that
 * would pass for data is refused. */
#include "api/codec/csv/sheet.h"

enum { LONGEST_FOOTER = 16 }; /* rows that are looked at */

typedef enum Likeness { LIKE_NOTHING, LIKE_DATA, LIKE_WORD, LIKE_FOOTER } Likeness;

static bool names_total(Text cell) {
    static const char *const words[] = {"total", "totals", "grand total", "sum", "average"};
    cell.length -= cell.bytes[cell.length - 1] == ':';
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (text_equals_in_any_case(cell, text_of(words[i])))
            return true;
    return false;
}

static bool reads_like_note(Text cell) {
    size_t spaces = 0;
    for (size_t i = 0; i < cell.length; i++)
        spaces += cell.bytes[i] == ' ';
    return spaces >= 2 || memmem(cell.bytes, cell.length, ": ", 2);
}

static Likeness likeness_of(const Rows *rows, size_t *column) {
    if (rows->is_blank || rows->is_misquoted || rows->extent == 0)
        return rows->is_blank ? LIKE_NOTHING : LIKE_DATA;
    Text cell;
    for (*column = 0; (cell = rows_cell(rows, *column)).length == 0;)
        ++*column;
    if ((*cell.bytes >= '0' && *cell.bytes <= '9') || cell_kind(cell) != CELL_TEXT)
        return LIKE_DATA; /* a date too */
    if (*column + 1 < rows->extent)
        return names_total(cell) ? LIKE_FOOTER : LIKE_DATA;
    return names_total(cell) || reads_like_note(cell) ? LIKE_FOOTER : LIKE_WORD;
}

/* Cuts the last row off a text that is not empty. `column` is that of its first filled cell. */
static Likeness take_last_row(const Sheet *sheet, Text *text, size_t *column) {
    Text row = last_row(*text);
    text->length -= row.length;
    Rows rows;
    sheet_open_rows(sheet, &rows, (Excerpt){row});
    Likeness likeness = rows_next(&rows) ? likeness_of(&rows, column) : LIKE_DATA;
    if (rows.rest.length > 0 || (rows.is_misquoted && rows.spans_lines))
        task_record_error(sheet->task, ERROR_BAD_FORMAT, NULL,
                          "a stray quote hides where the CSV's last rows start: remove it");
    rows_close(&rows);
    return likeness;
}

static Text without_blank_lines(Text text) {
    size_t end = text.length;
    for (size_t at = end; at > 0 && strchr(" \r\n", text.bytes[at - 1]) && text.bytes[at - 1]; at--)
        end = text.bytes[at - 1] == ' ' ? end : at - 1;
    return (Text){text.bytes, end};
}

static bool refuse_footer(const Sheet *sheet, Text above, size_t column, size_t count) {
    Rows rows;
    sheet_open_rows(sheet, &rows, (Excerpt){above, sheet->table.rows_above});
    while (rows_next(&rows) && rows_check_quotes(&rows))
        continue;
    return rows_close(&rows) &&
           task_fail(sheet->task, ERROR_BAD_FORMAT, NULL,
                     "%s of the CSV looks like the start of a footer. Give skip_footer=%zu to "
                     "leave it out, or skip_footer=0 if it is data",
                     cell_label(sheet, rows.number + 1, column).text, count);
}

static bool check_no_footer(const Sheet *sheet) {
    Text text = without_blank_lines(sheet->table.text), above = {0}, above_words = {0};
    size_t seen = 0, count = 0, column = 0, footer_column = 0;
    for (size_t i = 0; i < LONGEST_FOOTER && text.length > 0; i++) {
        Likeness likeness = take_last_row(sheet, &text, &column);
        if (sheet->task->failed && sheet->task->error.code == ERROR_BAD_FORMAT) {
            task_clear_error(sheet->task); /* the survey will find the quote's row */
            return true;
        }
        if (likeness == LIKE_DATA)
            return count == 0 ? !sheet->task->failed
                              : refuse_footer(sheet, above, footer_column, count);
        seen += likeness != LIKE_NOTHING;
        above_words = likeness == LIKE_NOTHING ? above_words : text;
        if (likeness != LIKE_WORD && seen > 0) { /* a word is a footer if a blank row sets it off */
            above = above_words;
            count = seen;
            footer_column = column;
        }
    }
    return !sheet->task->failed;
}

bool sheet_find_footer(Sheet *sheet) {
    const StatedCount *footer = &sheet->options.skip_footer;
    Text *text = &sheet->table.text;
    if (!footer->is_stated)
        return sheet->width == 1 || check_no_footer(sheet);
    size_t left = footer->rows, column;
    while (left > 0 && text->length > 0 && task_continues(sheet->task))
        left -= take_last_row(sheet, text, &column) != LIKE_NOTHING;
    return left == 0 ? !sheet->task->failed
                     : task_fail(sheet->task, ERROR_BAD_FORMAT, NULL,
                                 "skip_footer is %zu, but the CSV has only %zu rows of data",
                                 footer->rows, footer->rows - left);
}
