/* A large elementwise result that has one reader is never stored. Its node becomes a link of the
 * reader's chain, which ends in an elementwise op or a reduction. */
#include "core/drivers/elementwise/chain.h"
#include "core/graph/evaluator.h"

enum {
    MIN_ELEMENTS = 1 << 14, /* fewer stay in the cache anyway */
    MAX_LARGE_LEAVES = 4,   /* a chain holds them all at once */
};

static Tensor *output_of(const Evaluator *evaluator, const Node *node) {
    return evaluator->outputs[node->index].tensors;
}

/* An op that can be chained is no placeholder, so no feed stands in for its inputs. */
static const Node *input_of(const Node *node, size_t argument) {
    return node->bindings[argument].edges->node;
}

/* A chain converts nothing. An op that promotes may have its operands cast to an integer dtype and
 * back, so it is not enough that they end with the dtype that they came with. */
static bool can_join(const Evaluator *evaluator, const Node *reader, const Node *input,
                     const Tensor *operand, const Shape *shape) {
    const NodePlan *planned = &evaluator->nodes[reader->index];
    return evaluator->nodes[input->index].fusion.links > 0 &&
           evaluator->order->nodes[input->index].readers == 1 &&
           output_of(evaluator, input)->dtype == operand->dtype &&
           planned->read_dtype == planned->call_dtype && shape_equals(&operand->shape, shape);
}

/* Makes the input's chain part of its reader's, in place of a large leaf, if there is room. */
static void join(Fusion *fusion, Fusion *input) {
    size_t links = fusion->links + input->links, leaves = fusion->leaves + input->leaves - 1U;
    size_t large_leaves = fusion->large_leaves + input->large_leaves - 1U;
    input->is_member =
        links <= MAX_LINKS && leaves <= MAX_LEAVES && large_leaves <= MAX_LARGE_LEAVES;
    if (input->is_member)
        *fusion = (Fusion){(uint8_t)links, (uint8_t)leaves, (uint8_t)large_leaves, true};
}

static size_t arity_of(const Node *node) {
    return min_size(op_argument_count(node->op), MAX_OPERANDS);
}

static void fuse_link(const Evaluator *evaluator, NodePlan *nodes, const Node *node,
                      const Call *call) {
    Fusion *fusion = &nodes[node->index].fusion;
    const Shape *shape = &output_of(evaluator, node)->shape;
    size_t arity = arity_of(node);
    *fusion = (Fusion){.links = 1, .leaves = (uint8_t)arity};
    for (size_t i = 0; i < arity; i++)
        if (tensor_count(call->operands[i].tensors) == shape_count(shape))
            fusion->large_leaves++;
    for (size_t i = 0; i < arity; i++) {
        const Node *input = input_of(node, i);
        if (can_join(evaluator, node, input, call->operands[i].tensors, shape))
            join(fusion, &nodes[input->index].fusion);
    }
}

void fuse_inputs(const Evaluator *evaluator, NodePlan *nodes, const Node *node, Call *call) {
    const Op *op = node->op;
    if (op->takes_chain) {
        const Node *input = input_of(node, 0);
        const Tensor *operand = call_tensor(call, 0);
        nodes[input->index].fusion.is_member = nodes[node->index].fusion.has_members =
            can_join(evaluator, node, input, operand, &operand->shape) && op->takes_chain(call);
    } else if (op->block && shape_is_known(&output_of(evaluator, node)->shape) &&
               tensor_count(output_of(evaluator, node)) >= MIN_ELEMENTS && op->block(call).kernel) {
        fuse_link(evaluator, nodes, node, call);
    }
}

typedef struct Assembly {
    const Evaluator *evaluator;
    Tensor leaves[MAX_LEAVES]; /* one reference each */
    Chain chain;
} Assembly;

/* Adds a node's members, and then the node. */
static bool add_link(Assembly *assembly, const Node *node) {
    const Evaluator *evaluator = assembly->evaluator;
    Chain *chain = &assembly->chain;
    Link link = {.dtype = output_of(evaluator, node)->dtype, .arity = arity_of(node)};
    uint8_t arguments[MAX_OPERANDS] = {0}; /* as the chain numbers them */
    for (size_t i = 0; i < link.arity; i++) {
        const Node *input = input_of(node, i);
        if (!evaluator->nodes[input->index].fusion.is_member)
            continue;
        if (!add_link(assembly, input))
            return false;
        arguments[i] = (uint8_t)(MAX_LEAVES + chain->link_count - 1);
    }
    Call call;
    bool done = call_open(&call, evaluator, node, NEED_ALL_VALUES);
    for (size_t i = 0; done && i < link.arity; i++) {
        if (evaluator->nodes[input_of(node, i)->index].fusion.is_member)
            continue;
        Tensor *leaf = &assembly->leaves[chain->leaf_count];
        *leaf = tensor_share(call.operands[i].tensors);
        arguments[i] = chain_add_leaf(chain, leaf);
    }
    if (done) {
        BlockPlan block = node->op->block(&call);
        link.kernel = block.kernel;
        for (size_t i = 0; i < link.arity; i++)
            link.operands[i] = arguments[block_argument(block, i)];
        chain_add_link(chain, link, block.cost);
    }
    call_close(&call, evaluator);
    return done || blame_node(evaluator->task, node);
}

bool run_fused(const Evaluator *evaluator, const Node *node) {
    const Node *last = node->op->takes_chain ? input_of(node, 0) : node;
    Assembly assembly; /* too large to clear */
    Chain *chain = &assembly.chain;
    assembly.evaluator = evaluator;
    chain_start(chain);
    bool done = add_link(&assembly, last);
    if (done)
        chain_close(chain, &output_of(evaluator, last)->shape);
    done =
        done && (last == node ? tensor_allocate(evaluator->task, output_of(evaluator, node)) &&
                                    chain_fill(evaluator->task, chain, output_of(evaluator, node))
                              : run_alone(evaluator, node, chain));
    for (size_t i = 0; i < chain->leaf_count; i++)
        tensor_release(&assembly.leaves[i]);
    return done;
}
