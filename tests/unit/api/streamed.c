#include "tests/unit/api/streamed.h"

#include "api/bind/binder.h"
#include "api/codec/json/document.h"
#include "core/drivers/common/convert.h"
#include "core/stream/regions/read.h"
#include "tests/support/elements.h"
#include "tests/support/random.h"

#include <math.h>
#include <stdio.h>

#define fault(streaming, ...)                                                                      \
    (snprintf((streaming)->fault, sizeof(streaming)->fault, __VA_ARGS__), false)

enum { MAX_BLOCKS = 300 };

/* A tensor in memory that is handed out only by regions. */
typedef struct Hidden {
    Lazy lazy; /* first, so that a Lazy * is a Hidden * */
    Tensor tensor;
    Streaming *streaming;
} Hidden;

static void check_region(const Hidden *hidden, const Region *region) {
    const Shape *shape = &hidden->tensor.shape;
    bool is_inside = region->rank == shape->rank;
    for (int i = 0; is_inside && i < shape->rank; i++) {
        SliceRange range = region->axes[i];
        is_inside = range.count > 0 && range.step > 0 && range.start >= 0 &&
                    range_last(range) < shape->dims[i];
    }
    if (!is_inside)
        strcpy(hidden->streaming->fault, "a region is empty, or not within its tensor");
}

static bool read_hidden(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    Hidden *hidden = (Hidden *)lazy;
    Streaming *streaming = hidden->streaming;
    check_region(hidden, region);
    streaming->elements_read += region_count(region);
    streaming->largest_read = max_size(streaming->largest_read, region_count(region));
    return region_read(task, &hidden->tensor, region, block);
}

static void expect_hidden(Lazy *lazy, Task *task, const Region *region) {
    (void)task;
    check_region((Hidden *)lazy, region);
}

static void release_hidden(void *hidden) {
    tensor_release(&((Hidden *)hidden)->tensor);
}

typedef struct Hider {
    Source source; /* first, so that a Source * is a Hider * */
    const Source *literal;
    Streaming *streaming;
} Hider;

/* What is no larger than a block would be loaded at once, and is often a parameter. */
static bool read_lazily(const Source *source, Task *task, Tensor *tensor, bool is_guess) {
    const Hider *hider = (const Hider *)source;
    if (!hider->literal->read(hider->literal, task, tensor, is_guess))
        return false;
    if (tensor->is_sparse || tensor_count(tensor) <= hider->streaming->block)
        return true;
    Hidden *hidden = task_allocate(task, 1, sizeof *hidden);
    if (!hidden)
        return false;
    *hidden = (Hidden){{read_hidden, expect_hidden}, *tensor, hider->streaming};
    *tensor = tensor_described(tensor);
    tensor->lazy = &hidden->lazy;
    for (int i = 0; hider->streaming->is_tiled && i < tensor->shape.rank; i++) {
        size_t size = 1 + random_below((size_t)tensor->shape.dims[i] + 1);
        hidden->lazy.tiling.sizes[i] = (int64_t)size;
        hidden->lazy.tiling.shifts[i] = (int64_t)random_below(size);
    }
    return task_defer(task, release_hidden, hidden);
}

typedef struct Attempt {
    Task task;
    Binder binder;
    Edge edge;
    Graph graph;
    GraphVariables variables; /* none */
    Planner planner;
    Run run;
} Attempt;

static bool hide_sources(Attempt *attempt, Streaming *streaming) {
    const Definition *definition = attempt->graph.definition;
    for (size_t i = 0; i < definition->count; i++) {
        Node *node = definition->own_nodes[i];
        Hider *hider = node->source ? task_allocate(&attempt->task, 1, sizeof *hider) : NULL;
        if (!hider)
            continue;
        *hider = (Hider){*node->source, node->source, streaming};
        hider->source.read = read_lazily;
        node->source = &hider->source;
    }
    return !attempt->task.failed;
}

static bool attempt_run(Attempt *attempt, Streaming *streaming, bool streams) {
    Task *task = &attempt->task;
    *attempt = (Attempt){0};
    task_start(task, streaming->pool, 0);
    JsonValue root;
    JsonArguments arguments = {0};
    if (!binder_start(&attempt->binder, task, &attempt->graph, NULL) ||
        !document_parse(task, text_of(streaming->body), "the body", NULL, &root) ||
        !value_members(root, &arguments.members, &arguments.member_count) ||
        !bind_call(&attempt->binder, streaming->op, &arguments, &attempt->edge) ||
        (streams && !hide_sources(attempt, streaming)))
        return false;
    attempt->graph.fetches = (Fetches){&attempt->edge, .count = 1};
    attempt->graph.streams = streams;
    const Order *order = order_graph(task, &attempt->graph);
    attempt->planner = (Planner){task, &attempt->graph, order, &attempt->variables};
    attempt->run = (Run){task, &attempt->graph, order, &attempt->variables};
    return order && planner_advance(&attempt->planner, SIZE_MAX) &&
           run_start(&attempt->run, attempt->planner.plan) && run_nodes(&attempt->run);
}

static bool attempt_finish(Attempt *attempt, Streaming *streaming) {
    run_release(&attempt->run);
    plan_release(attempt->planner.plan);
    task_finish(&attempt->task);
    return attempt->task.held == 0 ||
           fault(streaming, "%zu bytes were never refunded", (size_t)attempt->task.held);
}

