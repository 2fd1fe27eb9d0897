/* Decoding a span straight into a tensor's memory. */
#pragma once

#include "api/codec/json/span.h"
#include "core/number/read.h"
#include "core/tensor/tensor.h"

/* Gives elements to `tensor`, which has a dtype, and a shape with as many elements as the span's.
 * An error points at the first row or element at fault, under `location`. */
bool span_decode(Span *span, const Location *location, Tensor *tensor, bool is_guess);

/* Fails with bad_shape, at the first odd row, if a well-formed span is ragged. */
bool span_check_shape(const Span *span, const Location *location);

/* The two ways to do it, for decode.c and its tests. Both fill an allocated tensor. */

/* In parallel, and for a non-empty array of numbers or booleans. Fails without saying why. */
bool decode_quickly(const Span *span, Tensor *tensor, bool is_guess);

/* One element at a time, for any span that is well-formed and regular. */
bool decode_carefully(const Span *span, const Location *location, Tensor *tensor, bool is_guess);

/* Stores one token as a number or a bool. */
Fit decode_token(void *element, DType dtype, Text token, bool is_guess);
