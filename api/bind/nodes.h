/* Binding a graph of named nodes, with its feeds and fetches. */
#pragma once

#include "api/bind/binder.h"
#include "api/names.h"

typedef struct NamedNode {
    const char *name;
    Edge edge;
    bool is_used, is_fed, is_fetched;
} NamedNode;

typedef struct Definition {
    Binder *binder;
    NamedNode *nodes; /* in the client's order */
    size_t count;
    Table by_name;
    const Location *feed; /* "/feed" */
} Definition;

/* Fetched nodes, and what the answer calls them. */
typedef struct Fetches {
    Edge *edges;
    const char **names;
    size_t count;
} Fetches;

/* definition.c: binds every node and resolves every reference. A cycle anywhere is bad_graph. */
bool definition_bind(Definition *definition, Binder *binder, JsonValue nodes);

/* definition.c: those that `fetch` names or, if it is absent, those that no other node uses. */
bool definition_fetches(Definition *definition, JsonValue fetch, Fetches *fetches);

/* definition.c: every node, with room for as many edges again. */
bool definition_all(const Definition *definition, Fetches *fetches);

/* definition.c: the end of a message about an unknown name. It goes on with `suggestion` among the
 * nodes, or those of one `op` unless that is NULL, and lists them. */
Label offer_nodes(const Definition *definition, Suggestion suggestion, const Op *op);

/* definition.c: fails with bad_graph. */
bool fail_unknown_node(const Definition *definition, Text name, const Location *location);

/* feeds.c: its dtype, and as much of its shape as it declares. */
Tensor placeholder_described(const Node *placeholder);

/* feeds.c: whether a parameter that feeds it is a string, whatever it looks like. */
bool placeholder_takes_text(const NamedNode *placeholder, Text value);

/* feeds.c: one that has yet to be fed, or NULL on failure. The next two feed it. */
NamedNode *find_placeholder(const Definition *definition, const char *name,
                            const Location *location);
bool feed_edge(Task *task, NamedNode *placeholder, const Edge *value);
bool feed_json(Definition *definition, NamedNode *placeholder, JsonValue json);

/* feeds.c: the one that takes a body which is a tensor: the only one that needs a value or, if all
 * have one, the only one that is not fed. NULL on failure. */
NamedNode *find_only_placeholder(const Definition *definition);

/* feeds.c: each feeds placeholders. `feed` may be absent. */
bool feed_object(Definition *definition, JsonValue feed);
bool feed_parameter(Definition *definition, const Field *parameter);
bool feed_only_placeholder(Definition *definition, const Edge *value);

/* feeds.c: for a graph that is only checked, feeds each placeholder a description. Its default,
 * which that displaces, is checked by a further edge in `all`, unless that is NULL. */
bool feed_descriptions(Definition *definition, Fetches *all);
