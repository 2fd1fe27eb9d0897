#include "core/kernels/reduce/scan.h"

#include "core/kernels/common/compensated.h"

#define TEMPLATE "core/kernels/reduce/scan_template.h"
#include "core/base/nan.h"
#include "core/kernels/common/each_number.h"

#define SCANNERS(wrapping, type)                                                                   \
    {                                                                                              \
        &sum_scanner_##wrapping, &product_scanner_##wrapping, &min_scanner_##type,                 \
            &max_scanner_##type                                                                    \
    }
#define SIGNED_SCANNERS(type, dtype, ...) [dtype] = SCANNERS(u##type, type),
#define OWN_SCANNERS(type, dtype, ...) [dtype] = SCANNERS(type, type),

const ScanKernels THIS_ISA(scan_kernels) = {
    {EACH_SIGNED(SIGNED_SCANNERS) EACH_UNSIGNED(OWN_SCANNERS) EACH_FLOAT(OWN_SCANNERS)}};
