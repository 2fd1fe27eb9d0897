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
#define SIGNED_KERNEL(type, dtype, ...) [dtype] = multiply_u##type,
#define OWN_KERNEL(type, dtype, ...) [dtype] = multiply_##type,

const ProductKernels THIS_ISA(product_kernels) = {
    {EACH_SIGNED(SIGNED_KERNEL) EACH_UNSIGNED(OWN_KERNEL) EACH_C_FLOAT(OWN_KERNEL)}};
