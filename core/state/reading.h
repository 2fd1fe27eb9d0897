/* The source behind {"variable": name, "slice": ...}: the value from before the request. */
#pragma once

#include "core/drivers/move/slicing.h"
#include "core/graph/graph.h"
#include "core/state/variable.h"

typedef struct Reading {
    Source source; /* first, so that a Source * is a Reading *; unknown until it is loaded */
    Variable *variable;
    Node *node;
    Text slice; /* its `bytes` are NULL if there is none */
    const Location *slice_location;

    Tensor rows;
    Slicing *slicing; /* what is left to do to them, if anything */
    struct Reading *next;
} Reading;

/* Fetches the rows that it needs, and describes the source and its node. */
bool reading_load(Session *session, Cache *cache, Reading *reading);
