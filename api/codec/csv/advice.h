/* Refusals. A value is spelt as a URL needs it, so that it can be pasted. */
#pragma once

#include "api/codec/common/offers.h"
#include "api/codec/csv/sheet.h"

#define WHOLE_ROW SIZE_MAX

/* A cell, or with WHOLE_ROW as its column a row. */
typedef struct Place {
    size_t row, column;
    Text line, cell;
} Place;

static inline Place place_in(const Rows *rows, size_t column) {
    return (Place){rows->number, column, rows->text, rows_cell(rows, column)};
}

/* `row 3, column 2 ("wind")`. */
Label place_label(const Sheet *sheet, Place place);

/* A value of `columns` or `missing`, for a message and for an offer. */
typedef struct Choice {
    Label label;
    OptionList list;
} Choice;

/* Adds a column's name, or else its position. */
void list_column(Choice *choice, const Sheet *sheet, size_t column);

/* Fails with "PLACE of the CSV FORMAT.", and adds the options that would read the place as a
 * comment, as a missing value or as cells between spaces, where it could be that. */
bool refuse_at(const Sheet *sheet, ErrorCode code, Place place, const char *format, ...)
    PRINTF_LIKE(4);

/* ", or OPTION if the table has one column", unless the client gave the delimiter. */
const char *one_column_advice(const Sheet *sheet);
bool offer_one_column(const Sheet *sheet);

/* Offers a decimal point and a decimal comma. */
bool offer_decimals(Task *task);

bool refuse_quote(const Sheet *sheet, const Rows *rows);

/* For text that is not UTF-8. The row is from 1, and the column from 0. */
bool refuse_encoding(Task *task, size_t row, size_t column);
