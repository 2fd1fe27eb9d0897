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

    /* Of one attempt. */
    ProgramInputs inputs;
    Object *trace;
    bool is_traced;
} ProgramRun;
