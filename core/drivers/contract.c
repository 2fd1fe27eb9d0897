/* Each input first loses its axes of size 1, its repeated subscripts, and those that nothing else
 * needs. Then the cheapest pair is multiplied, again and again, until one tensor is left. */
#include "core/drivers/contract.h"

#include "core/convert.h"
#include "core/drivers/product.h"
#include "core/drivers/reduce.h"
#include "core/drivers/view.h"
#include "core/kernels/reduce.h"

enum { PAIR_COST = 100 }; /* of weighing one pair, in nanoseconds */

typedef struct Indexed {
    Tensor tensor; /* one reference */
    Term term;
    SubscriptSet set;
} Indexed;

typedef struct Contraction {
    Task *task;
    const Equation *equation;
    SubscriptSet output;
    Indexed operands[MAX_TERMS];
    size_t count;
} Contraction;

static SubscriptSet set_of(const Term *term) {
    SubscriptSet set = 0;
    for (int i = 0; i < term->rank; i++)
        set |= subscript_bit(term->subscripts[i]);
    return set;
}

/* `term`, followed by those of `source` that are `wanted` and new to it. They must fit. */
static Term extended(Term term, const Term *source, SubscriptSet wanted) {
    wanted &= ~set_of(&term);
    for (int i = 0; i < source->rank; i++) {
        SubscriptSet bit = subscript_bit(source->subscripts[i]);
        if (wanted & bit)
            term.subscripts[term.rank++] = source->subscripts[i];
        wanted &= ~bit;
    }
    return term;
}

static Term filtered(const Term *source, SubscriptSet wanted) {
    return extended((Term){0}, source, wanted);
}

static Term joined(const Term *first, const Term *second, const Term *third) {
    return extended(extended(*first, second, set_of(second)), third, set_of(third));
}

static bool ends_in(const Term *term, SubscriptSet set) {
    return term->rank > 0 && (set & subscript_bit(term->subscripts[term->rank - 1]));
}

static size_t size_of(const Equation *equation, SubscriptSet set) {
    size_t size = 1;
    for (int i = 0; set; i++, set >>= 1)
        if (set & 1)
            size = saturating_multiply(size, (size_t)equation->sizes[i]);
    return size;
}

/* A repeated subscript goes along the diagonal, and an absent one stays in place. */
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

static Indexed described(const Contraction *work, DType dtype, Term term) {
    return (Indexed){{dtype, term_shape(work->equation, &term)}, term, set_of(&term)};
}

/* The operand takes over the result, even an unfinished one, so that one place releases both. */
static bool replace(Indexed *operand, const Indexed *result, bool done) {
    tensor_release(&operand->tensor);
    *operand = *result;
    return done;
}

static bool rearrange(const Contraction *work, Indexed *operand, Term order) {
    Indexed result = described(work, operand->tensor.dtype, order);
    View view = {&operand->tensor, 0, strides_along(work->equation, operand, &order)};
    return replace(operand, &result, view_to_tensor(work->task, &view, &result.tensor));
}

static bool has_run(const Term *term, const Term *run) {
    return memmem(term->subscripts, (size_t)term->rank, run->subscripts, (size_t)run->rank) != NULL;
}

/* Describes an operand as matrices of `down` by `across`. It is copied only if it must be. */
static bool as_factor(const Contraction *work, Indexed *operand, const Term *batch,
                      const Term *down, const Term *across, Factor *factor) {
    SubscriptSet matrix = set_of(down) | set_of(across);
    bool fits = has_run(&operand->term, down) && has_run(&operand->term, across) &&
                (!matrix || ends_in(&operand->term, matrix));
    if (!fits && !rearrange(work, operand, joined(batch, down, across)))
        return false;
    bool is_transposed = ends_in(&operand->term, set_of(down));
    Strides outer = strides_along(work->equation, operand, is_transposed ? across : down);
    size_t leading =
        outer.rank ? (size_t)outer.strides[outer.rank - 1] : size_of(work->equation, matrix);
    *factor = (Factor){&operand->tensor, strides_along(work->equation, operand, batch), leading,
                       is_transposed};
    return true;
}

static int count_of(SubscriptSet set) {
    return __builtin_popcountll((uint64_t)set) + __builtin_popcountll((uint64_t)(set >> 64));
}

/* Replaces `result`, which is one of the two, with their product summed over all but `kept`. */
static bool multiply_pair(const Contraction *work, Indexed *a, Indexed *b, SubscriptSet kept,
                          Indexed *result) {
    const Equation *equation = work->equation;
    if (count_of(kept) > MAX_RANK)
        return task_fail(
            work->task, ERROR_TOO_LARGE, NULL,
            "a partial result of einsum has %d dimensions, and the limit on rank is %d",
            count_of(kept), MAX_RANK);
    /* With nothing to sum, a batch of 1 by 1 products gives any order without a copy. */
    SubscriptSet summed = (a->set | b->set) & ~kept;
    SubscriptSet batched = summed ? a->set & b->set & kept : kept;
    Term batch = filtered(&equation->output, batched);
    batch = extended(extended(batch, &a->term, batched), &b->term, batched);
    Term rows = filtered(&a->term, kept & ~batched), columns = filtered(&b->term, kept & ~batched);
    const Indexed *larger = tensor_count(&a->tensor) >= tensor_count(&b->tensor) ? a : b;
    Term depth = filtered(&larger->term, summed);

    Product product = {.rows = size_of(equation, set_of(&rows)),
                       .columns = size_of(equation, set_of(&columns)),
                       .depth = size_of(equation, summed)};
    Indexed sums = described(work, a->tensor.dtype, joined(&batch, &rows, &columns));
    return replace(result, &sums,
                   as_factor(work, a, &batch, &rows, &depth, &product.a) &&
                       as_factor(work, b, &batch, &depth, &columns, &product.b) &&
                       multiply_matrices(work->task, &product, &sums.tensor));
}

