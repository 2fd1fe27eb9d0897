/* Where the table ends. Nothing is left out unless the client says so, but a note or a total that
 * would pass for data is refused. */
#include "api/codec/csv/advice.h"
#include "api/codec/csv/steps.h"

#include <ctype.h>

enum { MAX_FOOTER_ROWS = 16 };

/* Moves `*text` past up to `most` rows that are not blank, and counts them. */
static size_t pass_filled(const Sheet *sheet, Text *text, size_t most) {
    size_t count = 0;
    Rows rows;
    sheet_open_rows(sheet, &rows, (Excerpt){*text});
    while (count < most && rows_next_filled(&rows))
        count++;
    *text = rows.rest;
    rows_close(&rows);
    return count;
}

/* The end of the data, with that many rows that are not blank, or else all of it. */
static Text last_rows(const Sheet *sheet, size_t count) {
    Text text = sheet->data.text;
    const char *start = text.bytes, *end = start + text.length;
    size_t found = 0;
    for (size_t i = sheet->stretch_count; i > 0 && found <= count; i--) {
        text = sheet->stretches[i - 1].excerpt.text;
        start = text.bytes;
        found += pass_filled(sheet, &text, SIZE_MAX);
    }
    text = (Text){start, (size_t)(end - start)};
    pass_filled(sheet, &text, found - min_size(found, count));
    return text;
}

bool skip_footer(Sheet *sheet, Sample *sample) {
    if (sheet->options.skip_footer.rows == 0 || !sheet_cut(sheet))
        return !sheet->task->failed;
    Rows rows;
    sheet_open_rows(sheet, &rows, (Excerpt){last_rows(sheet, sheet->options.skip_footer.rows)});
    const char *start = NULL;
    while (rows_next_filled(&rows)) {
        start = start ? start : rows.text.bytes;
        if (rows.is_misquoted && rows_spans_lines(&rows))
            task_record_error(sheet->task, ERROR_BAD_FORMAT, NULL,
                              "a stray quote hides where the CSV's footer starts: remove it");
    }
    sheet->data.text.length = start ? (size_t)(start - sheet->data.text.bytes) : 0;
    while (start && sample->count > 0 && sample->lines[sample->count - 1].text.bytes >= start)
        sample->count--;
    return rows_close(&rows);
}

/* By its first word. */
static bool names_total(Text cell) {
    static const char *const words[] = {"total",      "totals",  "subtotal",       "grand total",
                                        "sum",        "average", "mean",           "summe",
                                        "ergebnis",   "gesamt",  "gesamtergebnis", "gesamtsumme",
                                        "mittelwert", "somme",   "moyenne",        "totale",
                                        "totaal",     "suma"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        Text word = text_of(words[i]);
        if (text_equals_in_any_case((Text){cell.bytes, min_size(cell.length, word.length)}, word) &&
            (cell.length == word.length || strchr(" :", cell.bytes[word.length])))
            return true;
    }
    return false;
}

static bool reads_like_note(Text cell) {
    const char *space = memchr(cell.bytes, ' ', cell.length);
    return space && (space != memrchr(cell.bytes, ' ', cell.length) ||
                     memmem(cell.bytes, cell.length, ": ", 2));
}

/* The rows at the end that may be a footer, by where they start. */
typedef struct Footer {
    const char *start;
    size_t column, rows;
} Footer;

static bool refuse_footer(const Sheet *sheet, Footer footer) {
    Rows rows;
    sheet_open_rows(sheet, &rows, sheet->data);
    while (rows.rest.bytes < footer.start && rows_next(&rows))
        continue;
    return rows_close(&rows) &&
           task_fail(sheet->task, ERROR_BAD_FORMAT, NULL,
                     "%s of the CSV looks like the start of a footer. Give skip_footer=%zu to "
                     "leave it out, or skip_footer=0 if it is data",
                     cell_label(sheet, rows.number + 1, footer.column).text, footer.rows);
}

bool check_no_footer(const Sheet *sheet) {
    if (sheet->options.skip_footer.is_stated || sheet->width == 1)
        return true;
    Footer footer = {0};
    size_t data_rows = 0, labels_end = 0; /* the column after the labels that all rows start with */
    Rows rows;
    sheet_open_rows(sheet, &rows, (Excerpt){last_rows(sheet, MAX_FOOTER_ROWS)});
    for (bool follows_blank = false; rows_next(&rows);
         follows_blank = rows.is_blank && !rows.is_comment) {
        size_t column = 0;
        while (column + 1 < rows.extent && rows_cell(&rows, column).length == 0)
            column++;
        Text cell = rows_cell(&rows, column);
        if (rows.is_blank || (!footer.rows && looks_like_comment(sheet, &rows)))
            continue;
        bool is_word = cell_kind(rows_value(&rows, column)) == CELL_TEXT &&
                       !isdigit((unsigned char)*cell.bytes);
        bool is_lone = is_word && column + 1 == rows.extent;
        bool lacks_label =
            data_rows >= 2 && column >= labels_end && !footer.rows; /* as AutoSum leaves */
        bool is_footer = lacks_label || (is_word && names_total(cell)) ||
                         (is_lone && (follows_blank || reads_like_note(cell)));
        if (is_footer && data_rows > 0 && !footer.rows)
            footer = (Footer){rows.text.bytes, column};
        if (is_footer || is_lone) {
            footer.rows += footer.start != NULL;
            continue;
        }
        bool has_label = column < sheet->width && sheet->is_text[column] &&
                         (!footer.rows || footer.column < labels_end);
        labels_end = has_label ? max_size(labels_end, column + 1) : SIZE_MAX;
        footer = (Footer){0};
        data_rows++;
    }
    return rows_close(&rows) && (footer.rows == 0 || refuse_footer(sheet, footer));
}
