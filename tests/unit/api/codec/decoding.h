/* The real array decoder, and the C library's reading of a number to judge it by. */
#pragma once

#include "api/codec/json/decode.h"

/* The text is copied to a heap block of its exact size, so that a sanitizer sees any overread. */
typedef struct Decoding {
    Task task;
    Lexer lexer;
    Span span;
    Tensor tensor;
} Decoding;

/* Scans, and gives the tensor its dtype and shape. Close it whatever happens. */
bool decoding_open(Decoding *decoding, Text text, DType dtype, Pool *pool);
void decoding_close(Decoding *decoding);

/* Stores the float nearest to a number. */
void read_by_libc(DType dtype, void *elements, size_t at, const char *number);

/* Checks that a list, with commas and no brackets, decodes as `expected` on every instruction set.
 */
void check_list_decodes(Text list, DType dtype, const void *expected);
