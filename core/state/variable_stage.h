/* Staging a write to part of a variable. Each first gives `now` its elements, if they turn out to
 * be needed. The caller then sets the variable's `now` and its change. */
#pragma once

#include "core/state/variable.h"

/* Adds dense rows to those that are `appended`. */
bool variable_stage_rows(Task *task, Variable *variable, const Tensor *rows);

/* Gives the update, which is empty if no element changes. NULL on failure. */
const Update *variable_stage_update(Task *task, Variable *variable, const Tensor *indices,
                                    const Tensor *values);

/* Fills `joined`, which has its shape, with the last elements of `a` followed by `b`. */
bool join_ends(Task *task, Tensor *joined, const Tensor *a, const Tensor *b);
