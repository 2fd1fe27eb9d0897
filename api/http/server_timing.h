/* The Server-Timing header. */
#pragma once

#include "api/http/message.h"

typedef struct Timing {
    const char *phase;
    double seconds;
} Timing;

/* Adds phases to those that the header has. */
bool server_timing_add(Task *task, Response *response, const Timing *timings, size_t count);
