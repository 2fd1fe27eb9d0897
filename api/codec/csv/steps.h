/* The steps of layout.c, in order. */
#pragma once

#include "api/codec/csv/sample.h"

/* delimiter.c: sets the delimiter and passes the rows that skip_rows names. It gives a sample of
 * the rest, or NULL. */
Sample *find_delimiter(Sheet *sheet);

/* footer.c: takes the rows that skip_footer names off the data and the sample. */
bool skip_footer(Sheet *sheet, Sample *sample);

/* titles.c: finds the line of the sample that the table starts with. */
bool pass_titles(const Sheet *sheet, Sample *sample, size_t *top);

/* header.c: sets the names and the width, and starts the data below the header. */
bool find_header(Sheet *sheet, const Sample *sample, size_t top);

/* footer.c: refuses a total or a note that would pass for data. */
bool check_no_footer(const Sheet *sheet);

/* survey.c: checks every row, and finds the count of rows and the columns' kinds. */
bool survey(Sheet *sheet);
