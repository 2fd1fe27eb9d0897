/* What a template may assume about the dtype that each_number.h is instantiating it for:
 *
 *   DTYPE, IS_FLOAT, IS_SIGNED, BITS   constants; the last three also work in #if
 *   Stored                             the C type of an element in memory
 *   Value                              the C type to compute in: float for the halves
 *   LOAD(stored), STORE(value)         between those two
 *   ROUND(double)                      a float's Stored, rounded once
 *   LOWEST, HIGHEST                    the extreme Values: infinities for a float
 *   TYPED(name)                        name_int8, name_float32 and so on
 */
#pragma once

#include "core/base/half.h"
#include "core/tensor/dtype.h"

#define TYPED(name) PASTE(PASTE(name, _), TYPE)
#define Stored TYPED(Stored)
#define Value TYPED(Value)
#define LOAD TYPED(load)
#define STORE TYPED(store)
#define ROUND TYPED(round)
#define DTYPE TYPED(DTYPE_OF)
#define BITS TYPED(BITS_OF)
#define IS_FLOAT (TYPED(KIND_OF) == 'f')
#define IS_SIGNED (TYPED(KIND_OF) != 'u')
#define LOWEST TYPED(lowest)()
#define HIGHEST TYPED(highest)()

/* Calls X(name, DTYPE) for each member, to build tables of instances. */
#define EACH_INTEGER(X)                                                                            \
    X(int8, DTYPE_INT8)                                                                            \
    X(int16, DTYPE_INT16)                                                                          \
    X(int32, DTYPE_INT32)                                                                          \
    X(int64, DTYPE_INT64)                                                                          \
    X(uint8, DTYPE_UINT8)                                                                          \
    X(uint16, DTYPE_UINT16)                                                                        \
    X(uint32, DTYPE_UINT32)                                                                        \
    X(uint64, DTYPE_UINT64)
#define EACH_FLOAT(X)                                                                              \
    X(float16, DTYPE_FLOAT16)                                                                      \
    X(bfloat16, DTYPE_BFLOAT16)                                                                    \
    X(float32, DTYPE_FLOAT32)                                                                      \
    X(float64, DTYPE_FLOAT64)

/* The types and functions that those names expand to. `load` and `store` may be empty. */
#define DEFINE_ELEMENT(name, dtype, stored, value, load, store, lowest, highest)                   \
    typedef stored Stored_##name;                                                                  \
    typedef value Value_##name;                                                                    \
    enum { DTYPE_OF_##name = (dtype) };                                                            \
    static inline value load_##name(stored element) {                                              \
        return load(element);                                                                      \
    }                                                                                              \
    static inline stored store_##name(value element) {                                             \
        return store(element);                                                                     \
    }                                                                                              \
    static inline value lowest_##name(void) {                                                      \
        return lowest;                                                                             \
    }                                                                                              \
    static inline value highest_##name(void) {                                                     \
        return highest;                                                                            \
    }

DEFINE_ELEMENT(int8, DTYPE_INT8, int8_t, int8_t, , , INT8_MIN, INT8_MAX)
DEFINE_ELEMENT(int16, DTYPE_INT16, int16_t, int16_t, , , INT16_MIN, INT16_MAX)
DEFINE_ELEMENT(int32, DTYPE_INT32, int32_t, int32_t, , , INT32_MIN, INT32_MAX)
DEFINE_ELEMENT(int64, DTYPE_INT64, int64_t, int64_t, , , INT64_MIN, INT64_MAX)
DEFINE_ELEMENT(uint8, DTYPE_UINT8, uint8_t, uint8_t, , , 0, UINT8_MAX)
DEFINE_ELEMENT(uint16, DTYPE_UINT16, uint16_t, uint16_t, , , 0, UINT16_MAX)
DEFINE_ELEMENT(uint32, DTYPE_UINT32, uint32_t, uint32_t, , , 0, UINT32_MAX)
DEFINE_ELEMENT(uint64, DTYPE_UINT64, uint64_t, uint64_t, , , 0, UINT64_MAX)
DEFINE_ELEMENT(float16, DTYPE_FLOAT16, uint16_t, float, float16_to_float, float16_from_float,
               -INFINITY, INFINITY)
DEFINE_ELEMENT(bfloat16, DTYPE_BFLOAT16, uint16_t, float, bfloat16_to_float, bfloat16_from_float,
               -INFINITY, INFINITY)
DEFINE_ELEMENT(float32, DTYPE_FLOAT32, float, float, , , -INFINITY, INFINITY)
DEFINE_ELEMENT(float64, DTYPE_FLOAT64, double, double, , , -INFINITY, INFINITY)

#define round_float16 float16_from_double
#define round_bfloat16 bfloat16_from_double
#define round_float32 (float)
#define round_float64 (double)

/* Macros, because the preprocessor must be able to test them. */
#define KIND_OF_int8 'i'
#define KIND_OF_int16 'i'
#define KIND_OF_int32 'i'
#define KIND_OF_int64 'i'
#define KIND_OF_uint8 'u'
#define KIND_OF_uint16 'u'
#define KIND_OF_uint32 'u'
#define KIND_OF_uint64 'u'
#define KIND_OF_float16 'f'
#define KIND_OF_bfloat16 'f'
#define KIND_OF_float32 'f'
#define KIND_OF_float64 'f'
#define BITS_OF_int8 8
#define BITS_OF_int16 16
#define BITS_OF_int32 32
#define BITS_OF_int64 64
#define BITS_OF_uint8 8
#define BITS_OF_uint16 16
#define BITS_OF_uint32 32
#define BITS_OF_uint64 64
#define BITS_OF_float16 16
#define BITS_OF_bfloat16 16
#define BITS_OF_float32 32
#define BITS_OF_float64 64
