/* A block is transposed, so that each step is the same for all its periods. */
#include "core/kernels/reduce/rolling_lanes.h"

/* Unrolled, these loops would not be vectorised. */
#define FOR_EACH_LANE(lane)                                                                        \
    _Pragma("GCC unroll 1") for (size_t lane = 0; lane < WINDOW_LANES; lane++)

static ALWAYS_INLINE Partial partial_at(const LanePartials *all, size_t lane) {
    return (Partial){all->count[lane], all->value[lane], all->residue[lane], all->origin[lane]};
}

static ALWAYS_INLINE void set_partial(RollingStatistic statistic, LanePartials *all, size_t lane,
                                      Partial part) {
    all->count[lane] = part.count;
    all->value[lane] = part.value;
    all->residue[lane] = part.residue;
    if (statistic >= ROLLING_VARIANCE)
        all->origin[lane] = part.origin;
}

static ALWAYS_INLINE void slide_block(RollingStatistic statistic, RollingRule rule, size_t length,
                                      LaneRow *restrict rows) {
    LanePartials tails = {0}, heads = {0};
    for (size_t i = length; i-- > 0;) {
        FOR_EACH_LANE(lane) {
            Partial tail = partial_add(statistic, partial_at(&tails, lane), rows[i].elements[lane]);
            set_partial(statistic, &tails, lane, tail);
            set_partial(statistic, &rows[i].tails, lane, tail);
        }
    }
    for (size_t i = 0; i < length; i++) {
        FOR_EACH_LANE(lane) {
            Partial head = partial_at(&heads, lane);
            Partial whole = partial_join(statistic, partial_at(&rows[i].tails, lane), head);
            rows[i].results[lane] = partial_result(statistic, rule, whole);
            set_partial(statistic, &heads, lane,
                        partial_add(statistic, head, rows[i].elements[lane + 1]));
        }
    }
}

static void slide(RollingRule rule, size_t length, size_t blocks, const double *input,
                  double *output, LaneRow *rows) {
    for (size_t at = 0; at < blocks * WINDOW_LANES * length; at += WINDOW_LANES * length) {
        for (size_t lane = 0; lane <= WINDOW_LANES; lane++)
            for (size_t i = 0; i < length; i++)
                rows[i].elements[lane] = input[at + lane * length + i];
        WITH_STATISTIC(rule.statistic, slide_block, rule, length, rows);
        for (size_t lane = 0; lane < WINDOW_LANES; lane++)
            for (size_t i = 0; i < length; i++)
                output[at + lane * length + i] = rows[i].results[lane];
    }
}

const RollingKernels THIS_ISA(rolling_kernels) = {slide};
