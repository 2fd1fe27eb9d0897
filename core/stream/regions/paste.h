/* Putting a tensor together from blocks. */
#pragma once

#include "core/tensor/region.h"
#include "core/tensor/tensor.h"

/* Copies `block` into a region of `whole`, which is allocated and still being made. The bytes of
 * strings are copied too, so no block is kept alive. */
bool paste_block(Task *task, Tensor *whole, const Region *region, const Tensor *block);

/* Once each element of `whole` has been pasted. Until then its strings cannot be read. */
void paste_finish(Tensor *whole);
