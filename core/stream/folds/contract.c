/* The largest factor is cut into blocks, and the op is run on each with the matching region of
 * every other. Where a sum crosses blocks, their products are added up in a wide dtype and rounded
 * once. */
#include "core/stream/folds/contract.h"

#include "core/drivers/common/convert.h"
#include "core/drivers/elementwise/elementwise.h"
#include "core/stream/folds/fold.h"

enum { MIN_DEPTH = 64 }; /* of a block's sums, for keeping its other axes whole to pay */

typedef struct Contraction {
    Folding folding;
    Equation equation;
    int first_argument;
    const Tensor *factors[MAX_TERMS];
    size_t leader;           /* the factor that is cut */
    int axis_of[SUBSCRIPTS]; /* in the leader, or WHOLE_AXIS */
} Contraction;

/* The region of a tensor that matches one of the leader. */
static Region region_matching(const Contraction *self, const Term *term, const Shape *shape,
                              const Region *led) {
    Region region = region_whole(shape);
    for (int i = 0; i < shape->rank; i++) {
        int axis = self->axis_of[term->subscripts[i]];
        if (axis != WHOLE_AXIS && shape->dims[i] > 1)
            region.axes[i] = led->axes[axis];
    }
    return region;
}

static Region region_of_factor(const Contraction *self, size_t factor, const Region *led) {
    return region_matching(self, &self->equation.inputs[factor], &self->factors[factor]->shape,
                           led);
}

/* Runs the op in `dtype`. The caller releases `blocks`, which start as all zeros. */
static bool multiply_blocks(const Contraction *self, const Region *region, const Tensor *led,
                            DType dtype, Tensor *blocks, Tensor *product) {
    Call call = *self->folding.call;
    call.dtype = dtype;
    for (size_t i = 0; i < self->equation.input_count; i++) {
        Region needed = region_of_factor(self, i, region);
        if (i == self->leader)
            blocks[i] = tensor_share(led);
        else if (!stream_read(call.streamer, self->factors[i], &needed, &blocks[i]))
            return false;
        if (!convert_tensor(call.task, &blocks[i], dtype))
            return false;
    }
    const Tensor *given[MAX_ARGUMENTS] = {0};
    for (size_t i = 0, at = (size_t)self->first_argument; i < self->equation.input_count;
         i += call.operands[at++].count)
        given[at] = &blocks[i];
    return call_on_blocks(&call, given, product);
}

static DType dtype_of_sums(DType dtype) {
    return dtype_in(dtype, DTYPES_COMPLEX) ? DTYPE_COMPLEX128
           : dtype_in(dtype, DTYPES_FLOAT) ? DTYPE_FLOAT64
                                           : dtype;
}

static bool take_product(Folding *folding, Part *part, const Region *region, const Tensor *led) {
    const Contraction *self = (Contraction *)folding;
    Task *task = folding->call->task;
    DType dtype = folding->call->dtype;
    bool is_alone = part->is_ending && part->taken == 0;
    Tensor latest = {0}, *sums = part->state, *product = part->taken ? &latest : sums;
    Tensor *blocks = task_allocate(task, self->equation.input_count, sizeof *blocks);
    bool done = blocks &&
                multiply_blocks(self, region, led, is_alone ? dtype : dtype_computed(dtype), blocks,
                                product) &&
                (is_alone || convert_tensor(task, product, dtype_of_sums(dtype))) &&
                (part->taken == 0 || tensor_add_to(task, sums, &latest)) &&
                (!part->is_ending || convert_tensor(task, sums, dtype));
    for (size_t i = 0; blocks && i < self->equation.input_count; i++)
        tensor_release(&blocks[i]);
    tensor_release(&latest);
    if (done)
        part_give_state(part, 1);
    return done;
}

/* The most elements that a block of the leader calls for, in the result or in another factor. */
static size_t largest_match(const Contraction *self) {
    const Folding *folding = &self->folding;
    Region led = region_whole(&folding->inputs[0]->shape);
    Cut cut = folding_cut(folding, &led);
    for (int i = 0; i < led.rank; i++)
        led.axes[i].count = cut.block[i] < led.axes[i].count ? cut.block[i] : led.axes[i].count;
    Region match =
        region_matching(self, &self->equation.output, &folding->call->outputs->shape, &led);
    size_t largest = region_count(&match);
    for (size_t i = 0; i < self->equation.input_count; i++) {
        match = region_of_factor(self, i, &led);
        if (i != self->leader && self->factors[i]->lazy)
            largest = max_size(largest, region_count(&match));
    }
    return largest;
}

