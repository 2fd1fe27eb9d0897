#include "core/kernels/elementwise/functions.h"

#include "core/kernels/common/exponential.h"
#include "core/kernels/elementwise/functions_widened.h"

#include <sleef.h>

/* SLEEF's "cinz" functions never fuse a multiply with an add, and so give the same bits on every
 * instruction set. A name ends in the vector's type, the error in tenths of an ulp, and the set. */
#if defined(__AVX512F__)
typedef __m512 Vector_float32;
typedef __m512d Vector_float64;
#define SLEEF_float32(name, error) Sleef_cinz_##name##f16_##error##avx512fnofma
#define SLEEF_float64(name, error) Sleef_cinz_##name##d8_##error##avx512fnofma
#elif defined(__AVX__)
typedef __m256 Vector_float32;
typedef __m256d Vector_float64;
#define SLEEF_float32(name, error) Sleef_cinz_##name##f8_##error##avx
#define SLEEF_float64(name, error) Sleef_cinz_##name##d4_##error##avx
#elif defined(__SSE2__)
typedef __m128 Vector_float32;
typedef __m128d Vector_float64;
#define SLEEF_float32(name, error) Sleef_cinz_##name##f4_##error##sse2
#define SLEEF_float64(name, error) Sleef_cinz_##name##d2_##error##sse2
#elif defined(__aarch64__)
typedef float32x4_t Vector_float32;
typedef float64x2_t Vector_float64;
#define SLEEF_float32(name, error) Sleef_cinz_##name##f4_##error##advsimdnofma
#define SLEEF_float64(name, error) Sleef_cinz_##name##d2_##error##advsimdnofma
#else
typedef float Vector_float32;
typedef double Vector_float64;
#define SLEEF_float32(name, error) Sleef_cinz_##name##f1_##error##purec
#define SLEEF_float64(name, error) Sleef_cinz_##name##d1_##error##purec
#endif

#define TEMPLATE "core/kernels/elementwise/functions_template.h"
#include "core/base/nan.h"
#include "core/kernels/common/each_number.h"

#define HALF_FUNCTIONS(type, dtype, ...) [dtype] = functions_float32,
#define OWN_FUNCTIONS(type, dtype, ...) [dtype] = functions_##type,

const FunctionKernels THIS_ISA(function_kernels) = {
    {EACH_HALF(HALF_FUNCTIONS) EACH_C_FLOAT(OWN_FUNCTIONS)}};
