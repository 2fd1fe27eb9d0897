/* NetCDF's types, texts and attributes in tensord's terms. */
#pragma once

#include "core/runtime/task.h"
#include "core/tensor/dtype.h"

#include <jansson.h>

/* For the library's thread. An enumeration is its integers, and characters are strings.
 * DTYPE_UNKNOWN for any other type that a file has defined. */
DType netcdf_dtype(int group, int type);

/* A file declares no character set, so a text is UTF-8 if it can be, and else Latin-1. Padding of
 * NULs is dropped. Returns the end, which is at most twice as far on as the text is long. */
char *netcdf_put_text(char *out, Text text);

/* For the library's thread. They last as long as the task's arena. NULL on failure. */
json_t *netcdf_attributes(Task *task, int group, int variable, int count);
