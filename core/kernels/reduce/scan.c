#include "core/kernels/reduce/scan.h"

#include "core/kernels/common/compensated.h"

#define TEMPLATE "core/kernels/reduce/scan_template.h"
#include "core/kernels/common/each_number.h"

#define SCANNERS(type)                                                                             \
    { &sum_scanner_##type, &product_scanner_##type }
#define FLOAT_ROW(type, dtype) [dtype] = SCANNERS(type),
#define INTEGER_ROWS(bits)                                                                         \
    [DTYPE_INT##bits] = SCANNERS(uint##bits), [DTYPE_UINT##bits] = SCANNERS(uint##bits)

const ScanKernels THIS_ISA(scan_kernels) = {
    {INTEGER_ROWS(8), INTEGER_ROWS(16), INTEGER_ROWS(32), INTEGER_ROWS(64), EACH_FLOAT(FLOAT_ROW)}};
