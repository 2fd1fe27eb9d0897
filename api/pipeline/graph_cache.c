#include "api/pipeline/graph_cache.h"

#include "api/bind/code.h"
#include "core/runtime/budget.h"

#include <assert.h>

enum { CONSTANTS_SHARE = 16 }; /* of the budget: the most that one plan keeps of decoded literals */

/* A key or a version is the bytes of all that it depends on. */
typedef struct Key {
    Task *task;
    Rope bytes;
} Key;

static void add_bytes(Key *key, const void *bytes, size_t length) {
    if (!key->task->failed && length > 0)
        rope_append(key->task, &key->bytes, bytes, length);
}

static void add_number(Key *key, uint64_t number) {
    add_bytes(key, &number, sizeof number);
}

static void add_description(Key *key, DType dtype, const Shape *shape, bool is_sparse) {
    add_number(key, 2 * (uint64_t)dtype + is_sparse);
    add_number(key, (uint64_t)shape->rank);
    add_bytes(key, shape->dims, shape->rank > 0 ? (size_t)shape->rank * sizeof *shape->dims : 0);
}

static void add_source(Key *key, const Source *source) {
    add_description(key, source->dtype, &source->shape, source->is_sparse);
    add_number(key,
               4 * (uint64_t)source->adapts_to + 2U * source->is_typed + (source->read != NULL));
}

static void add_edge(Key *key, const Edge *edge) {
    add_number(key, edge->node->index);
    add_number(key, edge->output);
}

static Key start_key(Task *task, char kind, const Record *record) {
    Key key = {task};
    add_bytes(&key, &kind, sizeof kind);
    add_bytes(&key, record->name, strlen(record->name) + 1);
    return key;
}

static Key start_version(Task *task, const Record *record) {
    Key version = {task};
    add_number(&version, (uint64_t)record->version);
    add_number(&version, record->token);
    return version;
}

static bool finish_key(Key *key, Text *text) {
    if (key->task->failed)
        return false;
    assert(key->bytes.pieces);
    *text = *key->bytes.pieces;
    return key->bytes.count == 1 || rope_join(key->task, &key->bytes, text);
}

static Object *get_object(const GraphCache *cache, Key *key, Key *version) {
    Text key_text, version_text;
    return finish_key(key, &key_text) && finish_key(version, &version_text)
               ? object_cache_get(cache->objects, key->task, key_text, version_text)
               : NULL;
}

const BoundGraph *graph_cache_bind(GraphCache *cache, Storage *storage, Task *task,
                                   const Record *record) {
    *cache = (GraphCache){storage->graphs, record};
    Key key = start_key(task, 'd', record), version = start_version(task, record);
    Object *object = cache->definition = get_object(cache, &key, &version);
    if (!object)
        return NULL;
    if (!object->is_shared) {
        object_swap_arena(object, task);
        object->value = bind_stored_graph(task, record->value);
        object_swap_arena(object, task);
    }
    const BoundGraph *stored = object->value;
    cache->stored_nodes = stored ? stored->definition->count : 0;
    return stored;
}

const BoundGraph *graph_cache_bind_code(GraphCache *cache, Storage *storage, Task *task, Text code,
                                        const Location *location) {
    *cache = (GraphCache){storage ? storage->graphs : NULL};
    Key key = {task}, version = {task};
    add_bytes(&key, location ? "c" : "b", 1);
    add_bytes(&key, code.bytes, code.length);
    add_number(&version, 0);
    Object *object = cache->definition = get_object(cache, &key, &version);
    if (object && !object->is_shared) {
        object_swap_arena(object, task);
        object->value = bind_code(task, code, location);
        object_swap_arena(object, task);
    }
    return object ? object->value : NULL;
}

static void add_text(Key *key, Text text) {
    add_number(key, text.length);
    add_bytes(key, text.bytes, text.length);
}

static void add_columns(Key *key, const Columns *table) {
    add_number(key, table->count);
    add_number(key, (uint64_t)columns_rows(table));
    for (const Column *column = table->items; column && column < table->items + table->count;
         column++) {
        add_text(key, text_of(column->name));
        add_text(key, text_of(column->timezone ? column->timezone : ""));
        add_number(key, column->tensor.dtype);
    }
}

static void add_feed(Key *key, const Fed *fed) {
    const Tensor *tensor = &fed->tensor;
    add_description(key, tensor->dtype, &tensor->shape, tensor->is_sparse);
    add_number(key, fed->is_literal);
    add_columns(key, &fed->table);
    if (feed_is_constant(tensor))
        add_text(key, tensor->dtype == DTYPE_STRING ? *(const Text *)tensor->data
                                                    : (Text){tensor->data, tensor_bytes(tensor)});
}

/* As for a plan, the feeds go into the key, and the variables into the version. */
Object *graph_cache_get_trace(GraphCache *cache, Task *task, const Program *program,
                              const ProgramInputs *inputs) {
    Key key = {task}, version = {task};
    add_bytes(&key, "t", 1);
    add_number(&key, program->id);
    add_number(&key, inputs->streams);
    for (size_t i = 0; i < program->feed_count; i++)
        add_feed(&key, &inputs->feeds[i]);
    add_number(&key, inputs->wanted.names != NULL);
    add_number(&key, inputs->wanted.among != NULL); /* which is the program's own fetch */
    for (size_t i = 0; inputs->wanted.names && i < inputs->wanted.count; i++)
        add_text(&key, text_of(inputs->wanted.names[i]));
    add_number(&version, 0);
    for (size_t i = 0; i < program->variable_count; i++) {
        if (!inputs->variables[i])
            continue;
        const Head *head = &inputs->variables[i]->head;
        add_description(&version, head->tensor.dtype, &head->tensor.shape, head->tensor.is_sparse);
        add_columns(&version, &head->columns);
    }
    return get_object(cache, &key, &version);
}

