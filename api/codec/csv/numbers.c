/* Whether the columns can be read as numbers, and in only one way. The survey says whether
 * something is amiss, and a search then finds the cell. */
#include "api/codec/csv/advice.h"
#include "api/codec/csv/columns.h"

typedef struct Found {
    Label location, cell;
    CellKinds kind;
    size_t row;
    bool is_in_first_row;
} Found;

/* The first cell of those kinds, which the survey has seen, in any of the columns. */
static Found find_cell(const Picks *picks, CellKinds kinds) {
    Found found = {0};
    Rows rows;
    sheet_open_rows(picks->sheet, &rows, picks->sheet->data);
    for (bool is_first = true; !found.kind && rows_next_filled(&rows); is_first = false)
        for (const size_t *at = picks->columns; at < picks->columns + picks->count && !found.kind;
             at++) {
            CellKinds kind = cell_kind(rows_value(&rows, *at));
            if (kind & kinds)
                found = (Found){cell_label(picks->sheet, rows.number, *at),
                                text_label(rows_cell(&rows, *at)), kind, rows.number, is_first};
        }
    rows_close(&rows);
    return found;
}

static bool refuse_text_columns(const Picks *picks, const Picks *first) {
    const Sheet *sheet = picks->sheet;
    Label lists[2] = {0}; /* of numbers, and of text */
    for (const size_t *at = picks->columns; at < picks->columns + picks->count; at++)
        list_column(&lists[sheet->is_text[*at]], sheet, *at);
    Found text = find_cell(first, CELL_TEXT);
    if (!*lists[0].text)
        return task_fail(
            sheet->task, ERROR_BAD_DTYPE, NULL,
            "%s of the CSV is the text \"%s\": expected a number. Pick others with "
            "columns, or give missing for what marks a missing value, or delimiter if the "
            "cells are split wrongly%s",
            text.location.text, text.cell.text, spaces_advice(sheet));
    return task_fail(
        sheet->task, ERROR_BAD_DTYPE, NULL,
        "a tensor holds text or numbers, but the CSV has both: %s is \"%s\". Give "
        "columns=%s for the numbers, columns=%s for the text, or dtype=string. Or give "
        "missing or delimiter if that is no text",
        text.location.text, text.cell.text, lists[0].text, lists[1].text);
}

/* It offers the marks that would leave no text in the columns. */
static bool refuse_stray(const Picks *picks, Found stray) {
    const Sheet *sheet = picks->sheet;
    Label marks = {""}, header = {""};
    Dialect dialect = sheet->dialect;
    Rows rows;
    rows_open(&rows, sheet->task, sheet->data, &dialect);
    while (stray.kind == CELL_TEXT && rows_next_filled(&rows))
        for (size_t i = 0; i < picks->count && dialect.missing_count < MAX_MISSING_MARKS; i++)
            if (cell_kind(rows_value(&rows, picks->columns[i])) == CELL_TEXT)
                add_missing_mark(&dialect, rows_cell(&rows, picks->columns[i]));
    for (size_t i = 0; i < dialect.missing_count; i++)
        list_missing_mark(&marks, dialect.missing[i]);
    if (stray.is_in_first_row)
        label_append(&header,
                     "header_rows=%zu if the row ends the header, skip_rows=%zu if it starts it, ",
                     sheet->header_rows + 1, stray.row - 1);
    return rows_close(&rows) &&
           task_fail(
               sheet->task, ERROR_BAD_VALUE, NULL,
               "%s of the CSV is \"%s\", in a column of numbers. Mend it, or give missing%s%s if "
               "it "
               "marks a missing value, %sdtype=string to read it as text, columns to leave the "
               "column out, or skip_rows, skip_footer or comment if the row is not data%s",
               stray.location.text, stray.cell.text, *marks.text ? "=" : "", marks.text,
               header.text, spaces_advice(sheet));
}

/* Refuses a cell of one set of kinds beside one of another. */
static bool refuse_mixture(const Picks *picks, CellKinds one, CellKinds other, const char *what) {
    Found a = find_cell(picks, one), b = find_cell(picks, other);
    return task_fail(
        picks->sheet->task, ERROR_BAD_FORMAT, NULL,
        "%s of the CSV is \"%s\", but %s is \"%s\": expected one %s throughout. Mend the "
        "file, pick columns that agree, or give dtype=string",
        a.location.text, a.cell.text, b.location.text, b.cell.text, what);
}

static bool check_columns(const Picks *picks) {
    const Sheet *sheet = picks->sheet;
    for (size_t i = 0; i < picks->count; i++)
        if (sheet->is_text[picks->columns[i]])
            return refuse_text_columns(picks, &(Picks){sheet, &picks->columns[i], 1});
    for (size_t i = 0; i < picks->count; i++) {
        Picks column = {sheet, &picks->columns[i], 1, sheet->kinds[picks->columns[i]]};
        CellKinds strays =
            column.kinds & (column.kinds & CELLS_NUMBER ? CELL_TEXT | CELL_BOOL : CELL_TEXT);
        CellKinds money = column.kinds & CELLS_MONEY, other_money = money & (money - 1);
        if (strays)
            return refuse_stray(picks, find_cell(&column, strays));
        if (other_money)
            return refuse_mixture(&column, money ^ other_money, other_money, "currency");
    }
    return true;
}

static bool infer_decimal(const Picks *picks, char *decimal) {
    const Sheet *sheet = picks->sheet;
    CellKinds evidence = 0; /* what any column of numbers shows, picked or not */
    for (size_t i = 0; i < sheet->width; i++)
        evidence |= sheet->is_text[i] ? 0 : sheet->kinds[i];
    bool has_points = evidence & CELL_POINT, has_commas = evidence & CELL_COMMA;
    if (evidence & CELL_THOUSANDS && has_points != has_commas) {
        *decimal = has_commas ? ',' : '.';
        return true;
    }
    bool suggests_commas =
        has_commas ||
        (!has_points && (sheet->dialect.delimiter == ';' || picks->kinds & CELLS_MONEY));
    CellKinds unsure = CELL_GROUPED | (has_commas && !has_points ? 0 : CELL_UNSURE_COMMA) |
                       (suggests_commas ? CELL_UNSURE_POINT : 0);
    if (picks->kinds & unsure) {
        Found found = find_cell(picks, unsure);
        return task_fail(sheet->task, ERROR_BAD_FORMAT, NULL,
                         "%s of the CSV is \"%s\", which may have a thousands separator. Give "
                         "decimal=point to read numbers such as 1,234.5, or decimal=comma for "
                         "1.234,5%s",
                         found.location.text, found.cell.text, spaces_advice(sheet));
    }
    *decimal = picks->kinds & (CELL_COMMA | CELL_UNSURE_COMMA) ? ',' : '.';
    return !(picks->kinds & CELL_POINT && picks->kinds & CELL_COMMA) ||
           refuse_mixture(picks, CELL_POINT, CELL_COMMA, "decimal mark");
}

bool check_numbers(const Picks *picks, char *decimal) {
    *decimal = picks->sheet->dialect.decimal;
    return check_columns(picks) && (*decimal || infer_decimal(picks, decimal));
}
