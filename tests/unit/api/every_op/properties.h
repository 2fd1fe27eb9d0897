/* What must hold of any request to any op. */
#pragma once

#include "core/op/op.h"

/* What one op's trials have shown. */
typedef struct Findings {
    size_t successes;
    char request[3000]; /* the start of the one being tried */
    char fault[1000];   /* empty if there is none */
} Findings;

/* False if it found a fault. */
bool try_request(const Op *op, const char *body, Pool *pool, Findings *findings);
