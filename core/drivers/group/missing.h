/* What a table takes for no value: NaN, NaT and the empty string. */
#pragma once

#include "core/tensor/tensor.h"

bool element_is_missing(const Tensor *tensor, size_t offset);

/* The missing element of a dtype, or 0 for one that has none. */
Element missing_element(DType dtype);

/* The ids of `count` elements from `first` on, but -1 for each that is missing. It gives either a
 * part of `ids` itself or `scratch`, which has room for that many. */
const int64_t *ids_of_present(const Tensor *data, const Tensor *ids, size_t first, size_t count,
                              int64_t *scratch);
