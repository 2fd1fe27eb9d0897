/* Ordering, running and releasing, with an op that adds up its inputs and notes each run. */
#include "core/graph/builder.h"
#include "core/graph/run.h"
#include "core/runtime/budget.h"
#include "tests/support/check.h"
#include "tests/support/random.h"

enum { LENGTH = 1 << 15, MODULUS = 1000003 };

static size_t runs, reads, most_held;

static bool infer_total(Call *call) {
    call->outputs->shape = call_tensor(call, 0)->shape;
    return true;
}

/* Every element is 1 more than the sum of the inputs' first. A negative input is an error. */
static bool run_total(Call *call) {
    int64_t total = 1;
    for (size_t i = 0; i < call->operands[0].count; i++)
        total += *(int64_t *)call->operands[0].tensors[i].data;
    if (total <= 0)
        return task_fail(call->task, ERROR_BAD_VALUE, NULL, "a negative input");
    bool done = call_allocate(call, 0) &&
                tensor_fill(call->task, call->outputs, &(int64_t){total % MODULUS});
    runs++;
    most_held = max_size(most_held, call->task->held);
    return done;
}

static const Op total_op = {.name = "total",
                            .dtypes = DTYPES_INTEGER,
                            .arguments = {{"inputs", ARG_VALUES}},
                            .infer = infer_total,
                            .run = run_total};

typedef struct Constant {
    Source source; /* first, so that a Source * is a Constant * */
    int64_t value;
} Constant;

static bool read_constant(const Source *source, Task *task, Tensor *tensor, bool is_guess) {
    (void)is_guess;
    reads++;
    return tensor_allocate(task, tensor) &&
           tensor_fill(task, tensor, &((const Constant *)source)->value);
}

/* One graph, from its building to its run. */
typedef struct Trial {
    Task task;
    Builder builder;
    Graph graph;
    GraphVariables variables;
    Planner planner;
    Run run;
} Trial;

static Node *constant(Trial *trial, int64_t value, int64_t length) {
    Constant *made = task_allocate(&trial->task, 1, sizeof *made);
    *made = (Constant){
        {.shape = {1, {length}}, .dtype = DTYPE_INT64, .is_typed = true, .read = read_constant},
        value};
    return builder_add_source(&trial->builder, &made->source, NULL);
}

static Node *total_of(Trial *trial, Node *first, Node *second) {
    Task *task = &trial->task;
    Node *node = builder_add_op(&trial->builder, &total_op, location_key(task, NULL, "total"));
    Edge *edges = task_allocate(task, 2, sizeof *edges);
    edges[0].node = first;
    edges[1].node = second;
    node->bindings[0] = (Binding){.operand.count = second ? 2 : 1, .edges = edges};
    return node;
}

static void start(Trial *trial) {
    *trial = (Trial){0};
    task_start(&trial->task, NULL, 0);
    REQUIRE(builder_start(&trial->builder, &trial->task, NULL));
    runs = reads = most_held = 0;
}

static bool plan(Trial *trial, Edge *fetches, size_t count) {
    trial->graph = (Graph){builder_finish(&trial->builder), {fetches, .count = count}};
    const Order *order = trial->graph.definition ? order_graph(&trial->task, &trial->graph) : NULL;
    trial->planner = (Planner){&trial->task, &trial->graph, order, &trial->variables};
    return order && planner_advance(&trial->planner, SIZE_MAX);
}

static bool run(Trial *trial) {
    run_release(&trial->run);
    trial->run = (Run){&trial->task, &trial->graph, trial->planner.order, &trial->variables};
    return run_start(&trial->run, trial->planner.plan) && run_nodes(&trial->run);
}

static bool evaluate(Trial *trial, Edge *fetches, size_t count) {
    return plan(trial, fetches, count) && run(trial);
}

static void finish(Trial *trial) {
    run_release(&trial->run);
    plan_release(trial->planner.plan);
    task_finish(&trial->task);
}

/* -1 if the run does not hold it. */
static int64_t value_of(const Trial *trial, const Node *node) {
    const Tensor *output = trial->run.outputs[node->index].tensors;
    return output && output->data ? *(int64_t *)output->data : -1;
}

