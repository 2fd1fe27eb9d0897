/* How an array's numbers are packed: _Unsigned, _FillValue, missing_value, scale_factor and
 * add_offset. The dtypes and the order of operations are xarray's, so the bits are too. */
#pragma once

#include "server/sources/dataset.h"

/* A multiplication or an addition, and the dtype that NumPy would do it in. */
typedef struct Adjustment {
    double operand;
    DType dtype; /* DTYPE_UNKNOWN if there is none */
} Adjustment;

typedef struct Packing {
    DType stored; /* once _Unsigned is heeded */
    DType unpacked;
    Element *fills; /* of the unpacked dtype, as is `gap`, which replaces them */
    size_t fill_count;
    Element gap;
    Adjustment scale, offset;
} Packing;

/* Reads the array's attributes. The gaps in integers that count time, or that are to be decoded as
 * times, are NAT. An array whose attributes make no sense counts as not packed. */
bool packing_read(Task *task, const DatasetArray *array, bool counts_time, Packing *packing);

/* Removes the attributes that it has used. */
void packing_remove_attributes(const Packing *packing, json_t *attributes);

static inline bool packing_changes_bits(const Packing *packing) {
    return packing->unpacked != packing->stored || packing->fill_count > 0 ||
           packing->scale.dtype || packing->offset.dtype;
}

enum { UNPACK_RUN = 2048 }; /* elements, which stay in the nearest cache */

/* For at most UNPACK_RUN elements. If the two dtypes are the same, `out` may be `in`. */
void unpack(const Packing *packing, void *out, const void *in, size_t count);
