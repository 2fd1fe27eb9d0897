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
#define EACH_COMPLEX(X) \
    X(complex64,  DTYPE_COMPLEX64,  Complex64,  DTYPE_COMPLEX64,  0, 0,         23, 'c', "UNKNOWN") \
    X(complex128, DTYPE_COMPLEX128, Complex128, DTYPE_COMPLEX128, 0, 0,         52, 'c', "UNKNOWN")

/* A time or a duration is an int64 that counts a unit: see core/tensor/time.h. */
#define TIME_ROW(X, name, constant, npy) \
    X(name,     constant,       int64_t,  constant,      INT64_MIN, INT64_MAX,  0,  npy, "INT64")
#define EACH_UNIT(X, name, prefix, npy) \
    TIME_ROW(X, name[Y],  prefix##_YEAR,   npy) \
    TIME_ROW(X, name[M],  prefix##_MONTH,  npy) \
    TIME_ROW(X, name[W],  prefix##_WEEK,   npy) \
    TIME_ROW(X, name[D],  prefix##_DAY,    npy) \
    TIME_ROW(X, name[h],  prefix##_HOUR,   npy) \
    TIME_ROW(X, name[m],  prefix##_MINUTE, npy) \
    TIME_ROW(X, name[s],  prefix##_SECOND, npy) \
    TIME_ROW(X, name[ms], prefix##_MILLI,  npy) \
    TIME_ROW(X, name[us], prefix##_MICRO,  npy) \
    TIME_ROW(X, name[ns], prefix##_NANO,   npy)
#define EACH_TIME(X) \
    EACH_UNIT(X, datetime64,  DTYPE_DATETIME,  'M') \
    EACH_UNIT(X, timedelta64, DTYPE_TIMEDELTA, 'm')
// clang-format on

#define EACH_INTEGER(X) EACH_SIGNED(X) EACH_UNSIGNED(X)
#define EACH_FLOAT(X) EACH_HALF(X) EACH_C_FLOAT(X)
#define EACH_DTYPE(X)                                                                              \
    EACH_BOOLEAN(X) EACH_INTEGER(X) EACH_FLOAT(X) EACH_STRING(X) EACH_COMPLEX(X) EACH_TIME(X)

/* A complex number is laid out as two floats, so their kernels can serve it. */
typedef struct Complex64 {
    float real, imag;
} Complex64;

typedef struct Complex128 {
    double real, imag;
} Complex128;

/* A bool is a byte, 0 or 1, and a string is in UTF-8. */
#define DTYPE_CONSTANT(name, constant, ...) constant,
typedef enum DType {
    DTYPE_UNKNOWN, /* not given, or not yet inferred */
    EACH_DTYPE(DTYPE_CONSTANT) DTYPE_COUNT
} DType;

typedef uint64_t DTypeSet;

#define DTYPE_BIT(dtype) ((DTypeSet)1 << (dtype))
#define DTYPE_RANGE(first, last) (2 * DTYPE_BIT(last) - DTYPE_BIT(first))

/* Macros, because C's enums stop at an int. */
#define DTYPES_BOOL DTYPE_BIT(DTYPE_BOOL)
#define DTYPES_STRING DTYPE_BIT(DTYPE_STRING)
#define DTYPES_SIGNED DTYPE_RANGE(DTYPE_INT8, DTYPE_INT64)
#define DTYPES_UNSIGNED DTYPE_RANGE(DTYPE_UINT8, DTYPE_UINT64)
#define DTYPES_INTEGER (DTYPES_SIGNED | DTYPES_UNSIGNED)
#define DTYPES_HALF DTYPE_RANGE(DTYPE_FLOAT16, DTYPE_BFLOAT16)
#define DTYPES_FLOAT DTYPE_RANGE(DTYPE_FLOAT16, DTYPE_FLOAT64)
#define DTYPES_NUMBER (DTYPES_INTEGER | DTYPES_FLOAT)
#define DTYPES_COMPLEX DTYPE_RANGE(DTYPE_COMPLEX64, DTYPE_COMPLEX128)
#define DTYPES_DATETIME DTYPE_RANGE(DTYPE_DATETIME_YEAR, DTYPE_DATETIME_NANO)
#define DTYPES_TIMEDELTA DTYPE_RANGE(DTYPE_TIMEDELTA_YEAR, DTYPE_TIMEDELTA_NANO)
#define DTYPES_TIME (DTYPES_DATETIME | DTYPES_TIMEDELTA)
#define DTYPES_ALL DTYPE_RANGE(DTYPE_BOOL, DTYPE_COUNT - 1)
#define DTYPES_ORDERED (DTYPES_ALL & ~DTYPES_COMPLEX)
#define DTYPES_BUT_TIME (DTYPES_ALL & ~DTYPES_TIME) /* which come first, and so fit an int */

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

/* The dtype whose kernels serve this one: int64 for a time or a duration, and else itself. */
static inline DType dtype_underlying(DType dtype) {
    return dtype_in(dtype, DTYPES_TIME) ? DTYPE_INT64 : dtype;
}

/* The dtype of a complex number's two parts, and else itself. */
static inline DType dtype_real(DType dtype) {
    return dtype == DTYPE_COMPLEX64    ? DTYPE_FLOAT32
           : dtype == DTYPE_COMPLEX128 ? DTYPE_FLOAT64
                                       : dtype;
}

/* The complex dtype that is computed as precisely as a float or a complex dtype is, and else
 * complex128. */
static inline DType dtype_complex(DType dtype) {
    return dtype_computed(dtype_real(dtype)) == DTYPE_FLOAT32 ? DTYPE_COMPLEX64 : DTYPE_COMPLEX128;
}

/* The first member of a set that has one. */
static inline DType dtype_set_first(DTypeSet set) {
    return (DType)__builtin_ctzll(set);
}

/* The dtype with exactly this name, or DTYPE_UNKNOWN. */
DType dtype_from_name(Text name);

/* A set in words: "bool, an integer or a float". */
Label dtype_set_label(DTypeSet set);
