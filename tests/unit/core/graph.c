/* Ordering, running and releasing, with an op that adds up its inputs and notes each run. */
#include "core/graph/graph.h"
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

static Node *constant(Task *task, int64_t value, int64_t length) {
    Constant *made = task_allocate(task, 1, sizeof *made);
    *made = (Constant){
        {.shape = {1, {length}}, .dtype = DTYPE_INT64, .is_typed = true, .read = read_constant},
        value};
    return node_of_source(task, &made->source, NULL);
}

static Node *total_of(Task *task, Node *first, Node *second) {
    Node *node = node_of_op(task, &total_op, location_key(task, NULL, "total"));
    Edge *edges = task_allocate(task, 2, sizeof *edges);
    edges[0].node = first;
    edges[1].node = second;
    node->bindings[0] = (Binding){.operand.count = second ? 2 : 1, .edges = edges};
    return node;
}

static void start(Task *task) {
    task_start(task, NULL, 0);
    runs = reads = most_held = 0;
}

static bool evaluate(Graph *graph, Task *task, const Edge *fetches, size_t count) {
    return graph_order(graph, task, fetches, count) && graph_infer(graph) && graph_run(graph);
}

static void finish(Graph *graph) {
    graph_release(graph);
    task_finish(graph->task);
}

static int64_t value_of(const Node *node) {
    return node->outputs->data ? *(int64_t *)node->outputs->data : -1;
}

TEST(only_needed_nodes_run_and_each_once) {
    enum { NODES = 60 };
    for (size_t round = 0; round < test_rounds(50); round++) {
        Task task;
        start(&task);
        Node *nodes[NODES] = {constant(&task, 5, 1)};
        int64_t values[NODES] = {5};
        uint64_t needs[NODES] = {0};
        for (size_t i = 1; i < NODES; i++) {
            size_t a = random_below(i), b = random_below(i);
            nodes[i] = total_of(&task, nodes[a], nodes[b]);
            values[i] = (values[a] + values[b] + 1) % MODULUS;
            needs[i] = needs[a] | needs[b] | (uint64_t)1 << i;
        }
        size_t first = random_below(NODES), second = random_below(NODES);
        Graph graph;
        Edge fetches[] = {{nodes[first]}, {nodes[second]}};
        CHECK(evaluate(&graph, &task, fetches, 2));
        CHECK(runs == (size_t)__builtin_popcountll(needs[first] | needs[second]) && reads == 1);
        for (size_t i = 0; i < NODES; i++)
            if (nodes[i]->outputs)
                CHECK(value_of(nodes[i]) == (i == first || i == second ? values[i] : -1));
        finish(&graph);
    }
}

static Node *chain(Task *task, Node *node, size_t links) {
    while (links-- > 0)
        node = total_of(task, node, NULL);
    return node;
}

TEST(a_chain_may_be_longer_than_any_stack) {
    Task task;
    start(&task);
    Graph graph;
    Edge end = {chain(&task, constant(&task, 0, 1), 100000)};
    CHECK(evaluate(&graph, &task, &end, 1) && value_of(end.node) == 100000);
    finish(&graph);
}

TEST(a_chain_holds_two_tensors_at_a_time) {
    Task task;
    start(&task);
    Graph graph;
    Edge end = {chain(&task, constant(&task, 0, LENGTH), 20)};
    CHECK(graph_order(&graph, &task, &end, 1) && graph_infer(&graph) && runs == 0 && reads == 0);
    CHECK(shape_equals(&end.node->outputs->shape, &(Shape){1, {LENGTH}}));
    CHECK(graph_run(&graph) && most_held < sizeof(int64_t) * LENGTH * 3);
    finish(&graph);
}

TEST(a_cycle_is_named) {
    Task task;
    start(&task);
    Node *a = total_of(&task, NULL, NULL), *b = total_of(&task, constant(&task, 0, 1), a);
    a->bindings[0].edges[0].node = b;
    a->name = "a";
    b->name = "b";
    Graph graph;
    Edge end = {total_of(&task, a, NULL)};
    CHECK(!evaluate(&graph, &task, &end, 1) && task.error.code == ERROR_BAD_GRAPH);
    CHECK(strstr(task.error.detail, "a -> b -> a"));
    finish(&graph);
}

TEST(a_failure_blames_its_node_and_stops_the_run) {
    Task task;
    start(&task);
    Node *faulty = total_of(&task, constant(&task, -5, LENGTH), NULL);
    Edge end = {total_of(&task, chain(&task, constant(&task, 1, LENGTH), 3), faulty)};
    Graph graph;
    CHECK(!evaluate(&graph, &task, &end, 1) && task.error.location == faulty->location &&
          runs == 3);
    finish(&graph);
}
