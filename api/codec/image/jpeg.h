/* What reading and writing JPEG share. */
#pragma once

#include "core/base/base.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

/* libjpeg has no hook for memory, so it is charged beforehand. This allows for its tables, and for
 * the rows that it holds while it resamples. */
static inline size_t jpeg_working_bytes(size_t samples_in_row) {
    enum { TABLE_BYTES = 1 << 16, ROWS_HELD = 96 };
    return TABLE_BYTES + samples_in_row * ROWS_HELD;
}
