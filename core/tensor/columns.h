/* A table in memory: named columns of one length. Kernels never see one, only its tensors. */
#pragma once

#include "core/tensor/tensor.h"

enum { MAX_COLUMNS = 4096 };

typedef struct Column {
    const char *name;     /* UTF-8, and unlike the others' */
    const char *timezone; /* NULL, or that of a datetime64 column, whose elements are then in UTC */
    Tensor tensor;        /* dense and of rank 1. A missing cell is NaN, NaT or "". */
} Column;

typedef struct Columns {
    Column *items; /* in the task's arena, as their names are */
    size_t count;
} Columns;

static inline int64_t columns_rows(const Columns *columns) {
    return columns->count > 0 ? columns->items->tensor.shape.dims[0] : 0;
}

static inline void columns_release(Columns *columns) {
    for (size_t i = 0; i < columns->count; i++)
        tensor_release(&columns->items[i].tensor);
}
