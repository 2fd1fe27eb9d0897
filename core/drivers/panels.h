/* Folds whose accumulators are summaries. They cut what they are given into panels of doubles. */
#pragma once

#include "core/dtype.h"
#include "core/kernels/fold.h"
#include "core/kernels/summary.h"

#define PANEL_RESCALING 0x1p600

/* For any float dtype. Ask for SUMMARY_SQUARES, which is made plain where that will do. */
const Fold *summary_fold(SummaryKind kind, DType dtype);

/* The deviations of float64 elements that are first divided, or multiplied, by PANEL_RESCALING. */
const Fold *shrunk_deviations_fold(bool skip_nan);
const Fold *enlarged_deviations_fold(bool skip_nan);
