/* What a table asks of the elements that share an id, beside reduce_groups' sums and means. */
#pragma once

#include "core/tensor/tensor.h"

typedef struct Grouped {
    const Tensor *data; /* flat */
    const Tensor *ids;  /* int64, one for each element: below the outputs' length, or negative */
    bool skips_missing; /* see missing.h */
} Grouped;

typedef enum Pick { PICK_FIRST, PICK_LAST, PICK_MIN, PICK_MAX } Pick;

/* These fill outputs that are allocated, with an element for each group. */

/* The int64 number of its elements. */
bool count_in_groups(Task *task, const Grouped *grouped, Tensor *counts);

/* The variance of floats, or its root. It is NaN unless the group has more than `ddof` elements.
 * They are added to `cells`, as by scatter_add_more, and the output is filled only if it is
 * allocated. */
bool variance_of_groups(Task *task, const Grouped *grouped, double ddof, bool takes_root,
                        Buffer **cells, Tensor *output);

/* One of its elements, and the int64 position of that in the data. Of equal ones it is the first,
 * and a missing one is the least and the greatest. With none to pick, they are missing and -1. */
bool pick_in_groups(Task *task, const Grouped *grouped, Pick pick, Tensor *values,
                    Tensor *positions);

/* For each id, how many equal ones come before it, or after it. A negative id gives -1. The ids are
 * below `groups`, and the int64 output is allocated in their shape. */
bool rank_in_groups(Task *task, const Tensor *ids, size_t groups, bool is_reversed, Tensor *ranks);
