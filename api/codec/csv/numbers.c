/* Whether the columns can be read as numbers, and in only one way. The survey says whether
 * something is amiss, and a search then finds the cell. */
#include "api/codec/csv/sheet.h"

typedef struct Found {
    Label place, cell;
    size_t column;
} Found;

/* The first cell of those kinds, which the survey has seen, in any of the columns. */
static Found find_cell(const Sheet *sheet, const size_t *columns, size_t count, CellKinds kinds) {
    Found found = {0};
    Rows rows;
    sheet_open_rows(sheet, &rows, sheet->table);
    while (!*found.place.text && rows_next_filled(&rows)) {
        for (size_t i = 0; i < count && !*found.place.text; i++) {
            Text cell = rows_cell(&rows, columns[i]);
            if (cell_kind(cell) & kinds)
                found = (Found){cell_label(sheet, rows.number, columns[i]), text_label(cell),
                                columns[i]};
        }
    }
    rows_close(&rows);
    return found;
}

static Found find_picked(const Sheet *sheet, CellKinds kinds) {
    return find_cell(sheet, sheet->picks, sheet->pick_count, kinds);
}

static bool is_text_column(const Sheet *sheet, size_t column) {
    CellKinds kinds = sheet->kinds[column];
    return kinds & CELL_TEXT && (sheet->is_mostly_text[column] || !(kinds & CELLS_VALUE));
}

static bool refuse_text_columns(const Sheet *sheet, size_t first) {
    Label lists[2] = {0}; /* of numbers, and of text */
    for (size_t i = 0; i < sheet->pick_count; i++) {
        size_t column = sheet->picks[i];
        list_column(sheet, column, &lists[is_text_column(sheet, column)]);
    }
    Found text = find_cell(sheet, &first, 1, CELL_TEXT);
    if (!*lists[0].text)
        return task_fail(sheet->task, ERROR_BAD_DTYPE, NULL,
                         "%s of the CSV is the text \"%s\": expected a number. Pick others with "
                         "columns, or give delimiter if the cells are split wrongly",
                         text.place.text, text.cell.text);
    return task_fail(sheet->task, ERROR_BAD_DTYPE, NULL,
                     "a tensor holds text or numbers, but the CSV has both: %s is \"%s\". Give "
                     "columns=%s for the numbers, columns=%s for the text, or dtype=string",
                     text.place.text, text.cell.text, lists[0].text, lists[1].text);
}

static bool check_no_text(const Sheet *sheet) {
    for (size_t i = 0; i < sheet->pick_count; i++)
        if (is_text_column(sheet, sheet->picks[i]))
            return refuse_text_columns(sheet, sheet->picks[i]);
    for (size_t i = 0; i < sheet->pick_count; i++) {
        CellKinds kinds = sheet->kinds[sheet->picks[i]];
        CellKinds strays = kinds & (kinds & CELLS_NUMBER ? CELL_TEXT | CELL_BOOL : CELL_TEXT);
        if (!strays)
            continue;
        Found stray = find_cell(sheet, &sheet->picks[i], 1, strays);
        return task_fail(sheet->task, ERROR_BAD_VALUE, NULL,
                         "%s of the CSV is \"%s\", in a column of numbers: expected a number, or "
                         "an empty cell or NA for none. Mend it, or give columns to leave the "
                         "column out, dtype=string to read it as text, or skip_rows or skip_footer "
                         "if the row is not data",
                         stray.place.text, stray.cell.text);
    }
    return true;
}

/* What any column of numbers shows, picked or not. */
static CellKinds find_evidence(const Sheet *sheet) {
    CellKinds evidence = 0;
    for (size_t i = 0; i < sheet->width; i++)
        evidence |= is_text_column(sheet, i) ? 0 : sheet->kinds[i];
    return evidence;
}

static bool infer_decimal(const Sheet *sheet, char *decimal) {
    CellKinds picked = sheet_picked_kinds(sheet), evidence = find_evidence(sheet);
    bool has_points = evidence & CELL_POINT, has_commas = evidence & CELL_COMMA;
    bool suggests_commas = has_commas || (!has_points && sheet->delimiter == ';');
    CellKinds unsure = CELL_GROUPED | (has_commas && !has_points ? 0 : CELL_UNSURE_COMMA) |
                       (suggests_commas ? CELL_UNSURE_POINT : 0);
    if (picked & unsure) {
        Found found = find_picked(sheet, unsure);
        return task_fail(sheet->task, ERROR_BAD_FORMAT, NULL,
                         "%s of the CSV is \"%s\", which may have a thousands separator. Give "
                         "decimal=point to read numbers such as 1,234.5, or decimal=comma for "
                         "1.234,5",
                         found.place.text, found.cell.text);
    }
    *decimal = picked & (CELL_COMMA | CELL_UNSURE_COMMA) ? ',' : '.';
    if (!(picked & CELL_POINT && picked & CELL_COMMA))
        return true;
    Found point = find_picked(sheet, CELL_POINT), comma = find_picked(sheet, CELL_COMMA);
    return task_fail(sheet->task, ERROR_BAD_FORMAT, NULL,
                     "%s of the CSV is \"%s\", but %s is \"%s\": expected one decimal mark "
                     "throughout. Mend the file, or pick columns that agree",
                     point.place.text, point.cell.text, comma.place.text, comma.cell.text);
}

bool sheet_check_numbers(const Sheet *sheet, char *decimal) {
    *decimal = sheet->options.decimal;
    return check_no_text(sheet) && (*decimal || infer_decimal(sheet, decimal));
}
