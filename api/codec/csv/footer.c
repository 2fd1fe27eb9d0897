/* Where the table ends. Nothing is left out unless the client says so, but a note or a total that
 * would pass for data is refused. */
#include "api/codec/csv/sheet.h"

enum { LONGEST_FOOTER = 16 }; /* rows that are not blank */

typedef enum Likeness {
    LIKE_NOTHING,
    LIKE_WORD, /* alone in its row: a footer if a blank row sets it off */
    LIKE_FOOTER,
    LIKE_DATA,
    LIKE_SEVERAL, /* a stray quote hides where the row starts */
} Likeness;

/* By its first word, in English or German. */
static bool names_total(Text cell) {
    static const char *const words[] = {"total",  "totals",         "subtotal",    "grand total",
                                        "sum",    "average",        "summe",       "ergebnis",
                                        "gesamt", "gesamtergebnis", "gesamtsumme", "mittelwert"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        Text word = text_of(words[i]);
        if (text_equals_in_any_case((Text){cell.bytes, min_size(cell.length, word.length)}, word) &&
            (cell.length == word.length || strchr(" :", cell.bytes[word.length])))
            return true;
    }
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

/* A sheet may be saved with a million such rows at its end. */
static bool is_plainly_blank(Text row, char delimiter) {
    for (size_t i = 0; i < row.length; i++)
        if (row.bytes[i] != delimiter && row.bytes[i] != '\r' && row.bytes[i] != '\n')
            return false;
    return true;
}

/* Cuts the last row off a text that is not empty. `column` is that of its first filled cell. */
static Likeness take_last_row(const Sheet *sheet, Text *text, size_t *column) {
    Text row = last_row(*text);
    text->length -= row.length;
    if (is_plainly_blank(row, sheet->delimiter))
        return LIKE_NOTHING;
    Rows rows;
    sheet_open_rows(sheet, &rows, (Excerpt){row});
    Likeness likeness = rows_next(&rows) ? likeness_of(&rows, column) : LIKE_DATA;
    bool is_one_row = rows.rest.length == 0 && !(rows.is_misquoted && rows.spans_lines);
    rows_close(&rows);
    return is_one_row ? likeness : LIKE_SEVERAL;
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
    Text text = sheet->table.text, above_seen = {0}, above_footer = {0};
    size_t seen = 0, count = 0, column = 0, footer_column = 0;
    while (seen < LONGEST_FOOTER && text.length > 0 && task_continues(sheet->task)) {
        Likeness likeness = take_last_row(sheet, &text, &column);
        if (likeness == LIKE_DATA && count > 0)
            return refuse_footer(sheet, above_footer, footer_column, count);
        if (likeness >= LIKE_DATA)
            break;
        if (likeness != LIKE_NOTHING) {
            seen++;
            above_seen = text;
        }
        if (likeness != LIKE_WORD) {
            count = seen;
            above_footer = above_seen;
            footer_column = column;
        }
    }
    return !sheet->task->failed;
}

/* A last row with no label, below rows that each start with one, is what AutoSum leaves. */
static bool check_last_row_is_labelled(const Sheet *sheet) {
    Text text = sheet->table.text, above = {0};
    size_t seen = 0, column = 0, first_filled = 0;
    while (seen < LONGEST_FOOTER && text.length > 0 && task_continues(sheet->task)) {
        column = SIZE_MAX; /* as a misquoted row leaves it */
        if (take_last_row(sheet, &text, &column) == LIKE_NOTHING)
            continue;
        if (column >= sheet->width)
            return !sheet->task->failed;
        if (seen++ == 0) {
            above = text;
            first_filled = column;
        } else if (column >= first_filled || !sheet->is_mostly_text[column]) {
            return true;
        }
    }
    return seen > 2 ? refuse_footer(sheet, above, first_filled, 1) : !sheet->task->failed;
}

static bool skip_footer(Sheet *sheet, size_t count) {
    Text *text = &sheet->table.text;
    size_t skipped = 0, column;
    while (skipped < count && text->length > 0 && task_continues(sheet->task)) {
        Likeness likeness = take_last_row(sheet, text, &column);
        if (likeness == LIKE_SEVERAL)
            return task_fail(sheet->task, ERROR_BAD_FORMAT, NULL,
                             "a stray quote hides where the CSV's footer starts: remove it");
        skipped += likeness != LIKE_NOTHING;
    }
    return skipped == count ? !sheet->task->failed
                            : task_fail(sheet->task, ERROR_BAD_FORMAT, NULL,
                                        "skip_footer is %zu, but the CSV has only %zu rows of data",
                                        count, skipped);
}

bool sheet_find_footer(Sheet *sheet) {
    const StatedCount *footer = &sheet->options.skip_footer;
    return footer->is_stated
               ? skip_footer(sheet, footer->rows)
               : sheet->width == 1 || (check_no_footer(sheet) && check_last_row_is_labelled(sheet));
}
