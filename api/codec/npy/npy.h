/* NumPy's .npy format, versions 1 to 3. */
#pragma once

#include "api/codec/common/rope.h"
#include "core/tensor/source.h"

#define NPY_MAGIC "\x93NUMPY"

typedef struct NpyHeader {
    DType dtype;
    Shape shape;
    char kind;        /* NumPy's letter for the dtype */
    size_t item_size; /* bytes */
    bool is_big_endian, is_fortran_order;
    size_t length; /* of all that comes before the elements */
} NpyHeader;

/* header.c: also checks that the file holds just the elements that it declares. */
bool npy_read_header(Task *task, Text file, NpyHeader *header);

/* read.c: a source that shares the file's buffer where the layout allows. NULL on failure. */
Source *npy_source(Task *task, Buffer *buffer);

/* write.c: appends a file. Numbers are not copied, and their buffer is kept until the task ends. */
bool npy_write(Task *task, Rope *rope, const Tensor *tensor);
