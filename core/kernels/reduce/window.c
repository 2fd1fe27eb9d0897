#include "core/kernels/reduce/window.h"

#include "core/kernels/common/compensated.h"

#define RESCUE_SCALE 0x1p-64

/* A tally for each row, laid out so that the divisions vectorise. The odd length keeps the arrays
 * out of one another's cache sets. */
typedef struct Tallies {
    double sums[STRETCH_ROWS + 24], errors[STRETCH_ROWS + 24], counts[STRETCH_ROWS + 24];
} Tallies;

static inline void note_tally(Tallies *tallies, size_t row, Tally tally, bool has_error) {
    tallies->sums[row] = tally.sum;
    tallies->counts[row] = tally.count;
    if (has_error)
        tallies->errors[row] = tally.error;
}

#define TEMPLATE "core/kernels/reduce/window_template.h"
#include "core/kernels/common/each_number.h"

#define ROW(type, dtype) [dtype] = {tally_##type, slide_##type},

const WindowKernels THIS_ISA(window_kernels) = {{EACH_FLOAT(ROW)}};
