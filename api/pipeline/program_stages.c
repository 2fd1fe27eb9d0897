/* The stages that take a program from its signature to an ordinary graph, ordered and planned. */
#include "api/bind/code.h"
#include "api/bind/table_feeds.h"
#include "api/pipeline/stages.h"
#include "core/graph/once.h"
#include "core/graph/placeholder.h"

/* What is cached of a program, for one set of inputs. */
typedef struct PlannedTrace {
    TracedProgram program;
    const Order *order;
    Plan *plan;
} PlannedTrace;

Lane if_program(Exchange *exchange) {
    return lane_if(exchange->program.program && !exchange->is_answered, LANE_ANY);
}

/* NULL if it is not fed. */
static const Node *fed_node(const ProgramRun *run, const FeedName *feed) {
    const NamedNode *named = &run->feeds.definition->named[feed - run->program->feeds];
    const Binding *binding = graph_feed_of(&run->feeds, named->edge.node);
    return binding ? binding->edges->node : NULL;
}

static bool declare_variable(Exchange *exchange, size_t index) {
    ProgramRun *run = &exchange->program;
    const VariableMention *mention = &run->program->variables[index];
    Transaction *transaction = &exchange->transaction;
    bool describes = exchange->described_program;
    Variable *variable = run->variables[index] =
        transaction_variable(transaction, mention->name, mention->location);
    if (!variable)
        return false;
    if (mention->is_read || describes)
        transaction_will_read(transaction, &variable->item);
    if (mention->is_written && !describes) {
        transaction_will_write(transaction, &variable->item);
        variable->needs_value |= mention->needs_value;
    }
    return !mention->is_read || (run->readings[index] = transaction_add_reading(
                                     transaction, &(Reading){.variable = variable,
                                                             .location = mention->location,
                                                             .needs_elements = true,
                                                             .may_be_missing = true}));
}

/* Only their records are read, for check_feeds_hide_nothing. */
static bool declare_hidden_variables(Exchange *exchange) {
    ProgramRun *run = &exchange->program;
    if (!(run->hidden =
              task_allocate(&exchange->task, run->program->feed_count, sizeof(Variable *))))
        return false;
    for (size_t i = 0; i < run->program->feed_count; i++) {
        const FeedName *feed = &run->program->feeds[i];
        if (!feed->is_free || !fed_node(run, feed) || !is_stored_name(text_of(feed->name)))
            continue;
        if (!(run->hidden[i] = transaction_variable(&exchange->transaction, feed->name, NULL)))
            return false;
        transaction_will_read(&exchange->transaction, &run->hidden[i]->item);
    }
    return true;
}

static bool declare_feeds(Exchange *exchange) {
    ProgramRun *run = &exchange->program;
    if (!fetch_feeds(&exchange->binder))
        return false;
    run->feeds = exchange->graph;
    exchange->graph = (Graph){0};
    if (run->feeds.fetches.count == 0)
        return true;
    Order *order = order_graph(&exchange->task, &run->feeds);
    return (run->feed_order = order) && order_find_effects(&exchange->task, &run->feeds, order) &&
           variables_declare(&run->feed_variables, &exchange->transaction, &run->feeds, order);
}

bool declare_program(Exchange *exchange) {
    ProgramRun *run = &exchange->program;
    const Program *program = run->program;
    if (!declare_feeds(exchange) ||
        !(run->readings =
              task_allocate(&exchange->task, program->variable_count, sizeof(Reading *))) ||
        !(run->variables =
              task_allocate(&exchange->task, program->variable_count, sizeof(Variable *))))
        return false;
    for (size_t i = 0; i < program->variable_count; i++) {
        const VariableMention *mention = &program->variables[i];
        if (!(mention->feed && fed_node(run, mention->feed)) &&
            (!mention->is_attribute || is_mounted_name(exchange->service->mounts, mention->name)) &&
            !declare_variable(exchange, i))
            return false;
    }
    Handler *check = exchange->match.route->check;
    return (!exchange->scope || declare_hidden_variables(exchange)) && (!check || check(exchange));
}

/* Decoding a literal or a file takes time by its bytes. What an op or a variable takes is not known
 * until they are planned. */
