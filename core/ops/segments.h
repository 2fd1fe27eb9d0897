/* What the sorted and the unsorted segment ops have in common. */
#pragma once

#include "core/ops/reductions.h"

/* A segment op's arguments end with segment_ids and SEGMENT_OPTIONS, at these offsets from it. */
enum { AFTER_IDS_NUM_SEGMENTS = 1, AFTER_IDS_EMPTY_VALUE, AFTER_IDS_SKIP_NAN };

#define NUM_SEGMENTS_ARGUMENT(usual)                                                               \
    {                                                                                              \
        "num_segments", ARG_INTEGER, "Rows in the result", .absent = (usual), .sets_size = true,   \
                                                           .check = check_num_segments             \
    }

#define SEGMENT_OPTIONS(usual_count, usual_empty)                                                  \
    NUM_SEGMENTS_ARGUMENT(usual_count),                                                            \
        {"empty_value", ARG_SCALAR, "The result for a segment with no rows",                       \
         .absent = (usual_empty)},                                                                 \
        SKIP_NAN_ARGUMENT

bool check_num_segments(Call *call, int argument);

/* Sets the first dimension of the output, and checks that it has room for the `largest` id, which
 * is -1 if there is none or the ids are not yet known. `ids` is the position of segment_ids. */
bool segments_count(Call *call, int ids, int64_t largest);

/* The result for a segment with no rows: empty_value, or else `usual`. */
Element segments_empty_element(const Call *call, int ids, double usual);
