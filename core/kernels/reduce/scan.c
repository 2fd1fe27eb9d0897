#include "core/kernels/reduce/scan.h"

#include "core/kernels/common/compensated.h"

#define TEMPLATE "core/kernels/reduce/scan_template.h"
#include "core/kernels/common/each_number.h"

#define SCANNERS(type)                                                                             \
    { &sum_scanner_##type, &product_scanner_##type }
#define SIGNED_SCANNERS(type, dtype, ...) [dtype] = SCANNERS(u##type),
#define OWN_SCANNERS(type, dtype, ...) [dtype] = SCANNERS(type),

const ScanKernels THIS_ISA(scan_kernels) = {
    {EACH_SIGNED(SIGNED_SCANNERS) EACH_UNSIGNED(OWN_SCANNERS) EACH_FLOAT(OWN_SCANNERS)}};
