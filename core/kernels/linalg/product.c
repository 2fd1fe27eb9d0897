#include "core/kernels/linalg/product.h"

#include "core/kernels/common/typed.h"

enum { LANES = 16 }; /* sums kept side by side, the same number on every instruction set */

#define TYPE uint8
#include "core/kernels/linalg/product_template.h"
#define TYPE uint16
#include "core/kernels/linalg/product_template.h"
#define TYPE uint32
#include "core/kernels/linalg/product_template.h"
#define TYPE uint64
#include "core/kernels/linalg/product_template.h"
#define TYPE float32
#include "core/kernels/linalg/product_template.h"
#define TYPE float64
#include "core/kernels/linalg/product_template.h"

/* Signed integers wrap to the same bits as unsigned ones. */
const ProductKernels THIS_ISA(product_kernels) = {{
    [DTYPE_INT8] = multiply_uint8,
    [DTYPE_INT16] = multiply_uint16,
    [DTYPE_INT32] = multiply_uint32,
    [DTYPE_INT64] = multiply_uint64,
    [DTYPE_UINT8] = multiply_uint8,
    [DTYPE_UINT16] = multiply_uint16,
    [DTYPE_UINT32] = multiply_uint32,
    [DTYPE_UINT64] = multiply_uint64,
    [DTYPE_FLOAT32] = multiply_float32,
    [DTYPE_FLOAT64] = multiply_float64,
}};
