/* pandas and R save the labels of a table's rows as a first column with no name. Where those only
 * count the rows, they are left out. Other numbers there may be data, so the client is asked. */
#include "api/codec/csv/sheet.h"
#include "core/number/read.h"

typedef struct Counting {
    const Sheet *sheet;
    size_t start; /* 0 for pandas, and 1 for R */
} Counting;

static bool holds_count(const Sheet *sheet, const Rows *rows, size_t count) {
    uint64_t value;
    return number_read(&value, DTYPE_UINT64, rows_cell(rows, *sheet->picks), false) == FITS &&
           value == count;
}

static bool refuse_labels(const Sheet *sheet, const Rows *rows) {
    Label others = {""};
    for (size_t i = 1; i < sheet->pick_count; i++)
        list_column(sheet, sheet->picks[i], &others);
    return task_fail(sheet->task, ERROR_BAD_FORMAT, NULL,
                     "%s of the CSV is \"%s\", in a first column with no name, which may hold "
                     "labels or data. Give columns=%s to leave it out, or put %zu in that list too",
                     cell_label(sheet, rows->number, *sheet->picks).text,
                     text_label(rows_cell(rows, *sheet->picks)).text, others.text, *sheet->picks);
}

static bool check_stretch_counts(void *context, Stretch *stretch) {
    const Counting *counting = context;
    const Sheet *sheet = counting->sheet;
    size_t count = counting->start + stretch->kept_above;
    Rows rows;
    sheet_open_rows(sheet, &rows, stretch->excerpt);
    while (rows_next(&rows))
        if (sheet_keeps_row(sheet, &rows) && !holds_count(sheet, &rows, count++))
            refuse_labels(sheet, &rows);
    return rows_close(&rows);
}

bool sheet_drop_index(Sheet *sheet) {
    if (!sheet->names || sheet->wanted_count > 0 || sheet->pick_count < 2 ||
        sheet->names[*sheet->picks].length > 0 || sheet->kinds[*sheet->picks] & CELL_TEXT)
        return true;
    Rows rows;
    sheet_open_rows(sheet, &rows, sheet->table);
    Counting counting = {sheet, rows_next_filled(&rows) && holds_count(sheet, &rows, 1)};
    if (!rows_close(&rows) || !sheet_visit(sheet, check_stretch_counts, &counting))
        return false;
    sheet->picks++;
    sheet->pick_count--;
    return true;
}
