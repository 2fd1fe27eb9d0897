/* One dtype's reducers, for reduce.c. VARIANT(name) tells those that skip NaNs from the rest. */

#define SKIP_NAN 0
#define VARIANT(name) TYPED(name)
#include "core/kernels/reduce/reduce_extremes.h"
#if IS_FLOAT
#include "core/kernels/reduce/reduce_float_products.h"
#include "core/kernels/reduce/reduce_float_sums.h"
#else
#include "core/kernels/reduce/reduce_integers.h"
#endif
#undef SKIP_NAN
#undef VARIANT

#if IS_FLOAT
#define SKIP_NAN 1
#define VARIANT(name) TYPED(PASTE(nan_, name))
#include "core/kernels/reduce/reduce_extremes.h"
#include "core/kernels/reduce/reduce_float_products.h"
#include "core/kernels/reduce/reduce_float_sums.h"
#undef SKIP_NAN
#undef VARIANT
#endif

#include "core/kernels/reduce/reduce_nonzero.h"
