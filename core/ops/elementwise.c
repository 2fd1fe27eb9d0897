#include "core/ops/elementwise.h"

#include "core/drivers/elementwise/elementwise.h"
#include "core/tensor/broadcast.h"

static size_t longest_text(const Tensor *tensor) {
    const Text *texts = tensor->data;
    size_t longest = 0;
    for (size_t i = 0, count = tensor_count(tensor); i < count; i++)
        longest = max_size(longest, texts[i].length);
    return longest;
}

/* A comparison ends with the shorter text. So of two operands either one bounds it, and the one
 * with fewer elements is quicker to measure. */
size_t cost_of_comparing_texts(const Call *call) {
    const Tensor *x = call_tensor(call, 0), *y = call_tensor(call, 1);
    if (y && !call_tensor(call, 2))
        return 4 + longest_text(tensor_count(x) < tensor_count(y) ? x : y) / 64;
    size_t longest = 0, second = 0;
    for (int i = 0; i < MAX_OPERANDS && call_tensor(call, i); i++) {
        size_t length = longest_text(call_tensor(call, i));
        second = max_size(second, min_size(longest, length));
        longest = max_size(longest, length);
    }
    return 4 + second / 64;
}

/* Blames an argument, and names the earlier one that it clashes with. */
static bool fail_to_broadcast(Call *call, int argument) {
    const Shape *shape = &call_tensor(call, argument)->shape;
    Shape unused;
    int other = 0;
    while (shape_broadcast(&unused, &call_tensor(call, other)->shape, shape))
        other++;
    return call_fail(call, argument, ERROR_BAD_SHAPE,
                     "%s has shape %s and %s has shape %s, which do not broadcast: counting from "
                     "the last, each pair of dimensions must be equal, or one of them 1",
                     call_name(call, other), shape_label(&call_tensor(call, other)->shape).text,
                     call_name(call, argument), shape_label(shape).text);
}

bool infer_elementwise(Call *call) {
    Shape shape = {0};
    for (int i = 0; i < MAX_OPERANDS && call_tensor(call, i); i++)
        if (!shape_broadcast(&shape, &shape, &call_tensor(call, i)->shape))
            return fail_to_broadcast(call, i);
    call->outputs->shape = shape;
    return true;
}

bool run_elementwise(Call *call, BlockPlan block) {
    Mapping mapping = {block.kernel, block.cost, .output = call_allocate(call, 0)};
    for (size_t i = 0; i < MAX_OPERANDS; i++)
        mapping.operands[i] = call_tensor(call, block_argument(block, i));
    return mapping.output && map_elements(call->task, &mapping);
}

bool run_block(Call *call) {
    return run_elementwise(call, call->op->block(call));
}
