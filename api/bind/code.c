#include "api/bind/code.h"

#include "api/bind/table_feeds.h"
#include "core/graph/placeholder.h"

const Location code_location = {.key = "code"};

/* Only the program knows a default, so a placeholder that has one is given this in its stead. */
static const Source unknown_default = {.shape.rank = UNKNOWN, .is_typed = true};

static bool add_placeholder(Builder *builder, const FeedName *feed) {
    static const Shape scalar = {0};
    Edge edge = {.location = feed->location};
    Node *node = builder_add_op(builder, &placeholder_op, feed->location);
    if (!(edge.node = node))
        return false;
    node->requested_dtype = feed->scalar;
    node->bindings[PLACEHOLDER_SHAPE].operand.shape = feed->scalar ? &scalar : NULL;
    NamedNode *named = builder_add_name(builder, feed->name, edge);
    if (!named)
        return false;
    named->is_unlisted = feed->is_builtin;
    return !feed->has_default ||
           builder_connect(builder, node, PLACEHOLDER_VALUE,
                           (Edge){builder_add_source(builder, &unknown_default, NULL)});
}

BoundGraph *bind_code(Task *task, Text code, const Location *location) {
    const Program *program = program_parse(task, code, location);
    BoundGraph *bound = program ? task_allocate(task, 1, sizeof *bound) : NULL;
    Builder builder;
    if (!bound || !builder_start(&builder, task, NULL) ||
        !builder_expect_names(&builder, program->feed_count))
        return NULL;
    for (size_t i = 0; i < program->feed_count; i++)
        if (!add_placeholder(&builder, &program->feeds[i]))
            return NULL;
    *bound = (BoundGraph){builder_finish(&builder), &code_location, .program = program};
    return bound->definition ? bound : NULL;
}

bool read_code(JsonValue code, JsonValue nodes, Text *text) {
    return value_is_present(nodes)
               ? task_fail(value_task(code), ERROR_BAD_GRAPH, code.location,
                           "the graph has both \"nodes\" and \"code\": expected one of them")
               : value_string(code, "code", text);
}

bool read_wanted(JsonValue fetch, Wanted *wanted) {
    if (!value_is_present(fetch))
        return true;
    Task *task = value_task(fetch);
    JsonValue *names = &fetch;
    size_t count = 1;
    if (value_is_array(fetch) && !value_elements(fetch, MAX_TRACED_OPS, "names", &names, &count))
        return false;
    *wanted = (Wanted){task_allocate(task, count, sizeof(char *)), 0, fetch.location};
    NameMap seen = {0};
    for (size_t i = 0; i < count && !task->failed; i++) {
        Text text;
        char *name = value_string(names[i], "fetch", &text)
                         ? task_copy_string(task, text.bytes, text.length)
                         : NULL;
        if (name && !name_map_find(&seen, name) && name_map_add(task, &seen, name, name))
            wanted->names[wanted->count++] = name;
    }
    return !task->failed;
}

/* An annotated one goes through its placeholder, which gives a literal that dtype. */
bool fetch_feeds(Binder *binder) {
    Graph *graph = binder->graph;
    const Definition *definition = graph->definition;
    Fetches *fetches = &graph->fetches;
    *fetches = (Fetches){task_allocate_raw(binder->task, definition->named_count * sizeof(Edge))};
    for (size_t i = 0; fetches->edges && i < definition->named_count; i++) {
        Edge placeholder = definition->named[i].edge;
        const Binding *feed = graph_feed_of(graph, placeholder.node);
        if (feed && feed->edges->output == ALL_OUTPUTS)
            return task_fail(binder->task, ERROR_MISSING_ARGUMENT, feed->edges->location,
                             "%s gives several tensors: pick one with \"output\"",
                             feed->edges->node->op->name);
        if (feed && !is_table_feed(feed->edges->node))
            fetches->edges[fetches->count++] =
                placeholder.node->requested_dtype ? placeholder : *feed->edges;
    }
    return fetches->edges != NULL;
}
