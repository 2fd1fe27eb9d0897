/* A large elementwise result that has one reader is never stored. Its node becomes a link of the
 * reader's chain, which ends in an elementwise op or a reduction. */
#include "core/drivers/elementwise/chain.h"
#include "core/graph/evaluator.h"

enum {
    MIN_ELEMENTS = 1 << 14, /* fewer stay in the cache anyway */
    MAX_LARGE_LEAVES = 4,   /* a chain holds them all at once */
};

/* A chain converts nothing. An op that promotes may have its operands cast to an integer dtype and
 * back, so it is not enough that they end with the dtype that they came with. */
static bool can_join(const Node *reader, const Node *input, const Tensor *operand,
                     const Shape *shape) {
    return input->fusion.links > 0 && input->readers == 1 &&
           input->outputs->dtype == operand->dtype && reader->read_dtype == reader->call_dtype &&
           shape_equals(&operand->shape, shape);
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

static void fuse_link(Node *node, const Call *call) {
    const Shape *shape = &node->outputs->shape;
    size_t arity = arity_of(node);
    node->fusion = (Fusion){.links = 1, .leaves = (uint8_t)arity};
    for (size_t i = 0; i < arity; i++)
        if (tensor_count(call->operands[i].tensors) == shape_count(shape))
            node->fusion.large_leaves++;
    for (size_t i = 0; i < arity; i++) {
        Node *input = node->bindings[i].edges->node;
        if (can_join(node, input, call->operands[i].tensors, shape))
            join(&node->fusion, &input->fusion);
    }
}

void fuse_inputs(Node *node, Call *call) {
    const Op *op = node->op;
    if (op->takes_chain) {
        Node *input = node->bindings->edges->node;
        const Tensor *operand = call_tensor(call, 0);
        input->fusion.is_member = node->fusion.has_members =
            can_join(node, input, operand, &operand->shape) && op->takes_chain(call);
    } else if (op->block && shape_is_known(&node->outputs->shape) &&
               tensor_count(node->outputs) >= MIN_ELEMENTS && op->block(call).kernel) {
        fuse_link(node, call);
    }
}

typedef struct Assembly {
    Graph *graph;
    Tensor leaves[MAX_LEAVES]; /* one reference each */
    Chain chain;
} Assembly;

/* Adds a node's members, and then the node. */
static bool add_link(Assembly *assembly, Node *node) {
    Chain *chain = &assembly->chain;
    Link link = {.dtype = node->outputs->dtype, .arity = arity_of(node)};
    uint8_t arguments[MAX_OPERANDS] = {0}; /* as the chain numbers them */
    for (size_t i = 0; i < link.arity; i++) {
        Node *input = node->bindings[i].edges->node;
        if (!input->fusion.is_member)
            continue;
        if (!add_link(assembly, input))
            return false;
        arguments[i] = (uint8_t)(MAX_LEAVES + chain->link_count - 1);
    }
    Call call;
    bool done = call_open(&call, assembly->graph, node, NEED_ALL_VALUES);
    for (size_t i = 0; done && i < link.arity; i++) {
        if (node->bindings[i].edges->node->fusion.is_member)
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
    call_close(&call, assembly->graph);
    return done || blame_node(assembly->graph->task, node);
}

bool run_fused(Graph *graph, Node *node) {
    Node *last = node->op->takes_chain ? node->bindings->edges->node : node;
    Assembly assembly; /* too large to clear */
    Chain *chain = &assembly.chain;
    assembly.graph = graph;
    chain_start(chain);
    bool done = add_link(&assembly, last);
    if (done)
        chain_close(chain, &last->outputs->shape);
    done = done && (last == node ? tensor_allocate(graph->task, node->outputs) &&
                                       chain_fill(graph->task, chain, node->outputs)
                                 : run_alone(graph, node, chain));
    for (size_t i = 0; i < chain->leaf_count; i++)
        tensor_release(&assembly.leaves[i]);
    return done;
}
