#include "api/codec/csv/sheet.h"

enum { COST_OF_BYTE = 8 };

static bool check_is_text(Task *task, Text file) {
    if (file.length >= 4 && memcmp(file.bytes, "PK\3\4", 4) == 0)
        return task_fail(task, ERROR_BAD_FORMAT, NULL,
                         "the body is a ZIP file, as a workbook is: save the sheet as CSV");
    return (file.length < 2 ||
            ((unsigned char)*file.bytes < 0xFE && file.bytes[0] && file.bytes[1])) ||
           task_fail(
               task, ERROR_BAD_FORMAT, NULL,
               "the CSV is in UTF-16, or is not text, from row 1, column 1: save it as UTF-8");
}

static DType natural_dtype(const Sheet *sheet) {
    bool is_text = sheet->row_count > 0;
    for (size_t i = 0; i < sheet->pick_count; i++) {
        size_t column = sheet->picks[i];
        is_text &= sheet->is_mostly_text[column] || !(sheet->kinds[column] & CELLS_VALUE);
    }
    CellKinds kinds = sheet_picked_kinds(sheet);
    return is_text && kinds & CELL_TEXT ? DTYPE_STRING
           : kinds == CELL_BOOL         ? DTYPE_BOOL
                                        : DTYPE_FLOAT64;
}

Source *csv_source(Task *task, Text file, const CsvOptions *options) {
    Sheet *sheet = task_allocate(task, 1, sizeof *sheet);
    if (!sheet)
        return NULL;
    *sheet = (Sheet){.task = task, .options = *options, .table = {text_unmarked(file)}};
    if (!check_is_text(task, file) || !sheet_list_wanted(sheet) || !sheet_find_delimiter(sheet) ||
        !sheet_find_header(sheet) || !sheet_find_footer(sheet) || !sheet_survey(sheet) ||
        !sheet_pick_columns(sheet) || !sheet_drop_index(sheet))
        return NULL;
    DType dtype = natural_dtype(sheet);
    /* Every cell is text to an op that takes nothing else. And text that an op wants as numbers is
     * best refused by reading it, which names the cell. */
    DTypeSet others = dtype == DTYPE_BOOL ? 0 : DTYPES_STRING | DTYPE_BIT(DTYPE_FLOAT64);
    sheet->source = (Source){
        {options->column.bytes ? 1 : 2, {(int64_t)sheet->row_count, (int64_t)sheet->pick_count}},
        dtype,
        .adapts_to = DTYPE_BIT(dtype) | others,
        .cost = saturating_add(file.length, sheet->row_count * sheet->pick_count) * COST_OF_BYTE,
        .read = sheet_fill};
    return &sheet->source;
}
