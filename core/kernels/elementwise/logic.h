/* Elementwise questions about numbers and booleans. Every result is a bool. */
#pragma once

#include "core/base/isa.h"
#include "core/kernels/common/block.h"
#include "core/tensor/dtype.h"

typedef enum Logic {
    LOGIC_EQUAL,
    LOGIC_NOT_EQUAL,
    LOGIC_LESS,
    LOGIC_LESS_EQUAL,
    LOGIC_AND, /* booleans only, as are the next two */
    LOGIC_OR,
    LOGIC_NOT,
    LOGIC_IS_NAN, /* numbers only, as are the next two */
    LOGIC_IS_INF,
    LOGIC_IS_FINITE,
    LOGIC_SIGNBIT, /* floats only */
    LOGIC_COUNT
} Logic;

typedef struct LogicKernels {
    BlockKernel *of[DTYPE_COUNT][LOGIC_COUNT];
} LogicKernels;

DECLARE_KERNELS(LogicKernels, logic_kernels)