/* The nodes of feeds are the request's, and only their kinds can go into a key. An op among them
 * has literals whose values may shape the plan. */
static bool is_worth_caching(const GraphCache *cache, const Graph *graph) {
    if (!cache->definition)
        return false;
    for (size_t i = cache->stored_nodes; i < graph->definition->count; i++)
        if (definition_node(graph->definition, i)->op)
            return false;
    return true;
}

static Object *get_order(GraphCache *cache, Task *task, const Graph *graph) {
    const Definition *definition = graph->definition;
    Key key = start_key(task, 'o', cache->record), version = start_version(task, cache->record);
    add_number(&key, graph->purpose);
    add_number(&key, graph->fetches.count);
    for (size_t i = 0; i < graph->fetches.count; i++)
        add_edge(&key, &graph->fetches.edges[i]);
    add_number(&key, definition->count);
    add_number(&key, definition_variable_count(definition));
    for (size_t i = cache->stored_nodes; i < definition->count; i++) {
        const Node *node = definition_node(definition, i);
        add_number(&key, node->read ? node->variable->index : SIZE_MAX);
    }
    for (size_t i = 0; i < graph->feed_limit; i++) {
        if (graph->feeds[i]) {
            add_number(&key, i);
            add_edge(&key, graph->feeds[i]->edges);
        }
    }
    return finish_key(&key, &cache->order_key) ? get_object(cache, &key, &version) : NULL;
}

const Order *graph_cache_order(GraphCache *cache, Task *task, const Graph *graph) {
    if (is_worth_caching(cache, graph) && !(cache->order = get_order(cache, task, graph)))
        return NULL;
    Object *object = cache->order;
    if (object && object->is_shared)
        return object->value;
    object_swap_arena(object, task);
    Order *order = order_graph(task, graph);
    if (order && graph->purpose != PURPOSE_DESCRIBE && !order_find_effects(task, graph, order))
        order = NULL;
    object_swap_arena(object, task);
    if (object)
        object->value = order;
    return order;
}

/* A plan for other feeds' shapes is kept beside this one. One for the variables as they used to be
 * is of no further use, so those go into the version. */
static Object *get_plan(const GraphCache *cache, const Planner *planner) {
    const Definition *definition = planner->graph->definition;
    Key key = {planner->task}, version = start_version(planner->task, cache->record);
    add_bytes(&key, "p", 1);
    add_number(&key, planner->graph->streams);
    add_number(&key, cache->order_key.length);
    add_bytes(&key, cache->order_key.bytes, cache->order_key.length);
    for (size_t i = cache->stored_nodes; i < definition->count; i++)
        if (definition_node(definition, i)->source)
            add_source(&key, definition_node(definition, i)->source);
    for (const Node *node = definition->last_read; node; node = node->read->previous)
        if (planner->variables->readings[node->read->index])
            add_source(&version, &planner->variables->readings[node->read->index]->source);
    for (size_t i = 0, count = definition_variable_count(definition); i < count; i++) {
        const Variable *variable = planner->variables->by_index[i];
        const Tensor *stored = &variable->head.tensor;
        bool is_inspected = planner->order->variables && planner->order->variables[i].is_inspected;
        add_number(&version, is_inspected ? variable->item.before.token : 0);
        add_number(&version, stored->entries);
        if (variable->item.is_written || planner->graph->purpose == PURPOSE_DESCRIBE)
            add_description(&version, stored->dtype, &stored->shape, stored->is_sparse);
    }
    return get_object(cache, &key, &version);
}

bool graph_cache_find_plan(GraphCache *cache, const Planner *planner, const Plan **plan) {
    cache->plan = cache->order ? get_plan(cache, planner) : NULL;
    *plan = cache->plan ? cache->plan->value : NULL;
    return cache->plan || !cache->order;
}

bool graph_cache_advance_plan(GraphCache *cache, Planner *planner, size_t max_cost) {
    object_swap_arena(cache->plan, planner->task);
    bool done = planner_advance(planner, max_cost);
    object_swap_arena(cache->plan, planner->task);
    return done;
}

bool graph_cache_start_run(GraphCache *cache, Planner *planner, const Plan *plan, Run *run) {
    if (!cache->plan)
        return run_start(run, plan) && run_take_elements(run, planner->plan);
    if (!cache->plan->is_shared)
        planner_read_constants(planner, cache->stored_nodes, budget_limit() / CONSTANTS_SHARE);
    return run_start(run, plan);
}

static void release_plan(void *plan) {
    plan_release(plan);
}

void graph_cache_share(GraphCache *cache, const Planner *planner, Task *task) {
    if (cache->plan && !cache->plan->is_shared && planner_is_done(planner)) {
        cache->plan->value = planner->plan;
        cache->plan->release = release_plan;
        plan_disown(planner->plan, planner->graph->definition);
    }
    Object *objects[] = {cache->definition, cache->order, cache->plan};
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        if (cache->objects && objects[i] && objects[i]->value && !objects[i]->is_shared)
            object_cache_put(cache->objects, task, objects[i]);
}

void graph_cache_release_plan(GraphCache *cache, Planner *planner) {
    if (!cache->plan || !cache->plan->is_shared)
        plan_release(planner->plan);
    planner->plan = NULL;
    cache->plan = NULL;
}
