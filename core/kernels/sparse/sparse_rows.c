#include "core/kernels/sparse/sparse_rows.h"

#include "core/kernels/common/compensated.h"

#define TEMPLATE "core/kernels/sparse/sparse_rows_template.h"
#include "core/base/nan.h"
#include "core/kernels/common/each_number.h"

/* Products that wrap have the same bits with a sign as without. */
#define SIGNED_KERNEL(type, dtype, ...) [dtype] = multiply_row_u##type,
#define OWN_KERNEL(type, dtype, ...) [dtype] = multiply_row_##type,

const SparseRowKernels THIS_ISA(sparse_row_kernels) = {
    {EACH_SIGNED(SIGNED_KERNEL) EACH_UNSIGNED(OWN_KERNEL) EACH_FLOAT(OWN_KERNEL)}};
