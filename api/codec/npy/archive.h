/* NumPy's .npz format: a zip archive of uncompressed .npy files. */
#pragma once

#include "api/codec/common/rope.h"
#include "core/tensor/tensor.h"

typedef struct NpzMember {
    Text name; /* without ".npy" */
    const Tensor *tensor;
    Text comment;
    size_t offset, size; /* of its header in the archive, and of its file */
    uint32_t checksum;
} NpzMember;

/* The members of an archive, in order. It starts as zeros, and lives in a task's arena. */
typedef struct NpzArchive {
    NpzMember *members;
    size_t count, capacity;
} NpzArchive;

/* Borrows the name and the tensor. */
bool npz_add(Task *task, NpzArchive *archive, Text name, const Tensor *tensor);

/* Gives the latest member a comment, which it borrows. numpy.load passes over it. */
bool npz_comment(Task *task, NpzArchive *archive, Text comment);

/* Into an empty rope. As with npy_write, numbers are not copied. */
bool npz_write(Task *task, Rope *rope, NpzArchive *archive);