/* Another lazy factor would be read again for each cut of an axis that it lacks. */
static AxisSet axes_best_whole(const Contraction *self) {
    const Term *led = &self->equation.inputs[self->leader];
    const Shape *shape = &self->factors[self->leader]->shape;
    AxisSet whole = 0;
    size_t count = 1;
    for (int axis = 0; axis < led->rank; axis++) {
        for (size_t i = 0; i < self->equation.input_count; i++)
            if (self->factors[i]->lazy &&
                !term_axis_in(led, axis, term_set(&self->equation.inputs[i])))
                whole |= (AxisSet)1 << axis;
        count *= axis_in(axis, whole) ? (size_t)shape->dims[axis] : 1;
    }
    return count <= max_whole_elements() / MIN_DEPTH ? whole : 0;
}

static void choose_cut(Contraction *self) {
    Folding *folding = &self->folding;
    folding->whole = axes_best_whole(self);
    folding->elements = block_elements();
    size_t best = folding->elements, least = largest_match(self);
    while (least > block_elements() && (folding->elements /= 2) > 0) {
        size_t largest = largest_match(self);
        best = largest < least ? folding->elements : best;
        least = min_size(least, largest);
    }
    folding->elements = best;
}

/* Of equals, the one that is closest to how it is stored. */
static bool leads(const Tensor *factor, const Tensor *leader) {
    size_t count = tensor_count(factor), most = tensor_count(leader);
    if (!factor->lazy || !leader->lazy)
        return !leader->lazy && (factor->lazy || count > most);
    return count > most || (count == most && factor->lazy->depth < leader->lazy->depth);
}

/* False if the leader has a subscript twice. */
static bool map_axes(Contraction *self) {
    const Term *led = &self->equation.inputs[self->leader], *output = &self->equation.output;
    Folding *folding = &self->folding;
    for (int i = 0; i < SUBSCRIPTS; i++)
        self->axis_of[i] = WHOLE_AXIS;
    for (int i = 0; i < led->rank; i++) {
        if (folding->inputs[0]->shape.dims[i] == 1)
            continue;
        if (self->axis_of[led->subscripts[i]] != WHOLE_AXIS)
            return false;
        self->axis_of[led->subscripts[i]] = i;
        folding->axes |= (AxisSet)!term_axis_in(led, i, term_set(output)) << i;
    }
    for (int i = 0; i < output->rank; i++)
        folding->along[i] = self->axis_of[output->subscripts[i]];
    return true;
}

/* A small factor is read once, and not for each block. */
static bool load_small_factors(Contraction *self) {
    Streamer *streamer = self->folding.call->streamer;
    for (size_t i = 0; i < self->equation.input_count; i++) {
        const Tensor *factor = self->factors[i];
        if (i == self->leader || !factor->lazy ||
            tensor_count(factor) == tensor_count(self->factors[self->leader]) ||
            !stream_can_keep(tensor_count(factor), dtype_size(factor->dtype)))
            continue;
        Tensor *loaded = stream_hold(streamer);
        if (!loaded)
            return false;
        *loaded = tensor_share(factor);
        self->factors[i] = loaded;
        if (!stream_load(streamer, loaded))
            return false;
    }
    return true;
}

bool stream_contraction(Call *call, int first_argument, const Equation *equation) {
    Contraction *self = task_allocate(call->task, 1, sizeof *self);
    if (!self)
        return false;
    self->equation = *equation;
    self->first_argument = first_argument;
    bool has_empty = false;
    for (size_t i = 0, at = (size_t)first_argument; i < equation->input_count; at++) {
        for (size_t j = 0; j < call->operands[at].count; j++, i++) {
            self->factors[i] = &call->operands[at].tensors[j];
            self->leader = leads(self->factors[i], self->factors[self->leader]) ? i : self->leader;
            has_empty |= tensor_count(self->factors[i]) == 0;
        }
    }
    const Tensor *leader = self->factors[self->leader];
    self->folding = (Folding){call,
                              {leader},
                              .take = take_product,
                              .state_size = 3 * dtype_size(dtype_of_sums(call->dtype))};
    if (has_empty || !map_axes(self) ||
        (!leader->lazy && stream_can_keep(tensor_count(call->outputs), dtype_size(call->dtype))))
        return stream_in_memory(call);
    if (!load_small_factors(self))
        return false;
    choose_cut(self);
    return stream_fold(&self->folding);
}
