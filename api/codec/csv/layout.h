/* Finding the table in a file. No row is left out, and no header is read as data, on a guess: where
 * two readings differ, the file is refused with the option that chooses between them.
 * The steps judge a sample (sample.h), and refuse through advice.h. None calls another. */
#pragma once

#include "api/codec/csv/sample.h"

/* layout.c: takes the steps below, in order. The sheet borrows `file` and the options' texts. */
bool sheet_find(Sheet *sheet, Task *task, Text file, const CsvOptions *options);

/* layout.c: takes them only as far as the header. */
bool sheet_find_top(Sheet *sheet, Task *task, Text file, const CsvOptions *options);

/* delimiter.c: sets the delimiter, and gives the first rows as it splits them. NULL on failure. */
Sample *find_delimiter(Sheet *sheet);

/* footer.c: takes the rows that skip_footer names off the data and the sample. */
bool skip_footer(Sheet *sheet, Sample *sample);

/* header.c: sets the names and the width, and starts the data below any titles and header. */
bool find_header(Sheet *sheet, const Sample *sample);

/* footer.c: refuses a total or a note that would pass for data. */
bool check_no_footer(const Sheet *sheet);

/* scan.c: checks every row, and finds the count of rows and the columns' kinds. */
bool scan_rows(Sheet *sheet);