Lane by_feeds(Exchange *exchange) {
    const ProgramRun *run = &exchange->program;
    if (!run->program || exchange->is_answered)
        return LANE_NONE;
    if (exchange->transaction.has_lazy_input)
        return LANE_COMPUTE;
    size_t cost = 0;
    for (size_t i = 0; i < run->program->feed_count; i++) {
        const Node *node = fed_node(run, &run->program->feeds[i]);
        cost = saturating_add(cost, node && is_table_feed(node) ? node->source->cost : 0);
    }
    for (size_t i = 0; run->feed_order && i < run->feed_order->count; i++) {
        const Node *node = definition_node(run->feeds.definition, run->feed_order->indices[i]);
        if (node->source && !node->source->is_sparse)
            cost = saturating_add(
                cost, saturating_add(node->source->cost, shape_count(&node->source->shape)));
        else if (node->op != &placeholder_op)
            return LANE_COMPUTE;
    }
    return lane_for_bytes(cost);
}

/* What a variable gives may be lazy, which a fetch would load. */
static bool read_fed_variable(Task *task, const ProgramRun *run, const Node *node, Fed *fed) {
    const Source *source = &run->feed_variables.readings[node->read->index]->source;
    fed->tensor = source_described(source);
    return source->read(source, task, &fed->tensor, false);
}

/* Those that are not variables are computed together, as one graph. */
static bool read_fed_tensors(Task *task, const ProgramRun *run, Fed *feeds) {
    const Fetches *all = &run->feeds.fetches;
    if (all->count == 0)
        return true;
    Graph graph = run->feeds;
    Fetches *computed = &graph.fetches;
    *computed = (Fetches){task_allocate_raw(task, all->count * sizeof(Edge))};
    Tensor *tensors = task_allocate_raw(task, all->count * sizeof *tensors);
    if (!computed->edges || !tensors)
        return false;
    for (size_t i = 0; i < all->count; i++)
        if (!all->edges[i].node->read)
            computed->edges[computed->count++] = all->edges[i];
    if (!graph_run_once(task, &graph, run->feed_order, &run->feed_variables, tensors))
        return false;
    for (size_t i = 0, next = 0; next < all->count; i++) {
        const Node *node = fed_node(run, &run->program->feeds[i]);
        if (!node || is_table_feed(node))
            continue;
        node = all->edges[next++].node;
        if (node->read)
            read_fed_variable(task, run, node, &feeds[i]);
        else
            feeds[i] = (Fed){*tensors++, .is_literal = node->source && !node->source->is_typed};
    }
    return !task->failed;
}

bool read_feeds(Exchange *exchange) {
    Task *task = &exchange->task;
    ProgramRun *run = &exchange->program;
    Fed *feeds = task_allocate(task, run->program->feed_count, sizeof *feeds);
    run->inputs =
        (ProgramInputs){feeds, run->variables, run->wanted, {find_program_input, exchange}};
    run->feeds.streams = run->inputs.streams = exchange->transaction.streams;
    bool done = feeds && read_fed_tensors(task, run, feeds);
    for (size_t i = 0; done && i < run->program->feed_count; i++) {
        const Node *node = fed_node(run, &run->program->feeds[i]);
        done = !node || !is_table_feed(node) || read_table_feed(task, node, &feeds[i].table);
    }
    run->has_unreadable_feed = !done;
    return done;
}

/* Its graph becomes the exchange's. */
static bool adopt_trace(Exchange *exchange, const PlannedTrace *planned) {
    Task *task = &exchange->task;
    const Definition *definition = planned->program.traced.graph.definition;
    exchange->program.traced = &planned->program;
    exchange->graph = planned->program.traced.graph;
    exchange->order = planned->order;
    exchange->variables = (GraphVariables){
        definition->last_variable
            ? task_allocate(task, definition_variable_count(definition), sizeof(Variable *))
            : NULL};
    for (const VariableName *name = definition->last_variable; name && !task->failed;
         name = name->previous)
        exchange->variables.by_index[name->index] =
            transaction_variable(&exchange->transaction, name->name, name->location);
    const Order *feed_order = exchange->program.feed_order;
    if (exchange->tagging == TAG_BY_INPUTS &&
        (planned->program.traced.draws_unseeded || (feed_order && feed_order->draws_unseeded))) {
        response_remove_header(&exchange->response, "ETag");
        response_set_header(&exchange->response, "Cache-Control", "no-store");
    }
    return !task->failed;
}

