/* NumPy's .npy format, versions 1 to 3. */
#pragma once

#include "api/codec/common/rope.h"
#include "core/tensor/source.h"

#define NPY_MAGIC "\x93NUMPY"

/* An element as NumPy stores it. */
typedef struct NpyItem {
    DType dtype;
    char kind;   /* NumPy's letter for the dtype */
    size_t size; /* bytes */
    bool is_big_endian;
} NpyItem;

typedef struct NpyHeader {
    NpyItem item;
    Shape shape;
    bool is_fortran_order;
    size_t length; /* of all that comes before the elements */
} NpyHeader;

/* header.c: what a descriptor such as "<f4" means. The dtype is unknown if no tensor holds it. */
NpyItem npy_item_of(Text descr);

/* read.c: writes one fixed-width item as UTF-8, less the NULs that pad it, and returns the end.
 * NULL if it is not text. */
char *npy_copy_text(char *out, const unsigned char *bytes, const NpyItem *item);

/* header.c: also checks that the file holds just the elements that it declares. */
bool npy_read_header(Task *task, Text file, NpyHeader *header);

/* read.c: a source that shares the file's buffer where the layout allows. NULL on failure. */
Source *npy_source(Task *task, Buffer *buffer);

/* write.c: appends a file. Numbers are not copied, and their buffer is kept until the task ends. */
bool npy_write(Task *task, Rope *rope, const Tensor *tensor);
