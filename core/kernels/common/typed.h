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

#include <assert.h>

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

/* The types and functions that those names expand to. `load` and `store` may be empty. */
#define DEFINE_TYPED(name, dtype, stored, value, load, store, lowest, highest)                     \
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

#define DEFINE_INTEGER(name, dtype, stored, computed, lowest, highest, ...)                        \
    DEFINE_TYPED(name, dtype, stored, stored, , , lowest, highest)
#define DEFINE_HALF(name, dtype, stored, ...)                                                      \
    DEFINE_TYPED(name, dtype, stored, float, name##_to_float, name##_from_float, -INFINITY,        \
                 INFINITY)                                                                         \
    static inline stored round_##name(double value) {                                              \
        return name##_from_double(value);                                                          \
    }
#define DEFINE_C_FLOAT(name, dtype, stored, ...)                                                   \
    DEFINE_TYPED(name, dtype, stored, stored, , , -INFINITY, INFINITY)                             \
    static inline stored round_##name(double value) {                                              \
        return (stored)value;                                                                      \
    }

EACH_INTEGER(DEFINE_INTEGER)
EACH_HALF(DEFINE_HALF)
EACH_C_FLOAT(DEFINE_C_FLOAT)

/* Macros, because #if must be able to test them, and the table cannot define a macro. */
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

#define CHECK_MACROS(name, dtype, stored, ...)                                                     \
    static_assert(BITS_OF_##name == 8 * sizeof(stored) &&                                          \
                      KIND_OF_##name == (DTYPE_BIT(dtype) & DTYPES_FLOAT    ? 'f'                  \
                                         : DTYPE_BIT(dtype) & DTYPES_SIGNED ? 'i'                  \
                                                                            : 'u'),                \
                  "the macros of " #name " agree with its row");
EACH_INTEGER(CHECK_MACROS)
EACH_FLOAT(CHECK_MACROS)
