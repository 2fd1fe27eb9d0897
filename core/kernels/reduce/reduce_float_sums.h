/* sum and mean of floats, for reduce_template.h. */

#if BITS == 64
/* The rescue sums elements scaled by 2^-64, which no tensor has enough of to overflow. */
#define SUM(name) VARIANT(scaled_##name)
#define SCALE 0x1p-64
#define IS_RESCUE 1
#define RESCUE(name) NULL
#include "core/kernels/reduce/reduce_float_sum.h"
#define RESCUE(name) &VARIANT(scaled_##name)
#else
#define RESCUE(name) NULL
#endif

#define SUM(name) VARIANT(name)
#define SCALE 1
#define IS_RESCUE 0
#include "core/kernels/reduce/reduce_float_sum.h"
