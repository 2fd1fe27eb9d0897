/* Finding where sorted ids change. */
#pragma once

#include "core/base/isa.h"

enum { STARTS_SLACK = 4 };

typedef struct SegmentStartKernels {
    /* Lists in order each i from 1 to count - 1 for which ids[i] is not ids[i - 1], and says how
     * many there are. An id has 4 or 8 bytes, and a value below 2^32. `count` is from 1 to 65,536,
     * and `starts` has room for STARTS_SLACK more than that. */
    size_t (*find)(uint16_t *starts, const void *ids, size_t count, size_t id_size);
} SegmentStartKernels;

DECLARE_KERNELS(SegmentStartKernels, segment_start_kernels)
