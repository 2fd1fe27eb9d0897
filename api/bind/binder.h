/* A binder is the JSON client of the builder: it turns the values of a document into the nodes of a
 * graph. It decodes no tensor. */
#pragma once

#include "api/codec/json/value.h"
#include "api/http/message.h"
#include "core/graph/builder.h"
#include "core/graph/graph.h"

typedef struct Binder {
    Task *task;
    Builder builder;
    Graph *graph;         /* whose definition is the one being built */
    const Document *body; /* if the request has one */
    bool is_for_sharing;  /* its literals will be read by other tasks */

    /* In a graph of named nodes. */
    const Location *nodes;
    bool takes_references;
    struct Reference *references, *last_reference;

    /* For feeds. A program's placeholders take any dtype unless they declare one, and tables too.
     */
    const struct Program *program;
    const struct FormatOptions *options;

    const struct BoundGraph *stored; /* that it extends, or NULL */
    bool is_scoped;                  /* to that one's own fetches, and plain feeds (scoped.h) */
    bool has_chosen_free_name; /* for a body, so errors may name a variable that the client did not
                                */
} Binder;

/* Starts a graph that extends `base`, or stands alone if that is NULL. */
bool binder_start(Binder *binder, Task *task, Graph *graph, const Definition *base);

/* Makes an edge the graph's one fetch. That of a state op asks for its record, and not its value.
 */
bool bind_only_fetch(Binder *binder, Edge edge);

/* forms.c: binds any tensor form. */
bool bind_tensor(Binder *binder, JsonValue json, Edge *edge);

/* calls.c: the arguments of one op, by name, from any of the places that a request has for them. */
typedef struct JsonArguments {
    const Location *location;
    Member *members;
    size_t member_count;
    Fields query;
    const Source *first_tensor; /* a body in another format */
    const Binding *tensors; /* NULL, or one for each argument: those with edges are bound already */
} JsonArguments;

/* An op's own arguments come first, then `dtype` and `output`, which every op takes. */
enum { MAX_SLOTS = MAX_ARGUMENTS + 2 };

/* calls.c: the slot that a key names, in any spelling. */
bool find_argument(Task *task, const Op *op, const char *key, const Location *location,
                   size_t *slot);

/* calls.c: the edge has ALL_OUTPUTS, unless the op has one or the arguments pick one. */
bool bind_call(Binder *binder, const Op *op, const JsonArguments *arguments, Edge *edge);

/* calls.c: sets the edge's output from a name or a position, which may be absent. */
bool bind_output(Binder *binder, JsonValue output, Edge *edge);

/* literals.c: `dtype` and `shape` are absent for a bare literal, and optional in the typed form. */
bool bind_literal(Binder *binder, JsonValue data, JsonValue dtype, JsonValue shape, Edge *edge);

/* literals.c: the same, for a dtype that has been read, or is DTYPE_UNKNOWN. */
bool bind_typed_literal(Binder *binder, JsonValue data, DType dtype, JsonValue shape, Edge *edge);

/* literals.c: a shape is only as good as the text it was counted from. If a literal that has not
 * been decoded is malformed or ragged, this makes that the task's error, in place of any other. */
bool binder_check_literals(Binder *binder);

/* literals.c: after that, fails if a literal that has not been decoded fits no dtype at all. */
bool binder_check_elements(Binder *binder);

/* literals.c: absent if no literal was bound there. */
JsonValue binder_literal_at(const Binder *binder, const Location *location);

/* explain.c: improves a failed task's error, and in a graph names the node or the feed at fault.
 * The binder may be all zeros. */
void binder_explain_error(Binder *binder);

/* nodes.c: the edge gets its node later, and must stay where it is until then. */
bool bind_reference(Binder *binder, JsonValue name, JsonValue output, Edge *edge);

/* variables.c */
bool check_stored_name(Task *task, Text name,
                       const Location *location); /* a variable's or a graph's */
const VariableName *bind_variable_name(Binder *binder, Text name,
                                       const Location *location); /* NULL on failure */
bool bind_column_name(JsonValue column, const char **name);
bool bind_variable(Binder *binder, JsonValue name, JsonValue column, JsonValue slice, Edge *edge);

/* sparse.c */
bool bind_sparse(Binder *binder, JsonValue shape, JsonValue indices, JsonValue values,
                 JsonValue dtype, Edge *edge);

/* bytes.c: the form with `b64`. */
bool bind_bytes(Binder *binder, JsonValue b64, JsonValue dtype, JsonValue shape, Edge *edge);