/* The `sum` op refuses an integer that overflows. A product with ones wraps like the rest. */
static bool sum_integers(const Contraction *work, Indexed *operand, SubscriptSet kept) {
    Indexed ones = described(work, operand->tensor.dtype, filtered(&operand->term, ~kept));
    uint64_t one;
    convert_elements(&one, ones.tensor.dtype, &(int64_t){1}, DTYPE_INT64, 1);
    bool done = tensor_allocate(work->task, &ones.tensor) &&
                tensor_fill(work->task, &ones.tensor, &one) &&
                multiply_pair(work, &ones, operand, kept, operand);
    tensor_release(&ones.tensor);
    return done;
}

static bool sum_floats(const Contraction *work, Indexed *operand, SubscriptSet kept) {
    DType dtype = operand->tensor.dtype;
    AxisSet axes = 0;
    for (int i = 0; i < operand->term.rank; i++)
        axes |= (AxisSet) !(kept & subscript_bit(operand->term.subscripts[i])) << i;
    Indexed sums = described(work, dtype, filtered(&operand->term, kept));
    return replace(operand, &sums,
                   tensor_allocate(work->task, &sums.tensor) &&
                       reduce(work->task, reduce_kernels()->of[dtype][false][REDUCE_SUM],
                              &operand->tensor, axes, &sums.tensor, NULL));
}

/* The subscripts that at least one, two and three operands have. */
typedef struct Census {
    SubscriptSet once, twice, thrice;
} Census;

static Census census_of(const Contraction *work) {
    Census census = {0};
    for (size_t i = 0; i < work->count; i++) {
        census.thrice |= census.twice & work->operands[i].set;
        census.twice |= census.once & work->operands[i].set;
        census.once |= work->operands[i].set;
    }
    return census;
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
        DType dtype = equation->input_count > 1 ? product_dtype(inputs[i].dtype) : inputs[i].dtype;
        if (!rearrange(work, operand, filtered(&operand->term, operand->set)) ||
            !convert_tensor(work->task, &operand->tensor, dtype))
            return false;
    }
    return true;
}

static bool sum_lone_subscripts(Contraction *work) {
    SubscriptSet needed = work->output | census_of(work).twice;
    for (size_t i = 0; i < work->count; i++) {
        Indexed *operand = &work->operands[i];
        SubscriptSet kept = operand->set & needed;
        if (kept != operand->set &&
            !(dtype_in(operand->tensor.dtype, DTYPES_FLOAT) ? sum_floats(work, operand, kept)
                                                            : sum_integers(work, operand, kept)))
            return false;
    }
    return true;
}

typedef struct Pair {
    size_t first, second;
    SubscriptSet kept;
    size_t cost;
} Pair;

static Pair cheapest_pair(const Contraction *work) {
    SubscriptSet needed_later = work->output | census_of(work).thrice;
    Pair best = {0};
    for (size_t second = 1; second < work->count; second++) {
        for (size_t first = 0; first < second; first++) {
            SubscriptSet a = work->operands[first].set, b = work->operands[second].set;
            SubscriptSet kept = (a ^ b) | (a & b & needed_later);
            size_t cost =
                saturating_add(size_of(work->equation, a | b), size_of(work->equation, kept));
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
        /* The output's last axis is best among the columns, where it needs no transposing. */
        bool swaps = ends_in(&work->equation->output, a->set & ~b->set);
        if (!multiply_pair(work, swaps ? b : a, swaps ? a : b, pair.kept, a))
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
    if (size_of(equation, every_subscript()) == 0)
        return tensor_allocate(task, output) && tensor_fill(task, output, &(uint64_t){0});
    Contraction work = {task, equation, set_of(&equation->output)};
    Indexed *result = work.operands;
    bool done = take_inputs(&work, inputs) && sum_lone_subscripts(&work) &&
                multiply_operands(&work) && convert_tensor(task, &result->tensor, output->dtype) &&
                rearrange(&work, result, equation->output);
    if (done)
        tensor_view(output, &result->tensor, 0);
    for (size_t i = 0; i < work.count; i++)
        tensor_release(&work.operands[i].tensor);
    return done;
}

size_t contraction_cost(const Equation *equation) {
    size_t count = equation->input_count;
    return saturating_add(saturating_multiply(count, size_of(equation, every_subscript())),
                          count * count * count * PAIR_COST);
}
