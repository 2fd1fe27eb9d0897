/* What a line of the sample, given by its position, shows of itself beside the lines below it. */
#pragma once

#include "api/codec/csv/sample.h"

bool is_name(Cell cell);

/* 25% or $5 above plain numbers is no more one of them than 12 kg is. */
void demote_units(Sample *sample, size_t at);

/* The first cell of a line that is a name above values, or NULL. */
const Cell *name_over_values(const Sample *sample, size_t at);

/* Whether it has no value, and a name above values. One word in every cell may mark a gap. */
bool is_plainly_header(const Sample *sample, size_t at);

/* Whether a line's numbers are unlike those below them, as names would be. */
bool stands_out(const Sample *sample, size_t at);

/* Whether a first row could be a header. The text in name,1,2 may be a column's name or a row's,
 * unless it comes again below. */
bool may_be_header(const Sample *sample, size_t at);

/* Whether each row below a line has a cell more, which could be its label, as R writes. */
bool is_above_labels(const Sample *sample, size_t at);

/* Whether it is a header with no name for the labels. One bare word may as well be a title, or
 * the name of one column of 1,5. */
bool omits_labels_name(const Sample *sample, size_t at);

/* Whether the lines from there down could each be one number, as 1,5 or 1,200.50. */
bool may_be_one_column(const Sheet *sheet, const Sample *sample, size_t top);
