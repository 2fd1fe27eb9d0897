/* Folds whose accumulators are summaries. They cut what they are given into tiles of doubles. */
#pragma once

#include "core/kernels/common/fold.h"
#include "core/kernels/reduce/summary.h"
#include "core/tensor/dtype.h"

#define DEVIATION_SCALE 0x1p600

/* The fold of a float dtype into summaries of any kind but SUMMARY_SQUARES. */
const Fold *summary_fold(SummaryKind kind, DType dtype);

/* The deviations of float64 elements that are first divided, or multiplied, by DEVIATION_SCALE. */
const Fold *shrunk_deviations_fold(bool skip_nan);
const Fold *enlarged_deviations_fold(bool skip_nan);

/* Euclidean norms of any float dtype, as float64, found without squaring anything out of range. */
const Reducer *norm_reducer(DType dtype);
