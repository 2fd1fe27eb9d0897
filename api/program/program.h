/* A program is Python text that stands for a graph (docs/programs.md).
 *
 *     text -> parse -> program -> trace, for these inputs -> graph, with its order and its plan
 *
 * python/ executes the text, with scalars and containers as real values. Its arrays are numpy/'s,
 * whose functions only record the catalogue's ops in a trace, which trace/ turns into the graph. */
#pragma once

#include "api/program/trace/graph.h"

/* A name that a request may feed. */
typedef struct FeedName {
    const char *name;
    const Location *location;
    DType scalar; /* what its annotation makes it, or DTYPE_UNKNOWN for an array */
    bool has_default;
    bool is_builtin; /* such as `max`, which a feed may hide */
} FeedName;

/* A variable that a program may use. Which ones it does use is known only once it is traced. */
typedef struct VariableMention {
    const char *name;
    const Location *location;
    const FeedName *feed; /* that takes its place if it is fed, or NULL */
    bool is_read, is_written;
    bool needs_value; /* a write may build on the stored elements */
} VariableMention;

/* It never changes, and refers to no task. */
typedef struct Program {
    uint64_t id; /* of this very object, whose locations its traces point to */
    const struct Script *script;
    FeedName *feeds;
    VariableMention *variables;
    size_t feed_count, variable_count;
    Table feeds_by_name, variables_by_name;
} Program;

/* In the task's arena. NULL on failure. */
const Program *program_parse(Task *task, Text text, const Location *location);

/* The names of the outputs that are wanted. With no `names`, all are. */
typedef struct Wanted {
    const char **names;
    size_t count;
    const Location *location;
} Wanted;

/* What one request gives a program. The arrays go by the program's feeds and variables. */
typedef struct ProgramInputs {
    Tensor *feeds; /* with no dtype where it is not fed */
    bool *is_literal;
    Variable **variables; /* loaded, or NULL where a feed takes its place */
    Wanted wanted;
} ProgramInputs;

/* A trace holds these as constants, so it serves only the same values. */
static inline bool feed_is_constant(const Tensor *feed) {
    return feed->shape.rank == 0 && !feed->is_sparse;
}

/* The tensor for an inlet. */
const Tensor *program_input(const Program *program, const ProgramInputs *inputs, size_t position);

/* tracer.c: the graph is in the task's arena, and its fetches have the outputs' names. */
bool program_trace(Task *task, const Program *program, const ProgramInputs *inputs,
                   TracedGraph *traced);

/* tracer.c: whether a program knows the name without importing it. */
bool is_predefined(const char *name);
