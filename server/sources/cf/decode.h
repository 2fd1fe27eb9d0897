/* Decoding an array by the CF conventions, as xarray does by default.
 *
 * Where xarray would give cftime's objects or fail, the array keeps its numbers and its `units`. */
#pragma once

#include "server/sources/dataset.h"

/* Replaces the tensor of an array that was found, and drops the attributes that this uses up. It is
 * for a compute thread, and reads the first and the last element if they are times. */
bool cf_decode(Dataset *dataset, Task *task, DatasetArray *array);

/* Does so for all that a dataset has listed, which stay only described. */
bool cf_describe_all(Dataset *dataset, Task *task, DatasetArray *arrays, size_t count);
