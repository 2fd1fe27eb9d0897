/* The steps of layout.c, in order. */
#pragma once

#include "api/codec/csv/sample.h"

/* delimiter.c: sets the delimiter and passes the rows that skip_rows names. It gives a sample of
 * the rest, or NULL. */
Sample *find_delimiter(Sheet *sheet);

/* footer.c: takes the rows that skip_footer names off the data and the sample. */
bool skip_footer(Sheet *sheet, Sample *sample);

/* header.c: passes titles and the header, and sets the names and the width. */
bool find_header(Sheet *sheet, Sample *sample);

/* footer.c: refuses a total or a note that would pass for data. */
bool check_no_footer(const Sheet *sheet);

/* survey.c: checks every row, and finds the count of rows and the columns' kinds. */
bool survey(Sheet *sheet);
