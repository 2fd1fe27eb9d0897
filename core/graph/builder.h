/* A builder makes a definition, in its task's arena. It is the only way to make one.
 *
 *     Node *mean = builder_add_op(&builder, op, location);
 *     builder_connect(&builder, mean, INPUT, (Edge){builder_add_source(&builder, data, NULL)});
 *     builder_use_default(&builder, mean, KEEP_DIMS);
 *
 * A node may be changed until builder_finish, so an edge can be made before the node that it comes
 * from. The builder borrows all that it is given. A function that gives a pointer gives NULL on
 * failure. */
#pragma once

#include "core/graph/definition.h"

typedef struct Builder {
    Task *task;
    Definition *definition;
    size_t node_capacity;
} Builder;

/* `base` is NULL, or the definition to extend. */
bool builder_start(Builder *builder, Task *task, const Definition *base);

Node *builder_add_source(Builder *builder, const Source *source, const Location *location);

/* The one entry for a name, which must be a valid one. */
const VariableName *builder_variable(Builder *builder, const char *name, const Location *location);

/* `part` needs no `index` or `previous`. */
Node *builder_add_read(Builder *builder, const VariableName *variable, VariableRead part,
                       const Location *location);

/* Then give it each argument: by the two functions below, or by setting its `bindings`. A state op
 * also needs its `variable`. */
Node *builder_add_op(Builder *builder, const Op *op, const Location *location);

/* Gives an argument one tensor. It is false if the edge has no node, so that calls can nest. */
bool builder_connect(Builder *builder, Node *node, size_t argument, Edge edge);

/* Gives an argument its default, if it has one. Fails with missing_argument if it is required. */
bool builder_use_default(Builder *builder, Node *node, size_t argument);

/* Makes room for names. Call it at most once. */
bool builder_expect_names(Builder *builder, size_t count);

/* Names the edge's node, which must be one of this builder's. The name must be new. */
NamedNode *builder_add_name(Builder *builder, const char *name, Edge edge);

/* Fails with bad_graph if the nodes have a cycle. */
const Definition *builder_finish(Builder *builder);