TEST(only_needed_nodes_run_and_each_once) {
    enum { NODES = 60 };
    for (size_t round = 0; round < test_rounds(50); round++) {
        Trial trial;
        start(&trial);
        Node *nodes[NODES] = {constant(&trial, 5, 1)};
        int64_t values[NODES] = {5};
        uint64_t needs[NODES] = {0};
        for (size_t i = 1; i < NODES; i++) {
            size_t a = random_below(i), b = random_below(i);
            nodes[i] = total_of(&trial, nodes[a], nodes[b]);
            values[i] = (values[a] + values[b] + 1) % MODULUS;
            needs[i] = needs[a] | needs[b] | (uint64_t)1 << i;
        }
        size_t first = random_below(NODES), second = random_below(NODES);
        Edge fetches[] = {{nodes[first]}, {nodes[second]}};
        REQUIRE(evaluate(&trial, fetches, 2));
        CHECK(runs == (size_t)__builtin_popcountll(needs[first] | needs[second]) && reads == 1);
        for (size_t i = 0; i < NODES; i++)
            CHECK(value_of(&trial, nodes[i]) == (i == first || i == second ? values[i] : -1));
        finish(&trial);
    }
}

static Node *chain(Trial *trial, Node *node, size_t links) {
    while (links-- > 0)
        node = total_of(trial, node, NULL);
    return node;
}

TEST(a_chain_may_be_longer_than_any_stack) {
    Trial trial;
    start(&trial);
    Edge end = {chain(&trial, constant(&trial, 0, 1), 100000)};
    CHECK(evaluate(&trial, &end, 1) && value_of(&trial, end.node) == 100000);
    finish(&trial);
}

TEST(a_chain_holds_two_tensors_at_a_time) {
    Trial trial;
    start(&trial);
    Edge end = {chain(&trial, constant(&trial, 0, LENGTH), 20)};
    REQUIRE(plan(&trial, &end, 1));
    CHECK(runs == 0 && reads == 0);
    const Tensor *planned = trial.planner.plan->outputs[end.node->index].tensors;
    CHECK(shape_equals(&planned->shape, &(Shape){1, {LENGTH}}));
    CHECK(run(&trial) && most_held < sizeof(int64_t) * LENGTH * 3);
    finish(&trial);
}

TEST(a_plan_serves_any_number_of_runs) {
    Trial trial;
    start(&trial);
    Edge end = {chain(&trial, constant(&trial, 7, LENGTH), 3)};
    REQUIRE(plan(&trial, &end, 1));
    planner_read_constants(&trial.planner, trial.graph.definition->count, SIZE_MAX);
    for (size_t i = 1; i <= 3; i++)
        CHECK(run(&trial) && value_of(&trial, end.node) == 10 && runs == 3 * i && reads == 1);
    finish(&trial);
}

TEST(a_fetched_source_whose_shape_hides_its_size_has_no_known_cost) {
    static const struct {
        Source source;
        bool is_known;
    } cases[] = {{{.dtype = DTYPE_INT64}, true},
                 {{.dtype = DTYPE_STRING, .cost = 10}, true},
                 {{.dtype = DTYPE_STRING}, false},
                 {{.shape = {1, {3}}, .dtype = DTYPE_INT64, .is_sparse = true}, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Trial trial;
        start(&trial);
        Edge end = {builder_add_source(&trial.builder, &cases[i].source, NULL)};
        REQUIRE(plan(&trial, &end, 1));
        CHECK((trial.planner.plan->cost < SIZE_MAX) == cases[i].is_known);
        finish(&trial);
    }
}

TEST(a_cycle_is_named) {
    Trial trial;
    start(&trial);
    Node *a = total_of(&trial, NULL, NULL), *b = total_of(&trial, constant(&trial, 0, 1), a);
    a->bindings[0].edges[0].node = b;
    REQUIRE(builder_expect_names(&trial.builder, 2) &&
            builder_add_name(&trial.builder, "a", (Edge){a}) &&
            builder_add_name(&trial.builder, "b", (Edge){b}));
    Edge end = {total_of(&trial, a, NULL)};
    CHECK(!evaluate(&trial, &end, 1) && trial.task.error.code == ERROR_BAD_GRAPH);
    CHECK(strstr(trial.task.error.detail, "a -> b -> a"));
    finish(&trial);
}

TEST(a_failure_blames_its_node_and_stops_the_run) {
    Trial trial;
    start(&trial);
    Node *faulty = total_of(&trial, constant(&trial, -5, LENGTH), NULL);
    Edge end = {total_of(&trial, chain(&trial, constant(&trial, 1, LENGTH), 3), faulty)};
    CHECK(!evaluate(&trial, &end, 1) && trial.task.error.location == faulty->location && runs == 3);
    finish(&trial);
}
