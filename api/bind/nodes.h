/* Binding a graph of named nodes, with its feeds and fetches. */
#pragma once

#include "api/bind/binder.h"
#include "api/names.h"
#include "api/program/program.h"

/* The keys of a definition are the first three, and those of a request to run one the last two. */
enum { GRAPH_NODES, GRAPH_CODE, GRAPH_FETCH, GRAPH_FEED, GRAPH_KEY_COUNT };

/* nodes.c: puts the members of a definition at those positions. `values` start absent. */
bool match_definition(Task *task, const Member *members, size_t count, JsonValue *values);

/* nodes.c: binds every node and resolves every reference. A cycle anywhere is bad_graph. The binder
 * then goes on in an extension of that definition, for the feeds. */
bool bind_nodes(Binder *binder, JsonValue nodes);

/* nodes.c: those that `fetch` names or, if it is absent, those that no other node uses. */
bool bind_fetches(Binder *binder, JsonValue fetch);

/* nodes.c: fetches every named node, and leaves room for as many edges again. */
bool fetch_all(Binder *binder);

/* A stored graph's text, or a program's, bound. It never changes, and refers to no task. */
typedef struct BoundGraph {
    const Definition *definition;
    const Location *nodes;
    Fetches usual_fetches;

    const Program *program; /* or NULL. The definition is then its signature (code.h). */
    Wanted usual_outputs;
} BoundGraph;

/* nodes.c: in the task's arena, with a copy of the text. NULL on failure. */
BoundGraph *bind_stored_graph(Task *task, Text text);

/* nodes.c: as binder_start, for feeds to a stored graph, whose usual fetches the graph gets. */
bool binder_start_on(Binder *binder, Task *task, Graph *graph, const BoundGraph *stored);

/* nodes.c: the end of a message about an unknown name. It goes on with `suggestion` among the
 * nodes, or those of one `op` unless that is NULL, and lists them. */
Label offer_nodes(const Definition *definition, Suggestion suggestion, const Op *op);

/* nodes.c: fails with bad_graph. */
bool fail_unknown_node(const Binder *binder, Text name, const Location *location);

/* feeds.c: "/feed". */
extern const Location feed_location;

/* feeds.c: its dtype, and as much of its shape as it declares. */
Tensor placeholder_described(const Node *placeholder);

/* feeds.c: whether a parameter that feeds it is a string, whatever it looks like. */
bool placeholder_takes_text(const Node *placeholder, Text value);

/* feeds.c: one that has yet to be fed, or NULL on failure. */
const Node *find_placeholder(const Binder *binder, const char *name, const Location *location);

/* feeds.c: the one that takes a body which is a tensor: the only one that needs a value or, if all
 * have one, the only one that is not fed. NULL on failure. */
const Node *find_only_placeholder(Binder *binder);

/* feeds.c: each feeds placeholders. `feed` may be absent. */
bool feed_json(Binder *binder, const Node *placeholder, JsonValue json);
bool feed_object(Binder *binder, JsonValue feed);
bool feed_parameter(Binder *binder, const Field *parameter);
bool feed_only_placeholder(Binder *binder, const Node *value);

/* feeds.c: for a graph that will not run, feeds each placeholder a description. In one that is
 * checked, the default that this displaces is fetched through a twin of the placeholder. */
bool feed_descriptions(Binder *binder);
