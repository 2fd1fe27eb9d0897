/* The element types, and sets of them. */
#pragma once

#include "core/base/text.h"

typedef enum DType {
    DTYPE_UNKNOWN, /* not given, or not yet inferred */
    DTYPE_BOOL,    /* a byte, 0 or 1 */
    DTYPE_INT8,
    DTYPE_INT16,
    DTYPE_INT32,
    DTYPE_INT64,
    DTYPE_UINT8,
    DTYPE_UINT16,
    DTYPE_UINT32,
    DTYPE_UINT64,
    DTYPE_FLOAT16,
    DTYPE_BFLOAT16,
    DTYPE_FLOAT32,
    DTYPE_FLOAT64,
    DTYPE_STRING, /* a Text, in UTF-8 */
    DTYPE_COUNT
} DType;

typedef unsigned DTypeSet;

#define DTYPE_BIT(dtype) (1U << (dtype))
#define DTYPE_RANGE(first, last) (2 * DTYPE_BIT(last) - DTYPE_BIT(first))

enum {
    DTYPES_BOOL = DTYPE_BIT(DTYPE_BOOL),
    DTYPES_STRING = DTYPE_BIT(DTYPE_STRING),
    DTYPES_SIGNED = DTYPE_RANGE(DTYPE_INT8, DTYPE_INT64),
    DTYPES_UNSIGNED = DTYPE_RANGE(DTYPE_UINT8, DTYPE_UINT64),
    DTYPES_INTEGER = DTYPES_SIGNED | DTYPES_UNSIGNED,
    DTYPES_HALF = DTYPE_RANGE(DTYPE_FLOAT16, DTYPE_BFLOAT16),
    DTYPES_FLOAT = DTYPE_RANGE(DTYPE_FLOAT16, DTYPE_FLOAT64),
    DTYPES_NUMBER = DTYPES_INTEGER | DTYPES_FLOAT,
    DTYPES_ALL = DTYPES_BOOL | DTYPES_NUMBER | DTYPES_STRING,
};

typedef struct DTypeTraits {
    const char *name;
    size_t size;
    int64_t lowest; /* the range of an integer or a bool */
    uint64_t highest;
} DTypeTraits;

extern const DTypeTraits dtype_traits[DTYPE_COUNT];

static inline const char *dtype_name(DType dtype) {
    return dtype_traits[dtype].name;
}

static inline size_t dtype_size(DType dtype) {
    return dtype_traits[dtype].size;
}

static inline bool dtype_in(DType dtype, DTypeSet set) {
    return (DTYPE_BIT(dtype) & set) != 0;
}

/* A set in words: "bool, an integer or a float". */
Label dtype_set_label(DTypeSet set);
