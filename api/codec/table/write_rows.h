/* A table as text, row by row. */
#pragma once

#include "api/codec/table/table.h"

/* CSV with a header, JSON Lines, or for FORMAT_JSON an array of objects. */
bool write_rows(Task *task, Rope *rope, Format format, NumberStyle style, const CsvOptions *csv,
                const Columns *columns);
