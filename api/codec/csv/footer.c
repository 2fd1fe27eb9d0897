/* Where the table ends. Nothing is left out unless the client says so, but a note or a total that
 * would pass for data is refused. */
#include "api/codec/csv/advice.h"
#include "api/codec/csv/layout.h"

#include <ctype.h>

enum { MAX_FOOTER_ROWS = 16 };

/* Opens the data's last `count` rows that are not blank. Their numbers are not the file's. */
static void open_last_rows(const Sheet *sheet, Rows *rows, size_t count) {
    Text text = {sheet->data.text.bytes + sheet->data.text.length, 0};
    size_t found = 0;
    for (size_t i = sheet->chunk_count; i > 0 && found <= count; i--) {
        RowRange range = sheet->chunks[i - 1].range;
        text = (Text){range.text.bytes, range.text.length + text.length};
        for (sheet_open_rows(sheet, rows, range); rows_next_filled(rows);)
            found++;
        rows_close(rows);
    }
    sheet_open_rows(sheet, rows, (RowRange){text});
    while (found > count && rows_next_filled(rows))
        found--;
}

bool skip_footer(Sheet *sheet, Sample *sample) {
    if (sheet->options.skip_footer.rows == 0 || !sheet_cut(sheet))
        return !sheet->task->failed;
    Rows rows;
    open_last_rows(sheet, &rows, sheet->options.skip_footer.rows);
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
    sample_measure(sample);
    return rows_close(&rows);
}

/* By its first word. */
static bool names_total(Text cell) {
    static const char *const words[] = {
        "total",  "totals",         "subtotal",    "grand total", "sum",   "average",
        "mean",   "summe",          "ergebnis",    "mittelwert",  "somme", "moyenne",
        "gesamt", "gesamtergebnis", "gesamtsumme", "totale",      "suma",  "totaal"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        Text word = text_of(words[i]);
        if (text_equals_in_any_case((Text){cell.bytes, min_size(cell.length, word.length)}, word) &&
            (cell.length == word.length || strchr(" :", cell.bytes[word.length])))
            return true;
    }
    return false;
}

static bool reads_like_note(Text cell) {
    return memchr(cell.bytes, ' ', cell.length) != memrchr(cell.bytes, ' ', cell.length) ||
           memmem(cell.bytes, cell.length, ": ", 2);
}

static bool refuse_footer(const Sheet *sheet, Place start, size_t count) {
    Rows rows;
    sheet_open_rows(sheet, &rows, sheet->data);
    while (rows.rest.bytes <= start.line.bytes && rows_next(&rows))
        continue;
    if (!rows_close(&rows))
        return false;
    return refuse_at(sheet, ERROR_BAD_FORMAT, (Place){rows.number, start.column, start.line},
                     "looks like the start of a footer. Give skip_footer=%zu to leave it out, or "
                     "skip_footer=0 if it is data",
                     count) ||
           offer_count(sheet->task, "skip_footer", count) ||
           offer_count(sheet->task, "skip_footer", 0);
}

bool check_no_footer(const Sheet *sheet) {
    if (sheet->options.skip_footer.is_stated || sheet->width == 1)
        return true;
    Place start = {0};
    size_t footer_rows = 0, data_rows = 0;
    size_t labels_end = 0; /* the column after the labels that all rows of data start with */
    Rows rows;
    open_last_rows(sheet, &rows, MAX_FOOTER_ROWS);
    for (size_t above = rows.number; rows_next_filled(&rows); above = rows.number) {
        size_t column = 0;
        while (column + 1 < rows.extent && rows_cell(&rows, column).length == 0)
            column++;
        Text cell = rows_cell(&rows, column);
        bool is_word = cell_kind(rows_value(&rows, column)) == CELL_TEXT &&
                       !isdigit((unsigned char)*cell.bytes);
        bool is_lone = is_word && column + 1 == rows.extent;
        bool is_note = is_lone && (footer_rows || rows.number > above + 1 || reads_like_note(cell));
        bool lacks_label = data_rows >= 2 && column >= labels_end && !footer_rows;
        if (data_rows > 0 && (is_note || lacks_label || (is_word && names_total(cell)))) {
            start = footer_rows++ ? start : place_in(&rows, column);
        } else if (!is_lone) {
            bool has_label = column < sheet->width && sheet->is_text[column] &&
                             (!footer_rows || start.column < labels_end);
            labels_end = has_label ? max_size(labels_end, column + 1) : SIZE_MAX;
            footer_rows = 0;
            data_rows++;
        }
    }
    return rows_close(&rows) && (footer_rows == 0 || refuse_footer(sheet, start, footer_rows));
}
