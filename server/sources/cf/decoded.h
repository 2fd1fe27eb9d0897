/* A lazy tensor that decodes another's blocks as they are read. */
#pragma once

#include "server/sources/cf/packing.h"
#include "server/sources/cf/times.h"

/* Elements are unpacked, and then become times or booleans if they stand for those. */
typedef struct Decoding {
    Packing packing;
    TimeCoding times;
    DType dtype;
} Decoding;

/* Has the tensor stand for its decoded elements. It reads nothing. `name` is for errors. */
bool decode_lazily(Task *task, const Decoding *decoding, const char *name, Tensor *tensor);
