/* sum and mean of floats, for reduce_template.h. */

#if BITS == 64
/* The retry sums elements scaled by 2^-64, which no tensor has enough of to overflow. */
#define SUM(name) VARIANT(scaled_##name)
#define SCALE 0x1p-64
#define IS_RETRY 1
#define RETRY(name) NULL
#include "core/kernels/reduce/reduce_float_sum.h"
#define RETRY(name) &VARIANT(scaled_##name)
#else
#define RETRY(name) NULL
#endif

#define SUM(name) VARIANT(name)
#define SCALE 1
#define IS_RETRY 0
#include "core/kernels/reduce/reduce_float_sum.h"
