/* The steps that planning and running share. Private to this folder. */
#pragma once

#include "core/graph/graph.h"

/* dtypes.c: sets the node's `read_dtype` and `call_dtype`, which stay unknown if an input's is. */
bool resolve_dtypes(Task *task, Node *node);

/* dtypes.c: the dtype in which an argument gets what an edge brings. */
DType operand_dtype(const Node *node, const Argument *argument, const Edge *edge);

/* call.c: if the argument is a list, has the task's error start with the position in it at fault.
 * Always false. */
bool blame_position(Task *task, const Argument *argument, size_t position);

/* call.c: what an edge brings, as far as it is known. NULL if its node has no such output. */
const Tensor *edge_tensor(const Edge *edge);
bool edge_check(Task *task, const Edge *edge);

/* call.c: has a source's node hold its elements; a literal's, as `dtype`. */
bool read_source(Graph *graph, Node *node, DType dtype, bool is_guess);

typedef enum Need { NEED_INFERENCE_VALUES, NEED_ALL_VALUES } Need;

/* call.c: gathers a node's operands, in their dtypes. Close the call whatever happens. */
bool call_open(Call *call, Graph *graph, Node *node, Need need);
void call_close(Call *call, Graph *graph);

/* call.c: describes the node's outputs, as far as the call's operands allow. */
bool call_infer(Call *call, Node *node);

/* run.c: runs a node's op. A `chain`, unless NULL, makes its first operand. */
bool run_alone(Graph *graph, Node *node, const struct Chain *chain);

/* fuse.c: has a settled node take over those of its inputs that can be links of its chain. */
void fuse_inputs(Node *node, Call *call);

/* fuse.c: runs a node whose chain has members, and those members with it. */
bool run_fused(Graph *graph, Node *node);

/* Points an error that has no location at the node. Always false. */
static inline bool blame_node(Task *task, const Node *node) {
    if (!task->error.location)
        task->error.location = node->location;
    return false;
}
