/* One request's run of a program. It starts as all zeros. */
#pragma once

#include "api/program/program.h"
#include "core/runtime/object_cache.h"

enum {
    MAX_SELECTIVE_RELOADS = 3
}; /* the next loads all, as for a loop that peeks at each column */

/* Which columns of a stored table an attempt loads. */
typedef struct ColumnSet {
    uint64_t bits[MAX_COLUMNS / 64];
} ColumnSet;

typedef struct ProgramRun {
    const Program *program; /* NULL if the request has none */
    Wanted wanted;

    /* The program's signature, which fetches what is fed. */
    Graph feeds;
    const Order *feed_order;
    GraphVariables feed_variables;
    Variable **variables;
    ColumnSet *needed_columns; /* for each of those */
    size_t reloads;
    Variable **hidden; /* under a scope, for each feed: the variable that it replaces, or NULL */

    /* Of one attempt. */
    ProgramInputs inputs;
    Object *trace;
    const TracedProgram *traced; /* once it is */
    bool lacks_columns;
} ProgramRun;