/* Only the trace shows whether the result of a write is used. If so, the write loads the variable.
 */
static void note_needed_values(Exchange *exchange) {
    const Fetches *writes = &exchange->graph.effects;
    for (size_t i = 0; i < writes->count; i++) {
        const Node *node = writes->edges[i].node;
        Variable *variable = exchange->variables.by_index[node->variable->index];
        if (node->op->writes == WRITES_PART &&
            !exchange->order->nodes[node->index].is_result_unused && !variable->needs_value)
            variable->needs_value = exchange->transaction.has_lazy_input = true;
    }
}

static bool adopt_planned(Exchange *exchange, const PlannedTrace *planned) {
    if (exchange->described_program)
        exchange->graph.purpose = PURPOSE_DESCRIBE;
    else
        note_needed_values(exchange);
    return adopt_plan(exchange, planned->plan);
}

bool look_up_trace(Exchange *exchange) {
    ProgramRun *run = &exchange->program;
    run->trace =
        graph_cache_get_trace(&exchange->graph_cache, &exchange->task, run->program, &run->inputs);
    const PlannedTrace *planned = run->trace ? run->trace->value : NULL;
    return run->trace &&
           (!planned || (adopt_trace(exchange, planned) && adopt_planned(exchange, planned)));
}

Lane if_untraced(Exchange *exchange) {
    return lane_if(exchange->program.trace && !exchange->program.traced, LANE_COMPUTE);
}

static void release_plan(void *planned) {
    plan_release(((PlannedTrace *)planned)->plan);
}

static bool trace_and_plan(Exchange *exchange, Object *object) {
    Task *task = &exchange->task;
    ProgramRun *run = &exchange->program;
    PlannedTrace *planned = task_allocate(task, 1, sizeof *planned);
    if (!planned || !program_trace(task, run->program, &run->inputs, &planned->program) ||
        !(planned->order = order_graph(task, &planned->program.traced.graph)) ||
        !adopt_trace(exchange, planned))
        return false;
    Planner planner = {task, &exchange->graph, exchange->order, &exchange->variables};
    bool done = planner_advance(&planner, SIZE_MAX);
    planned->plan = planner.plan;
    object->value = planned;
    object->release = release_plan;
    return done;
}

bool trace(Exchange *exchange) {
    Task *task = &exchange->task;
    ProgramRun *run = &exchange->program;
    Object *object = run->trace;
    object_swap_arena(object, task);
    bool done = trace_and_plan(exchange, object);
    object_swap_arena(object, task);
    if (done)
        return adopt_planned(exchange, object->value);
    if (!exchange->described_program || !is_mistake(task->error.code))
        return false;
    task_clear_error(task);
    forget_trace(exchange);
    return true;
}

void share_trace(Exchange *exchange) {
    Object *object = exchange->program.trace;
    PlannedTrace *planned = object && !object->is_shared ? object->value : NULL;
    Storage *storage = exchange->service->storage;
    if (planned && planned->program.traced.is_reusable && storage) {
        plan_disown(planned->plan, planned->program.traced.graph.definition);
        object_cache_put(storage->graphs, &exchange->task, object);
    } else if (planned) {
        object_discard(object, &exchange->task); /* it may hold the inputs */
    }
}

void forget_trace(Exchange *exchange) {
    ProgramRun *run = &exchange->program;
    for (size_t i = 0; run->inputs.feeds && i < run->program->feed_count; i++) {
        tensor_release(&run->inputs.feeds[i].tensor);
        columns_release(&run->inputs.feeds[i].table);
    }
    if (run->trace) {
        exchange->graph = (Graph){0};
        exchange->order = NULL;
        exchange->plan = NULL;
    }
    run->inputs = (ProgramInputs){0};
    run->has_unreadable_feed = false;
    run->trace = NULL;
    run->traced = NULL;
}
