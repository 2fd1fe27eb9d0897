#include "core/drivers/linalg/indexed.h"

#include "core/drivers/common/convert.h"
#include "core/drivers/elementwise/elementwise.h"
#include "core/drivers/linalg/product.h"
#include "core/drivers/move/view.h"
#include "core/drivers/reduce/reduce.h"
#include "core/kernels/elementwise/arithmetic.h"
#include "core/kernels/reduce/reduce.h"

static Strides strides_along(const Equation *equation, const Indexed *operand, const Term *order) {
    ptrdiff_t strides[SUBSCRIPTS] = {0};
    View whole = view_of(&operand->tensor);
    for (int i = 0; i < operand->term.rank; i++)
        strides[operand->term.subscripts[i]] += whole.axes.strides[i];
    Strides axes = {0};
    for (int i = 0; i < order->rank; i++)
        strides_append(&axes, (size_t)equation->sizes[order->subscripts[i]],
                       strides[order->subscripts[i]]);
    return axes;
}

/* Without elements yet, and with the dtype of `like`. */
static Indexed described(const Equation *equation, const Indexed *like, Term term) {
    return (Indexed){{like->tensor.dtype, equation_shape(equation, &term)}, term, term_set(&term)};
}

/* The operand takes over the result, even an unfinished one, so that one place releases both. */
static bool replace(Indexed *operand, const Indexed *result, bool done) {
    tensor_release(&operand->tensor);
    *operand = *result;
    return done;
}

bool indexed_arrange(Task *task, const Equation *equation, Indexed *operand, Term order) {
    Indexed result = described(equation, operand, order);
    View view = {&operand->tensor, 0, strides_along(equation, operand, &order)};
    return replace(operand, &result, view_to_tensor(task, &view, &result.tensor));
}

static const Indexed *larger_of(const Indexed *a, const Indexed *b) {
    return tensor_count(&a->tensor) >= tensor_count(&b->tensor) ? a : b;
}

/* Sets `aligned` to borrow the operand, in a shape that broadcasts to that of `order`. */
static bool align(Task *task, const Equation *equation, Indexed *operand, const Term *order,
                  Tensor *aligned) {
    if (!indexed_arrange(task, equation, operand, term_filtered(order, operand->set)))
        return false;
    *aligned = operand->tensor;
    aligned->shape = equation_shape(equation, order);
    for (int i = 0; i < order->rank; i++)
        if (!term_axis_in(order, i, operand->set))
            aligned->shape.dims[i] = 1;
    return true;
}

static bool multiply_elements(Task *task, const Equation *equation, Indexed *a, Indexed *b) {
    SubscriptSet all = a->set | b->set;
    const Indexed *larger = larger_of(a, b);
    Term order =
        larger->set == all ? larger->term : term_merged(&equation->output, &a->term, &b->term, all);
    Indexed products = described(equation, a, order);
    BlockKernel *kernel = arithmetic_kernels()->of[a->tensor.dtype][ARITHMETIC_MULTIPLY];
    Tensor x, y;
    return replace(a, &products,
                   align(task, equation, a, &order, &x) && align(task, equation, b, &order, &y) &&
                       tensor_allocate(task, &products.tensor) &&
                       map_elements(task, &(Mapping){kernel, 1, {&x, &y}, &products.tensor}));
}

static bool has_run(const Term *term, const Term *run) {
    return memmem(term->subscripts, (size_t)term->rank, run->subscripts, (size_t)run->rank) != NULL;
}

/* Describes an operand as matrices of `down` by `across`. It is copied only if it must be. */
static bool as_factor(Task *task, const Equation *equation, Indexed *operand, const Term *batch,
                      const Term *down, const Term *across, Factor *factor) {
    const Term *term = &operand->term;
    SubscriptSet matrix = term_set(down) | term_set(across);
    bool fits = has_run(term, down) && has_run(term, across) && term_ends_in(term, matrix);
    if (!fits &&
        !indexed_arrange(task, equation, operand, term_merged(batch, down, across, operand->set)))
        return false;
    bool is_transposed = term_ends_in(term, term_set(down));
    Strides outer = strides_along(equation, operand, is_transposed ? across : down);
    size_t leading =
        outer.rank ? (size_t)outer.strides[outer.rank - 1] : equation_size(equation, matrix);
    *factor =
        (Factor){&operand->tensor, strides_along(equation, operand, batch), leading, is_transposed};
    return true;
}

