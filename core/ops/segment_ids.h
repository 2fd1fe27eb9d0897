/* What `infer` learns from the ids of a segment op, when they are lazy. */
#pragma once

#include "core/op/op.h"

/* Where an id lies, and what comes before it. */
typedef struct OddId {
    size_t offset;
    int64_t id, previous;
} OddId;

typedef struct IdRules {
    int argument;

    /* NULL if ids may be negative. If not, it explains the first that is, or is out of order. */
    bool (*fail_low)(Call *call, int argument, OddId odd);
    bool must_ascend;

    bool is_bounded;      /* num_segments follows the ids, and may be given */
    int64_t min_segments; /* without that */

    /* Streams the op, once the outputs' shapes are known. `ids` stands for the argument, and fails
     * rather than give one that breaks the rules. */
    bool (*stream)(Call *call, const Tensor *ids);
} IdRules;

/* The `stream` of an op whose first two arguments are data and ids, in either order. It takes a
 * pass over lazy ids, unless num_segments is given and their order does not matter. */
bool stream_with_ids(Call *call, IdRules rules);
