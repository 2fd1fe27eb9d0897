/* Tables in Arrow's IPC format. docs/table-formats.md states the rules. */
#pragma once

#include "api/codec/common/rope.h"
#include "core/tensor/columns.h"

#define ARROW_MAGIC "ARROW1" /* at both ends of the file form */

/* Reads the stream form or the file form. The columns borrow nothing from the bytes, and their
 * names may repeat. There are none after a failure. */
bool arrow_read(Task *task, Text bytes, Columns *columns);

/* Writes the stream form, with one record batch. */
bool arrow_write(Task *task, Rope *rope, const Columns *columns);