static bool elements_agree(const Tensor *wanted, const Tensor *found, size_t at, double slack) {
    if (wanted->dtype == DTYPE_STRING)
        return text_equals(*(Text *)tensor_at(wanted, at), *(Text *)tensor_at(found, at));
    if (!dtype_in(wanted->dtype, DTYPES_FLOAT))
        return memcmp(tensor_at(wanted, at), tensor_at(found, at), dtype_size(wanted->dtype)) == 0;
    return elements_match(wanted->dtype, wanted->data, found->data, at) ||
           (slack > 0 && fabs(tensor_real(wanted, at) - tensor_real(found, at)) <= slack);
}

static double slack_for(const Tensor *tensor, double tolerance) {
    double largest = 0x1p-900; /* so that either zero will do for the other */
    for (size_t i = 0; dtype_in(tensor->dtype, DTYPES_FLOAT) && i < tensor_count(tensor); i++)
        if (isfinite(tensor_real(tensor, i)))
            largest = fmax(largest, fabs(tensor_real(tensor, i)));
    size_t size = dtype_size(tensor->dtype);
    return tolerance * largest * (size == 8 ? 0x1p-52 : size == 4 ? 0x1p-23 : 0x1p-7);
}

/* A complex tensor as its real and imaginary parts. It borrows the elements. */
static Tensor as_parts(const Tensor *tensor) {
    if (!dtype_in(tensor->dtype, DTYPES_COMPLEX))
        return *tensor;
    return (Tensor){tensor->dtype == DTYPE_COMPLEX64 ? DTYPE_FLOAT32 : DTYPE_FLOAT64,
                    {1, {2 * (int64_t)tensor_count(tensor)}},
                    tensor->data};
}

static bool tensors_agree(Streaming *streaming, const Tensor *wanted, const Tensor *found) {
    if (wanted->dtype != found->dtype || !shape_equals(&wanted->shape, &found->shape) ||
        !found->data || wanted->entries != found->entries)
        return fault(streaming, "streaming gives %s %s, and not %s %s", dtype_name(found->dtype),
                     shape_label(&found->shape).text, dtype_name(wanted->dtype),
                     shape_label(&wanted->shape).text);
    Tensor a = as_parts(wanted), b = as_parts(found);
    if (isinf(streaming->tolerance) && dtype_in(a.dtype, DTYPES_FLOAT))
        return true;
    double slack = slack_for(&a, streaming->tolerance);
    for (size_t i = 0; i < tensor_count(&a); i++)
        if (!elements_agree(&a, &b, i, slack))
            return fault(streaming, "in blocks of %zu, element %zu differs", streaming->block, i);
    return true;
}

static bool outputs_agree(Streaming *streaming, const Attempt *in_memory, const Attempt *streamed) {
    Outputs wanted = fetched_outputs(in_memory->run.outputs, &in_memory->edge);
    Outputs found = fetched_outputs(streamed->run.outputs, &streamed->edge);
    if (wanted.count != found.count)
        return fault(streaming, "streaming gives %zu outputs, and not %zu", found.count,
                     wanted.count);
    for (size_t i = 0; i < wanted.count; i++)
        if (!tensors_agree(streaming, &wanted.tensors[i], &found.tensors[i]))
            return false;
    return true;
}

static size_t largest_of(const Outputs *outputs, size_t count) {
    size_t largest = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < outputs[i].count; j++)
            largest = max_size(largest, tensor_count(&outputs[i].tensors[j]));
    return largest;
}

/* An empty result reads nothing, and so meets no bad element. */
static bool has_elements(const Attempt *attempt) {
    Outputs outputs = fetched_outputs(attempt->run.outputs, &attempt->edge);
    return largest_of(&outputs, 1) > 0;
}

static void compare_with_streamed(Streaming *streaming, const Attempt *in_memory) {
    Attempt streamed;
    const Plan *plan = in_memory->planner.plan;
    size_t largest = plan ? largest_of(plan->outputs, plan->count) : 0;
    forced_block_elements = streaming->block = max_size(streaming->block, largest / MAX_BLOCKS);
    bool done = attempt_run(&streamed, streaming, true);
    forced_block_elements = 0;
    const Error *error = &streamed.task.error;
    if (done && streaming->was_answered)
        outputs_agree(streaming, in_memory, &streamed);
    else if (done && has_elements(&streamed))
        (void)fault(streaming, "streaming answers, though memory says: %s",
                    in_memory->task.error.detail);
    else if (!done && error->code != ERROR_TOO_LARGE && error->code != ERROR_OVERLOADED &&
             (streaming->was_answered || !is_mistake(error->code)))
        (void)fault(streaming, "streaming fails: %s", error->detail);
    attempt_finish(&streamed, streaming);
}

bool streaming_agrees(Streaming *streaming) {
    Attempt in_memory;
    streaming->was_answered = attempt_run(&in_memory, streaming, false);
    if (streaming->was_answered || is_mistake(in_memory.task.error.code))
        compare_with_streamed(streaming, &in_memory);
    return attempt_finish(&in_memory, streaming) && !streaming->fault[0];
}
