/* Builds and runs the chain that fuse.c has planned for a node. */
#include "core/drivers/elementwise/chain.h"
#include "core/drivers/sparse/sparse.h"
#include "core/graph/evaluator.h"

typedef struct Assembly {
    const Evaluator *evaluator;
    Tensor leaves[MAX_LEAVES]; /* one reference each */
    Chain chain;
} Assembly;

static bool is_member(const Evaluator *evaluator, const Node *node) {
    return evaluator->nodes[node->index].fusion.is_member;
}

static Tensor *add_leaf(Assembly *assembly, const Tensor *tensor, uint8_t *number) {
    Tensor *leaf = &assembly->leaves[assembly->chain.leaf_count];
    *leaf = tensor_share(tensor);
    *number = chain_add_leaf(&assembly->chain, leaf);
    return leaf;
}

/* For an operand that the chain converts, and whose elements its call therefore lacks. */
static bool add_unconverted_leaf(Assembly *assembly, const Edge *edge, uint8_t *number) {
    const Evaluator *evaluator = assembly->evaluator;
    const Source *source = source_of(evaluator, edge->node);
    if (source && !read_source(evaluator, edge->node, source->dtype, false))
        return false;
    if (!load_output(evaluator, edge->node, edge->output))
        return false;
    Tensor *leaf = add_leaf(assembly, edge_tensor(evaluator, edge), number);
    return !leaf->is_sparse || sparse_make_dense(evaluator->task, leaf, NULL);
}

/* Gives the chain an operand in the dtype that the call wants. If a member makes it, `number` comes
 * as that member's. */
static bool add_operand(Assembly *assembly, const Node *node, const Call *call, size_t argument,
                        uint8_t *number) {
    const Evaluator *evaluator = assembly->evaluator;
    const Edge *edge = chained_edge(node, argument);
    const Tensor *operand = call->operands[argument].tensors;
    if (!is_member(evaluator, edge->node)) {
        if (!fusion_converts(evaluator->nodes[node->index].fusion, argument)) {
            add_leaf(assembly, operand, number);
            return true;
        }
        if (!add_unconverted_leaf(assembly, edge, number))
            return false;
    }
    DType read = source_wanted(evaluator, node, &node->op->arguments[argument], edge).dtype;
    *number = chain_convert(&assembly->chain, *number, read);
    *number = chain_convert(&assembly->chain, *number, operand->dtype);
    return true;
}

static void add_own_link(Chain *chain, const Call *call, const uint8_t operands[], size_t arity) {
    BlockPlan block = call->op->block(call);
    if (block.converts) {
        chain_convert(chain, operands[0], call->outputs->dtype);
        return;
    }
    Link link = {block.kernel, call->outputs->dtype, arity};
    for (size_t i = 0; i < arity; i++)
        link.operands[i] = operands[block_argument(block, i)];
    chain_add_link(chain, link, block.cost);
}

static bool add_node(Assembly *assembly, const Node *node);

/* Sets `operands` to the numbers of those that members make. A member that is read twice, as in
 * x * x, is added once. */
static bool add_members(Assembly *assembly, const Node *node, uint8_t operands[]) {
    for (size_t i = 0, arity = chained_arity(node); i < arity; i++) {
        const Node *input = chained_edge(node, i)->node;
        if (!is_member(assembly->evaluator, input))
            continue;
        size_t first = 0;
        while (chained_edge(node, first)->node != input)
            first++;
        if (first == i && !add_node(assembly, input))
            return false;
        operands[i] = first == i ? chain_last_link(&assembly->chain) : operands[first];
    }
    return true;
}

/* Adds all that makes a node's operands, and then its own link if it has one. That leaves its
 * output described in full. The recursion is no deeper than MAX_LINKS. */
static bool add_node(Assembly *assembly, const Node *node) {
    const Evaluator *evaluator = assembly->evaluator;
    bool is_link = node->op->block != NULL;
    bool needs_inference = is_link && !evaluator->nodes[node->index].is_settled;
    size_t arity = chained_arity(node);
    uint8_t operands[MAX_OPERANDS] = {0};
    if (!add_members(assembly, node, operands) ||
        (needs_inference && !run_own_outputs(evaluator->run, node)))
        return false;
    Call call;
    bool done = call_open(&call, evaluator, node, NEED_ALL_VALUES) &&
                (!needs_inference || call_infer(&call, evaluator, node));
    for (size_t i = 0; done && i < arity; i++)
        done = add_operand(assembly, node, &call, i, &operands[i]);
    if (done && is_link)
        add_own_link(&assembly->chain, &call, operands, arity);
    call_close(&call, evaluator);
    return done || blame_node(evaluator->task, node);
}

static bool fill_output(const Evaluator *evaluator, const Node *node, Chain *chain) {
    Tensor *output = evaluator->outputs[node->index].tensors;
    if (!tensor_allocate(evaluator->task, output))
        return false;
    if (tensor_count(output) == 0)
        return true;
    chain_close(chain, &output->shape);
    return chain_fill(evaluator->task, chain, output);
}

static bool feed_op(const Evaluator *evaluator, const Node *node, Chain *chain) {
    const Shape *shape = &edge_tensor(evaluator, chained_edge(node, 0))->shape;
    if (shape_count(shape) > 0)
        chain_close(chain, shape);
    return run_alone(evaluator, node, chain);
}

bool run_fused(const Evaluator *evaluator, const Node *node) {
    Assembly assembly; /* too large to clear */
    assembly.evaluator = evaluator;
    chain_start(&assembly.chain);
    bool done = add_node(&assembly, node) &&
                (node->op->block ? fill_output : feed_op)(evaluator, node, &assembly.chain);
    for (size_t i = 0; i < assembly.chain.leaf_count; i++)
        tensor_release(&assembly.leaves[i]);
    return done;
}
