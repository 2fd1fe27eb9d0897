/* What the elementwise ops have in common. */
#pragma once

#include "core/op/op.h"

/* The `cost` of a block that compares its operands' strings. Broadcasting can repeat a very long
 * comparison, and a piece must still end soon. */
size_t cost_of_comparing_texts(const Call *call);

/* The `infer` of an op whose arguments are all operands. */
bool infer_elementwise(Call *call);

/* The `run` of an elementwise op: allocates the output, then does as map_elements. */
bool run_elementwise(Call *call, BlockPlan block);

/* The whole `run` of such an op, if its `block` always has a kernel. */
bool run_block(Call *call);

#define ONE_OPERAND .arguments = {{"x", ARG_VALUE, "The operand."}}, .infer = infer_elementwise
#define TWO_OPERANDS                                                                               \
    .arguments = {{"x", ARG_VALUE, "The first operand."},                                          \
                  {"y", ARG_VALUE, "The second operand. It and x broadcast together."}},           \
    .infer = infer_elementwise
