#include "core/drivers/elementwise/elementwise.h"

#include "core/drivers/elementwise/chain.h"
#include "core/kernels/elementwise/arithmetic.h"
#include "core/kernels/elementwise/complex.h"

bool map_elements(Task *task, const Mapping *mapping) {
    if (tensor_count(mapping->output) == 0)
        return true;
    Chain chain;
    Link link = {mapping->kernel, mapping->output->dtype};
    chain_start(&chain);
    for (; link.arity < MAX_OPERANDS && mapping->operands[link.arity]; link.arity++)
        link.operands[link.arity] = chain_add_leaf(&chain, mapping->operands[link.arity]);
    chain_add_link(&chain, link, mapping->cost);
    chain_close(&chain, &mapping->output->shape);
    return chain_fill(task, &chain, mapping->output);
}

bool tensor_add(Task *task, Tensor *output, const Tensor *x, const Tensor *y) {
    BlockKernel *add = arithmetic_kernels()->of[x->dtype][ARITHMETIC_ADD];
    return map_elements(task, &(Mapping){add, 1, {x, y}, output});
}

bool tensor_subtract(Task *task, Tensor *output, const Tensor *x, const Tensor *y) {
    BlockKernel *subtract = arithmetic_kernels()->of[x->dtype][ARITHMETIC_SUBTRACT];
    return map_elements(task, &(Mapping){subtract, 1, {x, y}, output});
}

bool tensor_add_to(Task *task, Tensor *total, const Tensor *addend) {
    Tensor before = *total;
    *total = tensor_described(&before);
    BlockKernel *add = dtype_in(total->dtype, DTYPES_COMPLEX)
                           ? complex_kernels()->of[total->dtype]->arithmetic[ARITHMETIC_ADD]
                           : arithmetic_kernels()->of[total->dtype][ARITHMETIC_ADD];
    bool done = tensor_allocate(task, total) &&
                map_elements(task, &(Mapping){add, 1, {&before, addend}, total});
    tensor_release(&before);
    return done;
}
