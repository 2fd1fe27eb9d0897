/* What the sorted and the unsorted segment ops have in common. */
#pragma once

#include "core/drivers/segment/groups.h"
#include "core/ops/reductions.h"
#include "core/ops/segment_ids.h"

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

/* Fails with bad_value: an id is not below num_segments. */
bool fail_id_too_large(Call *call, int ids, OddId odd);

/* These are for an op of data, segment_ids and SEGMENT_OPTIONS whose variant is a Reduction. The
 * second is for IdRules.stream. */
Grouping segments_grouping(const Call *call, double usual_empty);
bool segments_stream(Call *call, const Tensor *ids, double usual_empty);
