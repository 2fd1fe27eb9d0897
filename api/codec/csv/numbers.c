/* Whether the columns can be read as numbers, and in only one way. The scan says whether
 * something is amiss, and a search then finds the cell. */
#include "api/codec/csv/advice.h"
#include "api/codec/csv/columns.h"

/* The first cell of those kinds, which the scan has seen, in any of the columns. */
static Place find_cell(const Picks *picks, CellKinds kinds) {
    Place found = {.line = {""}, .cell = {""}};
    Rows rows;
    sheet_open_rows(picks->sheet, &rows, picks->sheet->data);
    while (!found.row && rows_next_filled(&rows))
        for (size_t i = 0; i < picks->count && !found.row; i++)
            if (cell_kind(rows_value(&rows, picks->columns[i])) & kinds)
                found = place_in(&rows, picks->columns[i]);
    rows_close(&rows);
    return found;
}

static bool refuse_text_column(const Picks *picks, Place text) {
    const Sheet *sheet = picks->sheet;
    Choice numbers = {0};
    for (size_t i = 0; i < picks->count; i++)
        if (!sheet->is_text[picks->columns[i]])
            list_column(&numbers, sheet, picks->columns[i]);
    return refuse_at(sheet, ERROR_BAD_DTYPE, text,
                     "is the text \"%s\": expected a number. Give columns%s%s for the numbers, "
                     "dtype=string for text, or delimiter if the cells are split wrongly",
                     text_label(text.cell).text, *numbers.label.text ? "=" : "",
                     numbers.label.text) ||
           offer_list(sheet->task, "columns", &numbers.list) ||
           offer_word(sheet->task, "dtype", "string");
}

static bool refuse_stray(const Sheet *sheet, Place stray) {
    Label header = {""};
    bool is_first = stray.row == sheet->data.rows_above + 1;
    if (is_first)
        label_append(&header,
                     "header_rows=%zu if it ends the header, skip_rows=%zu if it starts it, ",
                     sheet->header_rows + 1, stray.row - 1);
    return refuse_at(sheet, ERROR_BAD_VALUE, stray,
                     "is \"%s\", in a column of numbers. Mend it, or give %sdtype=string to read "
                     "it as text, columns to leave the column out, or missing, header_rows, "
                     "skip_rows, skip_footer or comment if it is not data",
                     text_label(stray.cell).text, header.text) ||
           (is_first && (offer_count(sheet->task, "header_rows", sheet->header_rows + 1) ||
                         offer_count(sheet->task, "skip_rows", stray.row - 1))) ||
           offer_word(sheet->task, "dtype", "string");
}

/* Refuses a cell of one set of kinds beside one of another. */
static bool refuse_mixture(const Picks *picks, CellKinds one, CellKinds other, const char *what,
                           const char *as_text) {
    Place a = find_cell(picks, one), b = find_cell(picks, other);
    return refuse_at(picks->sheet, ERROR_BAD_FORMAT, a,
                     "is \"%s\", but %s is \"%s\": expected one %s throughout. Mend the file, "
                     "pick columns that agree, or give %s",
                     text_label(a.cell).text, place_label(picks->sheet, b).text,
                     text_label(b.cell).text, what, as_text) ||
           (picks->sheet->options.purpose != CSV_FOR_TABLE &&
            offer_word(picks->sheet->task, "dtype", "string"));
}

static bool check_columns(const Picks *picks) {
    const Sheet *sheet = picks->sheet;
    for (size_t i = 0; i < picks->count; i++)
        if (sheet->is_text[picks->columns[i]])
            return refuse_text_column(picks,
                                      find_cell(&(Picks){sheet, &picks->columns[i], 1}, CELL_TEXT));
    for (size_t i = 0; i < picks->count; i++) {
        Picks column = {sheet, &picks->columns[i], 1, sheet->kinds[picks->columns[i]]};
        CellKinds strays =
            column.kinds & (column.kinds & CELLS_NUMBER ? CELL_TEXT | CELL_BOOL : CELL_TEXT);
        CellKinds money = column.kinds & CELLS_MONEY, other_money = money & (money - 1);
        if (strays)
            return refuse_stray(sheet, find_cell(&column, strays));
        if (other_money)
            return refuse_mixture(&column, money ^ other_money, other_money, "currency",
                                  "dtype=string");
    }
    return true;
}

CellKinds decimal_evidence(const Sheet *sheet) {
    CellKinds evidence = 0;
    for (size_t i = 0; i < sheet->width; i++)
        evidence |= sheet->is_text[i] ? 0 : sheet->kinds[i];
    return evidence;
}

bool find_decimal(const Picks *picks, CellKinds evidence, const char *as_text, char *decimal) {
    const Sheet *sheet = picks->sheet;
    if ((*decimal = sheet->dialect.decimal))
        return true;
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
        Place found = find_cell(picks, unsure);
        bool is_table = sheet->options.purpose == CSV_FOR_TABLE;
        return refuse_at(sheet, ERROR_BAD_FORMAT, found,
                         "is \"%s\", which may have a thousands separator. Give decimal=point to "
                         "read numbers such as 1,234.5, or decimal=comma for 1.234,5%s%s",
                         text_label(found.cell).text, is_table ? ", or " : "",
                         is_table ? as_text : "") ||
               offer_decimals(sheet->task);
    }
    *decimal = picks->kinds & (CELL_COMMA | CELL_UNSURE_COMMA) ? ',' : '.';
    return !(picks->kinds & CELL_POINT && picks->kinds & CELL_COMMA) ||
           refuse_mixture(picks, CELL_POINT, CELL_COMMA, "decimal mark", as_text);
}

bool check_numbers(const Picks *picks, char *decimal) {
    return check_columns(picks) &&
           find_decimal(picks, decimal_evidence(picks->sheet), "dtype=string", decimal);
}
