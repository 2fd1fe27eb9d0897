/* Pairing the rows of two tables whose keys are equal. Missing keys are equal too. */
#pragma once

#include "core/tensor/tensor.h"

typedef enum JoinKind { JOIN_INNER, JOIN_LEFT, JOIN_RIGHT, JOIN_OUTER } JoinKind;

/* Makes two flat int64 tensors: each pair's row in the flat `keys[0]`, on the left, and its row in
 * `keys[1]`, with -1 for none. Pairs follow the left rows, or in a right join the right ones, and
 * then their partners. If `is_sorted` the keys come before either.
 *
 * The pairs are counted before they are made. The caller releases `rows`, after a failure too. */
bool join_rows(Task *task, const Tensor *const keys[2], JoinKind kind, bool is_sorted,
               Tensor rows[2]);
