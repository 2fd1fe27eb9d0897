/* Planning and running both turn nodes into calls of their ops. An evaluator is what that needs of
 * either. It is private to this folder. */
#pragma once

#include "core/graph/run.h"

typedef struct Evaluator {
    Task *task;
    const Graph *graph;
    const Order *order;
    const GraphVariables *variables;
    const NodePlan *nodes;
    Outputs *outputs;
    Tensor *operands; /* room for those of any one node */
    Run *run;         /* NULL while planning */
} Evaluator;

/* What a node that is not an op gives: its source, or its variable's reading. NULL for an op. */
const Source *source_of(const Evaluator *evaluator, const Node *node);

/* What an edge brings, as far as it is known. NULL if its node has no such output. */
static inline const Tensor *edge_tensor(const Evaluator *evaluator, const Edge *edge) {
    Outputs outputs = evaluator->outputs[edge->node->index];
    return edge->output < outputs.count ? &outputs.tensors[edge->output] : NULL;
}

/* dtypes.c: sets the node's dtypes, which stay unknown if an input's is. `variable` is the one that
 * it writes, if any. */
bool resolve_dtypes(const Evaluator *evaluator, const Node *node, const Variable *variable,
                    NodePlan *planned);

/* dtypes.c: the dtype in which an argument gets what an edge brings. */
DType operand_dtype(const Evaluator *evaluator, const Node *node, const Argument *argument,
                    const Edge *edge);

/* call.c: if the argument is a list, has the task's error start with the position in it at fault.
 * Always false. */
bool blame_position(Task *task, const Argument *argument, size_t position);

/* call.c: fails if the edge's node is known to have no such output. */
bool edge_check(const Evaluator *evaluator, const Edge *edge);

/* call.c: has a source's node hold its elements; a literal's, as `dtype`. */
bool read_source(const Evaluator *evaluator, const Node *node, DType dtype, bool is_guess);

/* How an argument reads a source. */
typedef struct Want {
    DType dtype;
    bool is_guess;
} Want;

/* call.c */
Want source_wanted(const Evaluator *evaluator, const Node *node, const Argument *argument,
                   const Edge *edge);

typedef enum Need { NEED_INFERENCE_VALUES, NEED_ALL_VALUES } Need;

/* call.c: gathers a node's operands, in their dtypes. Close the call whatever happens. */
bool call_open(Call *call, const Evaluator *evaluator, const Node *node, Need need);
void call_close(Call *call, const Evaluator *evaluator);

/* call.c: describes the node's outputs, as far as the call's operands allow. */
bool call_infer(Call *call, const Evaluator *evaluator, const Node *node);

/* call.c: fails with too_large if an output could not be held. */
bool call_check_sizes(const Call *call, const Evaluator *evaluator, const Node *node);

/* run.c: runs a node whose inputs have run, and lets go of those that it is the last to read. */
bool run_node(const Evaluator *evaluator, const Node *node);

/* run.c: gives the run outputs of its own for a node, in place of the plan's. */
bool run_own_outputs(Run *run, const Node *node);

/* run.c: runs a node's op. A `chain`, unless NULL, makes its first operand. */
bool run_alone(const Evaluator *evaluator, const Node *node, const struct Chain *chain);

/* fuse.c: how many of a node's first arguments a chain may make. */
size_t chained_arity(const Node *node);

/* An op that can be chained is no placeholder, so no feed stands in for its inputs. */
static inline const Edge *chained_edge(const Node *node, size_t argument) {
    return node->bindings[argument].edges;
}

/* fuse.c: has a node take over those of its inputs that can be links of its chain. */
void fuse_inputs(const Evaluator *evaluator, NodePlan *nodes, const Node *node, Call *call);

/* fuse_run.c: runs a node whose chain has members, and those members with it. */
bool run_fused(const Evaluator *evaluator, const Node *node);

/* stream_run.c: for an edge that brings a lazy tensor. It makes `operand`, which is described, lazy
 * too, or else it loads the edge's. */
bool gather_lazy(const Evaluator *evaluator, const Node *node, const Argument *argument,
                 const Edge *edge, Tensor *operand);

/* stream_run.c: these give elements to what is lazy. */
bool load_output(const Evaluator *evaluator, const Node *node, size_t output);
bool load_fetch(const Evaluator *evaluator, const Edge *fetch);

/* stream_run.c: in place of call_run. The node's outputs may be left waiting for a pass. */
bool run_streamed(const Evaluator *evaluator, const Node *node, const Call *call);

/* stream_run.c: runs every node of a graph that streams, in as few passes as their edges allow. */
bool run_in_sweeps(const Evaluator *evaluator);

/* Points an error that has no location at the node. Always false. */
static inline bool blame_node(Task *task, const Node *node) {
    if (!task->error.location)
        task->error.location = node->location;
    return false;
}
