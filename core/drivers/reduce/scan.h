/* Running sums, products and extremes along one axis. */
#pragma once

#include "core/kernels/reduce/scan.h"
#include "core/tensor/tensor.h"

typedef struct Scan {
    ScanKind kind;
    int axis;
    bool exclusive, reverse;
} Scan;

/* Fills the allocated `output`, which has the dtype and shape of `input` and is not empty. */
bool scan_tensor(Task *task, Scan scan, const Tensor *input, Tensor *output);
