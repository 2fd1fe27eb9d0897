/* The one driver for ops that make each result from the elements at the same position, once their
 * operands have been broadcast. */
#pragma once

#include "core/kernels/block.h"
#include "core/op.h"

typedef struct Mapping {
    BlockKernel *kernel;
    size_t cost;                          /* roughly its nanoseconds an element */
    const Tensor *operands[MAX_OPERANDS]; /* NULL after the last; each broadcasts to `output` */
    Tensor *output;                       /* allocated */
} Mapping;

/* False if the task has stopped or the kernel was false, which is for the caller to explain. */
bool map_elements(Task *task, const Mapping *mapping);

/* The `cost` of a block that compares its operands' strings. Broadcasting can repeat a very long
 * comparison, and a piece must still end soon. */
size_t cost_of_comparing_texts(const Call *call);

/* The `infer` of an op whose arguments are all operands. */
bool infer_elementwise(Call *call);

/* For its `run`: allocates the output, then does as map_elements. */
bool run_elementwise(Call *call, BlockPlan block);

/* The whole `run` of such an op, if its `block` always has a kernel. */
bool run_block(Call *call);

#define ONE_OPERAND .arguments = {{"x", ARG_VALUE, "The operand."}}, .infer = infer_elementwise
#define TWO_OPERANDS                                                                               \
    .arguments = {{"x", ARG_VALUE, "The first operand."},                                          \
                  {"y", ARG_VALUE, "The second operand. It and x broadcast together."}},           \
    .infer = infer_elementwise
