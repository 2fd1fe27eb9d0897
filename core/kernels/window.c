#include "core/kernels/window.h"

#include "core/kernels/compensated.h"

#define RESCUE_SCALE 0x1p-64

#define TEMPLATE "core/kernels/window_template.h"
#include "core/kernels/each_number.h"

#define ROW(type, dtype) [dtype] = {tally_##type, slide_##type},

const WindowKernels THIS_ISA(window_kernels) = {{EACH_FLOAT(ROW)}};
