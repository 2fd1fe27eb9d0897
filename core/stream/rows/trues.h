/* The row-major positions of a mask's true elements, as a tensor that may be lazy. */
#pragma once

#include "core/stream/stream.h"

/* `positions` is a flat int64 tensor that lasts as long as the run. */
typedef bool TruesFound(Call *call, const Tensor *positions);

/* Calls `found` once a pass has counted them, which may be at once: calls that have the same lazy
 * mask share one count, and the blocks of its positions. */
bool stream_trues(Call *call, const Tensor *mask, TruesFound *found);

/* The stretch that holds the item of a rank, given how many come before each stretch and
 * before the end. */
size_t find_stretch(const Tensor *counts_before, int64_t rank);
