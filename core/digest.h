/* A quick 64-bit digest of bytes. It tells accidents apart, and is no defence against forgery. */
#pragma once

#include "core/text.h"

/* Digests `text` after whatever gave `digest`. Stores keep these, so the function cannot change. */
uint64_t digest_add(uint64_t digest, Text text);

/* From the system's generator. */
uint64_t random_token(void);
