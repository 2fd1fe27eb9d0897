/* Running a request both in memory and block by block, and comparing the two. */
#pragma once

#include "core/graph/run.h"

typedef struct Streaming {
    const Op *op;
    const char *body; /* its arguments, which may be ops in turn */
    size_t block;     /* elements; it is raised if there would be very many */
    bool is_tiled;    /* at random, and not in row-major order */
    Pool *pool;

    /* Floats may differ by so many times the precision of their dtype and the largest result. If it
     * is infinite, they are not compared. */
    double tolerance;

    size_t elements_read, largest_read; /* of the literals, each of which becomes lazy */
    bool was_answered;
    char fault[900];
} Streaming;

/* False, with a `fault`, unless both ways give the same outputs, or memory refuses the request. */
bool streaming_agrees(Streaming *streaming);
