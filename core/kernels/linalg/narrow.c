#include "core/kernels/linalg/narrow.h"

#include "core/kernels/common/typed.h"

/* A lane holds one column's sum, so the size of a vector changes no result. */
#ifdef __AVX__
enum { VECTOR_BYTES = 32 };
#else
enum { VECTOR_BYTES = 16 };
#endif

enum { ROWS_AT_ONCE = 4 };

#define TYPE float32
#include "core/kernels/linalg/narrow_template.h"
#define TYPE float64
#include "core/kernels/linalg/narrow_template.h"

const NarrowKernels THIS_ISA(narrow_kernels) = {
    {[DTYPE_FLOAT32] = multiply_float32, [DTYPE_FLOAT64] = multiply_float64}};
