/* Finding the table in a file. No row is left out, and no header is read as data, on a guess: where
 * two readings differ, the file is refused with the option that chooses between them.
 *
 * Each file calls only those above it:
 *
 *     cells, rows                                  what a cell holds, and where it ends
 *     sheet, advice                                the result, and the words of refusals
 *     sample, clues                                the first rows, and what they show
 *     delimiter, titles, header, footer, survey    a step each
 *     layout                                       the steps in order
 */
#pragma once

#include "api/codec/csv/sheet.h"

/* The sheet borrows `file` and the options' texts. */
bool sheet_find(Sheet *sheet, Task *task, Text file, const CsvOptions *options);
