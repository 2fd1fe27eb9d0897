/* Making a string of each element of a tensor. */
#pragma once

#include "core/tensor/tensor.h"

enum { MAX_PRINTED_LENGTH = 8192 };

/* Writes the text of the element at an offset, and returns the end. */
typedef char *Printer(char *out, void *state, size_t at);

/* Fills the allocated `output`. Each piece of the work has its own copy of the `state`, of at most
 * 256 bytes, which the printer may use as a cache. `cost` is roughly its nanoseconds. */
bool print_texts(Task *task, Printer *printer, const void *state, size_t state_size, size_t cost,
                 Tensor *output);

/* As NumPy's astype(str), for bools, real numbers and times. A half is written as a float32. */
bool elements_to_texts(Task *task, const Tensor *input, Tensor *output);
