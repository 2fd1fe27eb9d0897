/* The source behind {"variable": name, "slice": ...}: the value from before the request. */
#pragma once

#include "core/drivers/move/slicing.h"
#include "core/state/variable.h"
#include "core/tensor/source.h"

typedef struct Reading {
    Source source; /* first, so that a Source * is a Reading *; unknown until it is loaded */
    Variable *variable;
    const Location *location;
    Text slice; /* its `bytes` are NULL if there is none */
    const Location *slice_location;
    bool needs_elements; /* and not just their dtype and shape */
    bool may_be_missing; /* then the source stays unknown */

    Tensor rows;
    Slicing *slicing; /* what is left to do to them, if anything */
    struct Reading *next;
} Reading;

/* Fetches the rows that it needs, and describes the source. */
bool reading_load(Session *session, Cache *cache, Reading *reading);
