/* Finding the table in a file. No row is left out, and no header is read as data, on a guess: where
 * two readings differ, the file is refused with the option that chooses between them.
 *
 * Each file calls only those above it:
 *
 *     cells, rows             what a cell holds, and where it ends
 *     sheet, advice, sample   the result, the words of refusals, and the first rows
 *     delimiter, header,      a step each
 *       footer, survey
 *     layout                  the steps in order
 */
#pragma once

#include "api/codec/csv/sheet.h"

/* The sheet borrows `file` and the options' texts. */
bool sheet_find(Sheet *sheet, Task *task, Text file, const CsvOptions *options);
