/* What a format must offer to be mounted as a source: named arrays, as they are stored.
 *
 * A dataset is shared by all requests, and may change between them. Its functions may block, so
 * they are called on a thread that may wait. What they give lives in the task's arena. */
#pragma once

#include "core/tensor/lazy.h"

#include <jansson.h>

typedef struct DatasetArray {
    const char *name;        /* with "/" between groups */
    Tensor tensor;           /* lazy, unless it is empty. No fill value or scale is applied. */
    const char **dimensions; /* a name for each axis, or NULL if the format gives none */
    const int64_t *chunk;    /* in a listing, a size for each axis, or NULL if it has no chunks */

    /* An object, as xarray has it before decoding: _FillValue is among them, whatever the format
     * calls it. A number that is not finite is the string "NaN", "Infinity" or "-Infinity". */
    const json_t *attributes;

    /* Of the attributes scale_factor and add_offset, where the format says: they decide the dtype
     * that is decoded. Else DTYPE_UNKNOWN, and they count as Python's numbers do. */
    DType scale_dtype, offset_dtype;

    bool is_characters; /* each string is one byte at most, and its last axis may spell longer ones
                         */
} DatasetArray;

/* Of the part of an array's name that gives its group, with the slash. */
static inline size_t group_length(const char *name) {
    const char *slash = strrchr(name, '/');
    return slash ? (size_t)(slash + 1 - name) : 0;
}

static inline bool share_group(const char *a, const char *b) {
    return text_equals((Text){a, group_length(a)}, (Text){b, group_length(b)});
}

typedef struct Dataset {
    /* Every array, in order of name. Their tensors may be only described. */
    bool (*list)(struct Dataset *dataset, Task *task, DatasetArray **arrays, size_t *count);

    /* The array as it is now. If there is none, that is no error, and its `name` is NULL. `name` is
     * the client's, and must not lead outside the dataset. */
    bool (*find)(struct Dataset *dataset, Task *task, const char *name, DatasetArray *array);

    /* Frees something that it has cached, or is false. As a reclaimer of the budget, it allocates
     * nothing. It may be NULL. */
    bool (*evict)(struct Dataset *dataset);

    void (*close)(struct Dataset *dataset);
} Dataset;

/* For a compute thread, whose slot they give up meanwhile. The second gives no arrays, and no
 * error, for a dataset that has no way to list them. */
bool dataset_find(Dataset *dataset, Task *task, const char *name, DatasetArray *array);
bool dataset_list_if_possible(Dataset *dataset, Task *task, DatasetArray **arrays, size_t *count);
