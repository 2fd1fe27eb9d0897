#include "core/kernels/sparse/sparse_rows.h"

#include "core/kernels/common/compensated.h"

#define TEMPLATE "core/kernels/sparse/sparse_rows_template.h"
#include "core/kernels/common/each_number.h"

/* Products that wrap have the same bits with a sign as without. */
#define INTEGER_ROWS(bits)                                                                         \
    [DTYPE_INT##bits] = multiply_row_uint##bits, [DTYPE_UINT##bits] = multiply_row_uint##bits
#define FLOAT_ROW(type, dtype) [dtype] = multiply_row_##type,

const SparseRowKernels THIS_ISA(sparse_row_kernels) = {
    {INTEGER_ROWS(8), INTEGER_ROWS(16), INTEGER_ROWS(32), INTEGER_ROWS(64), EACH_FLOAT(FLOAT_ROW)}};
