/* Tables in and out, in every format that holds one. docs/table-formats.md states the rules.
 *
 * A reader gives columns that the caller releases, and none after a failure. They borrow nothing
 * from the file. */
#pragma once

#include "api/codec/formats.h"
#include "api/codec/json/encode.h"
#include "api/codec/json/value.h"
#include "core/tensor/columns.h"

/* A JSON file is records or the typed form. For an append, set `options->table.stored`. */
bool table_read(Task *task, const File *file, const FormatOptions *options, Columns *columns);

/* Takes the next "NAME:DTYPE" of a list such as the option `dtypes`. If none is next it gives
 * DTYPE_UNKNOWN, and the name is all the rest. */
DType take_named_dtype(Text *rest, Text *name);

/* Looks only at the first rows, and fails if they leave it in doubt. */
bool csv_has_header(Task *task, const File *file, const FormatOptions *options, bool *has_header);

/* Whether a value is {"columns": {...}}, or an array of objects under a body's "feed". */
bool json_is_table(JsonValue json);
bool table_from_json(JsonValue json, const TableOptions *options, Columns *columns);

/* JSON is the typed form, or with LAYOUT_RECORDS an array of objects. A format that holds no table
 * is not_acceptable. */
bool table_write(Task *task, Rope *rope, Format format, JsonStyle style,
                 const FormatOptions *options, const Columns *columns);

/* As encode_tensor, for a dense tensor of any rank. With a zone it adds "timezone", and the times
 * have offsets. */
bool encode_zoned_tensor(Task *task, Rope *rope, const Tensor *tensor, const char *zone_name,
                         JsonStyle style);
