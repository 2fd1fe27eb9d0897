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
    enum { FEED_ANY, FEED_ARRAY, FEED_TABLE } form; /* that its annotation asks for */
    bool has_default;
    bool is_free;    /* it is no parameter, so unless it is fed it may be a variable */
    bool is_builtin; /* such as `max`, which a feed may hide */
} FeedName;

/* A variable that a program may use. Which ones it does use is known only once it is traced. */
typedef struct VariableMention {
    const char *name;
    const Location *location;
    const FeedName *feed; /* that takes its place if it is fed, or NULL */
    const char *literal;  /* the bytes of the string in variables["name"], or NULL */
    bool is_read, is_written;
    bool is_attribute; /* it stands only as in era.air, so it is no variable unless era is a source
                        */
    bool needs_value;  /* a write may build on all the stored elements */
} VariableMention;

/* It never changes, and refers to no task. */
typedef struct Program {
    uint64_t id; /* of this very object, whose locations its traces point to */
    const struct Script *script;
    FeedName *feeds;
    VariableMention *variables;
    size_t feed_count, variable_count;
    NameMap feeds_by_name, variables_by_name;
} Program;

/* In the task's arena. NULL on failure. */
const Program *program_parse(Task *task, Text text, const Location *location);

/* "owner.attribute", or "" if the attribute is empty. NULL on failure. */
const char *dotted_name(Task *task, const char *owner, Text attribute);

/* The names of the outputs that are wanted. With no `names`, all are. */
typedef struct Wanted {
    const char **names;
    size_t count;
    const Location *location;
    const struct Wanted *among; /* if not NULL, the program is taken to give only these */
} Wanted;

/* What follows "OUTPUT." in a wanted name, or NULL if it does not start so. */
static inline const char *wanted_column(const char *name, const char *output) {
    size_t length = strlen(output);
    return strncmp(name, output, length) == 0 && name[length] == '.' ? name + length + 1 : NULL;
}

/* What is fed to one name: a tensor, a table, or neither. */
typedef struct Fed {
    Tensor tensor; /* with no dtype if it is not one */
    Columns table; /* with no columns if it is not one */
    bool is_literal;
} Fed;

/* What one request gives a program. The arrays go by the program's feeds and variables, and an
 * InputId counts through both. */
typedef struct ProgramInputs {
    Fed *feeds;
    Variable **variables; /* with their records read, or NULL where a feed takes its place */
    Wanted wanted;
    InputSupply supply;
    bool streams; /* as Graph.streams */
} ProgramInputs;

/* A trace holds these as constants, so it serves only the same values. */
static inline bool feed_is_constant(const Tensor *feed) {
    return feed->dtype && feed->shape.rank == 0 && !feed->is_sparse;
}

/* An output is one of the graph's fetches, or for a table one after another of them. */
typedef struct ProgramOutput {
    const char *name;
    bool is_table;
    Columns columns; /* only their names and zones */
} ProgramOutput;

typedef struct TracedProgram {
    TracedGraph traced; /* a fetch is named "OUTPUT", or "OUTPUT.COLUMN" */
    ProgramOutput *outputs;
    size_t output_count;
} TracedProgram;

/* tracer.c: the result is in the task's arena. */
bool program_trace(Task *task, const Program *program, const ProgramInputs *inputs,
                   TracedProgram *result);

/* host.c: whether a program knows the name without importing it. */
bool is_predefined(const char *name);
