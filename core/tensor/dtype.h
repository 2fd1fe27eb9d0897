/* The element types. Each is one row of one table, from which its constant, its traits, the sets
 * that it is in and the rows of the kernels' tables all follow. */
#pragma once

#include "core/base/text.h"

/* The table has a section for each kind of dtype. Its columns are:
 *
 *   name       as users spell it
 *   constant   in the enum DType. Stores hold the name, so the numbers may change.
 *   stored     the C type of an element in memory
 *   computed   the dtype that its arithmetic is done in
 *   lowest     the range of an integer or a bool
 *   highest
 *   fraction   the bits of a float's fraction
 *   npy        the letter in its .npy descriptor, or 0 if NumPy lacks it
 *   kserve     its datatype in the KServe protocol */
// clang-format off
#define EACH_BOOLEAN(X) \
    X(bool,     DTYPE_BOOL,     uint8_t,  DTYPE_BOOL,    0,         1,          0,  'b', "BOOL")
#define EACH_SIGNED(X) \
    X(int8,     DTYPE_INT8,     int8_t,   DTYPE_INT8,    INT8_MIN,  INT8_MAX,   0,  'i', "INT8")   \
    X(int16,    DTYPE_INT16,    int16_t,  DTYPE_INT16,   INT16_MIN, INT16_MAX,  0,  'i', "INT16")  \
    X(int32,    DTYPE_INT32,    int32_t,  DTYPE_INT32,   INT32_MIN, INT32_MAX,  0,  'i', "INT32")  \
    X(int64,    DTYPE_INT64,    int64_t,  DTYPE_INT64,   INT64_MIN, INT64_MAX,  0,  'i', "INT64")
#define EACH_UNSIGNED(X) \
    X(uint8,    DTYPE_UINT8,    uint8_t,  DTYPE_UINT8,   0,         UINT8_MAX,  0,  'u', "UINT8")  \
    X(uint16,   DTYPE_UINT16,   uint16_t, DTYPE_UINT16,  0,         UINT16_MAX, 0,  'u', "UINT16") \
    X(uint32,   DTYPE_UINT32,   uint32_t, DTYPE_UINT32,  0,         UINT32_MAX, 0,  'u', "UINT32") \
    X(uint64,   DTYPE_UINT64,   uint64_t, DTYPE_UINT64,  0,         UINT64_MAX, 0,  'u', "UINT64")
#define EACH_HALF(X) \
    X(float16,  DTYPE_FLOAT16,  uint16_t, DTYPE_FLOAT32, 0,         0,          10, 'f', "FP16")   \
    X(bfloat16, DTYPE_BFLOAT16, uint16_t, DTYPE_FLOAT32, 0,         0,          7,  0,   "BF16")
#define EACH_C_FLOAT(X) \
    X(float32,  DTYPE_FLOAT32,  float,    DTYPE_FLOAT32, 0,         0,          23, 'f', "FP32")   \
    X(float64,  DTYPE_FLOAT64,  double,   DTYPE_FLOAT64, 0,         0,          52, 'f', "FP64")
#define EACH_STRING(X) \
    X(string,   DTYPE_STRING,   Text,     DTYPE_STRING,  0,         0,          0,  'U', "BYTES")
// clang-format on

#define EACH_INTEGER(X) EACH_SIGNED(X) EACH_UNSIGNED(X)
#define EACH_FLOAT(X) EACH_HALF(X) EACH_C_FLOAT(X)
#define EACH_DTYPE(X) EACH_BOOLEAN(X) EACH_INTEGER(X) EACH_FLOAT(X) EACH_STRING(X)

/* A bool is a byte, 0 or 1, and a string is in UTF-8. */
#define DTYPE_CONSTANT(name, constant, ...) constant,
typedef enum DType {
    DTYPE_UNKNOWN, /* not given, or not yet inferred */
    EACH_DTYPE(DTYPE_CONSTANT) DTYPE_COUNT
} DType;

typedef unsigned DTypeSet;

#define DTYPE_BIT(dtype) (1U << (dtype))
#define DTYPE_RANGE(first, last) (2 * DTYPE_BIT(last) - DTYPE_BIT(first))
#define OR_DTYPE_BIT(name, constant, ...) | DTYPE_BIT(constant)

enum {
    DTYPES_BOOL = 0 EACH_BOOLEAN(OR_DTYPE_BIT),
    DTYPES_STRING = 0 EACH_STRING(OR_DTYPE_BIT),
    DTYPES_SIGNED = 0 EACH_SIGNED(OR_DTYPE_BIT),
    DTYPES_UNSIGNED = 0 EACH_UNSIGNED(OR_DTYPE_BIT),
    DTYPES_INTEGER = 0 EACH_INTEGER(OR_DTYPE_BIT),
    DTYPES_HALF = 0 EACH_HALF(OR_DTYPE_BIT),
    DTYPES_FLOAT = 0 EACH_FLOAT(OR_DTYPE_BIT),
    DTYPES_NUMBER = DTYPES_INTEGER | DTYPES_FLOAT,
    DTYPES_ALL = 0 EACH_DTYPE(OR_DTYPE_BIT),
};

/* Room for one element of any dtype, which starts at its first byte. */
typedef union Element {
    uint64_t words[2];
    double real;
    Text text;
} Element;

/* A row of the table, at run time. */
typedef struct DTypeTraits {
    const char *name;
    size_t size;
    DType computed;
    int64_t lowest;
    uint64_t highest;
    int fraction_bits;
    char npy_kind;
    const char *kserve_name;
} DTypeTraits;

extern const DTypeTraits dtype_traits[DTYPE_COUNT];

static inline const char *dtype_name(DType dtype) {
    return dtype_traits[dtype].name;
}

static inline size_t dtype_size(DType dtype) {
    return dtype_traits[dtype].size;
}

/* The dtype that arithmetic on this one is done in: float32 for a half, and else itself. */
static inline DType dtype_computed(DType dtype) {
    return dtype_traits[dtype].computed;
}

static inline bool dtype_in(DType dtype, DTypeSet set) {
    return (DTYPE_BIT(dtype) & set) != 0;
}

/* A set in words: "bool, an integer or a float". */
Label dtype_set_label(DTypeSet set);
