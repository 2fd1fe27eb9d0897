/* The parts that refusals share. A value is spelt as a URL needs it, so that it can be pasted. */
#pragma once

#include "api/codec/csv/sheet.h"

/* `row 3, column 2 ("wind")`, and `"wind"` or else the position that picks it. */
Label cell_label(const Sheet *sheet, size_t row, size_t column);
Label column_label(const Sheet *sheet, size_t column);

/* These append to the value of an option that is a list. */
void list_item(Label *list, Text item);
void list_column(Label *list, const Sheet *sheet, size_t column);
void list_missing_mark(Label *list, Text cell); /* unless it would hide a value, as in 12 kg */

/* Whether it starts with a #, but not as #REF! does, and the client has said nothing of comments.
 */
bool looks_like_comment(const Sheet *sheet, const Rows *rows);

/* ", or OPTION if ...", or nothing. The first reads a row as one cell, and the second splits a
 * table of one column. */
Label one_column_advice(const Sheet *sheet, Text row);
const char *spaces_advice(const Sheet *sheet);

/* These fail with bad_format. */
bool refuse_comment(const Sheet *sheet, size_t row, Text mark);
bool refuse_quote(const Sheet *sheet, const Rows *rows);
