/* A large elementwise result that has one reader is never stored. Its node becomes a link of the
 * reader's chain, which ends in an elementwise op or a reduction. Nor is a large operand stored in
 * the dtype that its reader wants: the conversion is a link too.
 *
 * This file decides while planning, and fuse_run.c builds the chains. */
#include "core/drivers/common/convert.h"
#include "core/drivers/elementwise/chain.h"
#include "core/graph/evaluator.h"

enum {
    MIN_ELEMENTS = 1 << 14, /* fewer stay in the cache anyway */
    MAX_LARGE_LEAVES = 4,   /* a chain holds them all at once */
};

size_t chained_arity(const Node *node) {
    size_t most = node->op->takes_chain ? 1 : min_size(op_argument_count(node->op), MAX_OPERANDS);
    size_t arity = 0;
    while (arity < most && node->bindings[arity].edges)
        arity++;
    return arity;
}

/* A size that only the data decides counts as large. */
static bool is_worth_chaining(const Shape *shape) {
    return shape->rank != UNKNOWN && (!shape_is_known(shape) || shape_count(shape) >= MIN_ELEMENTS);
}

/* Whether an operand has an element for each result, as far as can be told. */
static bool is_large(const Shape *operand, const Shape *results) {
    return shape_is_known(results) ? shape_count(operand) == shape_count(results)
                                   : shape_equals(operand, results);
}

/* An op that promotes may have an operand cast to an integer dtype and then back, which makes two.
 * A literal needs none, as it is read in the dtype that is wanted. */
static size_t count_conversions(const Evaluator *evaluator, const Node *node, const Call *call,
                                size_t argument) {
    const Edge *edge = chained_edge(node, argument);
    const Source *source = source_of(evaluator, edge->node);
    const Tensor *input = edge_tensor(evaluator, edge);
    if (!input || !input->dtype || input->is_sparse || (source && !source->is_typed))
        return 0;
    DType read = source_wanted(evaluator, node, &node->op->arguments[argument], edge).dtype;
    return (size_t)(input->dtype != read) + (read != call->operands[argument].tensors->dtype);
}

/* The chain of the node alone: its own `links`, and those that convert its large operands. */
static Fusion start_chain(const Evaluator *evaluator, const Node *node, const Call *call,
                          const Shape *shape, uint8_t links) {
    Fusion fusion = {.links = links, .leaves = (uint8_t)chained_arity(node)};
    for (size_t i = 0; i < fusion.leaves; i++) {
        if (!is_large(&call->operands[i].tensors->shape, shape))
            continue;
        size_t conversions = count_conversions(evaluator, node, call, i);
        fusion.large_leaves++;
        fusion.links += (uint8_t)conversions;
        fusion.converted |= (uint8_t)((conversions > 0) << i);
    }
    fusion.has_members = fusion.converted != 0;
    return fusion;
}

static size_t count_edges(const Node *reader, const Node *input) {
    size_t edges = 0;
    for (size_t i = 0, arity = chained_arity(reader); i < arity; i++)
        edges += chained_edge(reader, i)->node == input;
    return edges;
}

/* Makes the input's chain part of its reader's, in place of a large leaf for each of the `edges`
 * between them, if there is room. */
static void join(Fusion *fusion, Fusion *input, size_t edges) {
    size_t links = fusion->links + input->links, leaves = fusion->leaves + input->leaves - edges;
    size_t large_leaves = fusion->large_leaves + input->large_leaves - edges;
    input->is_member =
        links <= MAX_LINKS && leaves <= MAX_LEAVES && large_leaves <= MAX_LARGE_LEAVES;
    if (input->is_member)
        *fusion = (Fusion){(uint8_t)links, (uint8_t)leaves, (uint8_t)large_leaves,
                           fusion->converted, .has_members = true};
}

static Fusion build_chain(const Evaluator *evaluator, NodePlan *nodes, const Node *node,
                          const Call *call, const Shape *shape, uint8_t links) {
    Fusion fusion = start_chain(evaluator, node, call, shape, links);
    for (size_t i = 0, arity = chained_arity(node); i < arity; i++) {
        const Node *input = chained_edge(node, i)->node;
        Fusion *candidate = &nodes[input->index].fusion;
        size_t edges = count_edges(node, input);
        if (candidate->links > 0 && !candidate->is_member &&
            evaluator->order->nodes[input->index].readers == edges &&
            shape_equals(&call->operands[i].tensors->shape, shape))
            join(&fusion, candidate, edges);
    }
    return fusion;
}

static bool knows_dtypes_and_ranks(const Node *node, const Call *call) {
    for (size_t i = 0, arity = chained_arity(node); i < arity; i++)
        if (!call->operands[i].tensors->dtype || call->operands[i].tensors->shape.rank == UNKNOWN)
            return false;
    return call->dtype != DTYPE_UNKNOWN;
}

static bool has_times_to_convert(const Evaluator *evaluator, const Node *node, const Call *call) {
    for (size_t i = 0, arity = chained_arity(node); i < arity; i++) {
        const Tensor *input = edge_tensor(evaluator, chained_edge(node, i));
        if (count_conversions(evaluator, node, call, i) > 0 &&
            converts_times(input->dtype, call->operands[i].tensors->dtype))
            return true;
    }
    return false;
}

void fuse_inputs(const Evaluator *evaluator, NodePlan *nodes, const Node *node, Call *call) {
    const Op *op = node->op;
    if (!op->takes_chain && !op->block)
        return;
    const Shape *shape = op->takes_chain ? &call_tensor(call, 0)->shape : &call->outputs->shape;
    if (!is_worth_chaining(shape) || !knows_dtypes_and_ranks(node, call) ||
        has_times_to_convert(evaluator, node, call))
        return;
    Fusion *fusion = &nodes[node->index].fusion;
    if (op->block) {
        BlockPlan block = op->block(call);
        if (block.kernel || block.converts)
            *fusion = build_chain(evaluator, nodes, node, call, shape, 1);
    } else if (op->takes_chain(call)) {
        *fusion = build_chain(evaluator, nodes, node, call, shape, 0);
        fusion->links = 0; /* nothing can follow it in the chain */
    }
}