static bool multiply_as_matrices(Task *task, const Equation *equation, Indexed *a, Indexed *b,
                                 SubscriptSet kept) {
    /* The output's last axis is best among the columns, where it needs no transposing. */
    bool swaps = term_ends_in(&equation->output, a->set & ~b->set);
    Indexed *left = swaps ? b : a, *right = swaps ? a : b;
    Term batch = term_merged(&equation->output, &a->term, &b->term, a->set & b->set & kept);
    Term rows = term_filtered(&left->term, ~right->set);
    Term columns = term_filtered(&right->term, ~left->set);
    Term depth = term_filtered(&larger_of(a, b)->term, ~kept);

    Product product = {.rows = equation_size(equation, term_set(&rows)),
                       .columns = equation_size(equation, term_set(&columns)),
                       .depth = equation_size(equation, term_set(&depth))};
    Indexed sums = described(equation, a, term_merged(&batch, &rows, &columns, kept));
    return replace(a, &sums,
                   as_factor(task, equation, left, &batch, &rows, &depth, &product.a) &&
                       as_factor(task, equation, right, &batch, &depth, &columns, &product.b) &&
                       multiply_matrices(task, &product, &sums.tensor));
}

static bool sum_floats(Task *task, const Equation *equation, Indexed *operand, SubscriptSet kept) {
    AxisSet axes = 0;
    for (int i = 0; i < operand->term.rank; i++)
        axes |= (AxisSet)term_axis_in(&operand->term, i, ~kept) << i;
    const Reducer *reducer = reduce_kernels()->of[operand->tensor.dtype][false][REDUCE_SUM];
    Indexed sums = described(equation, operand, term_filtered(&operand->term, kept));
    return replace(operand, &sums,
                   tensor_allocate(task, &sums.tensor) &&
                       reduce(task, reducer, &operand->tensor, axes, &sums.tensor, NULL));
}

/* The `sum` op refuses an integer that overflows. A product with ones wraps like the rest. */
static bool sum_integers(Task *task, const Equation *equation, Indexed *operand,
                         SubscriptSet kept) {
    Indexed ones = described(equation, operand, term_filtered(&operand->term, ~kept));
    Element one = element_of(ones.tensor.dtype, 1);
    bool done = tensor_allocate(task, &ones.tensor) && tensor_fill(task, &ones.tensor, &one) &&
                multiply_as_matrices(task, equation, operand, &ones, kept);
    tensor_release(&ones.tensor);
    return done;
}

bool indexed_sum(Task *task, const Equation *equation, Indexed *operand, SubscriptSet kept) {
    if ((operand->set & ~kept) == 0)
        return true;
    return dtype_in(operand->tensor.dtype, DTYPES_FLOAT)
               ? sum_floats(task, equation, operand, kept)
               : sum_integers(task, equation, operand, kept);
}

bool indexed_multiply(Task *task, const Equation *equation, Indexed *a, Indexed *b,
                      SubscriptSet kept) {
    int rank = __builtin_popcountll((uint64_t)kept) + __builtin_popcountll((uint64_t)(kept >> 64));
    if (rank > MAX_RANK)
        return task_fail(
            task, ERROR_TOO_LARGE, NULL,
            "a partial result of einsum has %d dimensions, and the limit on rank is %d", rank,
            MAX_RANK);
    /* As matrices, both factors of "ij,ij->j" would have to be transposed first. */
    bool sums_down =
        a->set == b->set && term_ends_in(&a->term, kept) && dtype_in(a->tensor.dtype, DTYPES_FLOAT);
    if (kept == (a->set | b->set) || sums_down)
        return multiply_elements(task, equation, a, b) && indexed_sum(task, equation, a, kept);
    return multiply_as_matrices(task, equation, a, b, kept);
}
