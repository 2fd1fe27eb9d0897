/* Each input first loses its axes of size 1, its repeated subscripts, and those that nothing else
 * needs. Then the cheapest pair is multiplied, again and again, until one tensor is left. */
#include "core/drivers/linalg/contract.h"

#include "core/drivers/common/convert.h"
#include "core/drivers/linalg/indexed.h"
#include "core/drivers/linalg/product.h"

enum { PAIR_COST = 100 }; /* of weighing one pair, in nanoseconds */

typedef struct Contraction {
    Task *task;
    const Equation *equation;
    SubscriptSet output;
    Indexed operands[MAX_TERMS];
    size_t count;
} Contraction;

/* The subscripts that at least one, two and three operands have. */
typedef struct SubscriptCounts {
    SubscriptSet once, twice, thrice;
} SubscriptCounts;

static SubscriptCounts counts_of(const Contraction *work) {
    SubscriptCounts counts = {0};
    for (size_t i = 0; i < work->count; i++) {
        counts.thrice |= counts.twice & work->operands[i].set;
        counts.twice |= counts.once & work->operands[i].set;
        counts.once |= work->operands[i].set;
    }
    return counts;
}

static bool take_inputs(Contraction *work, const Tensor *inputs) {
    const Equation *equation = work->equation;
    for (size_t i = 0; i < equation->input_count; i++) {
        Indexed *operand = &work->operands[work->count++];
        *operand = (Indexed){tensor_share(&inputs[i]), equation->inputs[i]};
        for (int axis = 0; axis < operand->term.rank; axis++)
            if (inputs[i].shape.dims[axis] > 1)
                operand->set |= subscript_bit(operand->term.subscripts[axis]);
        /* Halves are rounded once, at the end. */
        DType dtype = equation->input_count > 1 ? dtype_computed(inputs[i].dtype) : inputs[i].dtype;
        if (!indexed_arrange(work->task, equation, operand,
                             term_filtered(&operand->term, operand->set)) ||
            !convert_tensor(work->task, &operand->tensor, dtype))
            return false;
    }
    return true;
}

static bool sum_lone_subscripts(Contraction *work) {
    SubscriptSet needed = work->output | counts_of(work).twice;
    for (size_t i = 0; i < work->count; i++)
        if (!indexed_sum(work->task, work->equation, &work->operands[i], needed))
            return false;
    return true;
}

typedef struct Pair {
    size_t first, second;
    SubscriptSet kept;
    size_t cost;
} Pair;

static Pair cheapest_pair(const Contraction *work) {
    SubscriptSet needed_later = work->output | counts_of(work).thrice;
    Pair best = {0};
    for (size_t second = 1; second < work->count; second++) {
        for (size_t first = 0; first < second; first++) {
            SubscriptSet a = work->operands[first].set, b = work->operands[second].set;
            SubscriptSet kept = (a ^ b) | (a & b & needed_later);
            size_t cost = saturating_add(equation_size(work->equation, a | b),
                                         equation_size(work->equation, kept));
            if (second == 1 || cost < best.cost)
                best = (Pair){first, second, kept, cost};
        }
    }
    return best;
}

static bool multiply_operands(Contraction *work) {
    while (work->count > 1) {
        Pair pair = cheapest_pair(work);
        Indexed *a = &work->operands[pair.first], *b = &work->operands[pair.second];
        if (!indexed_multiply(work->task, work->equation, a, b, pair.kept))
            return false;
        tensor_release(&b->tensor);
        *b = work->operands[--work->count];
    }
    return true;
}

static SubscriptSet every_subscript(void) {
    return subscript_bit(SUBSCRIPTS) - 1;
}

bool contract(Task *task, const Equation *equation, const Tensor *inputs, Tensor *output) {
    if (equation_size(equation, every_subscript()) == 0)
        return tensor_allocate_zeros(task, output);
    Contraction work = {task, equation, term_set(&equation->output)};
    Indexed *result = work.operands;
    bool done = take_inputs(&work, inputs) && sum_lone_subscripts(&work) &&
                multiply_operands(&work) && convert_tensor(task, &result->tensor, output->dtype) &&
                indexed_arrange(task, equation, result, equation->output);
    if (done)
        tensor_view(output, &result->tensor, 0);
    for (size_t i = 0; i < work.count; i++)
        tensor_release(&work.operands[i].tensor);
    return done;
}

size_t contraction_cost(const Equation *equation) {
    size_t count = equation->input_count;
    return saturating_add(saturating_multiply(count, equation_size(equation, every_subscript())),
                          count * count * count * PAIR_COST);
}
