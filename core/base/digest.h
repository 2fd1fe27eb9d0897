/* A quick 64-bit digest of bytes. It tells accidents apart, and is no defence against forgery. */
#pragma once

#include "core/base/text.h"

/* Digests `text` after whatever gave `digest`. Stores keep these, so the function cannot change. */
uint64_t digest_add(uint64_t digest, Text text);

/* Random bits from the system's generator. `size` is 256 at most. */
void random_fill(void *bytes, size_t size);
uint64_t random_token(void);
