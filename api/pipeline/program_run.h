/* One request's run of a program. It starts as all zeros. */
#pragma once

#include "api/program/program.h"
#include "core/runtime/object_cache.h"

typedef struct ProgramRun {
    const Program *program; /* NULL if the request has none */
    Wanted wanted;

    /* The program's signature, which fetches what is fed. */
    Graph feeds;
    const Order *feed_order;
    GraphVariables feed_variables;
    Variable **variables;
    Reading **readings; /* of each of those that is read */
    Variable **hidden;  /* under a scope, for each feed: the variable that it replaces, or NULL */

    /* Of one attempt. */
    ProgramInputs inputs;
    bool has_unreadable_feed; /* so the error is about that */
    Object *trace;
    const TracedProgram *traced; /* once it is */
} ProgramRun;
