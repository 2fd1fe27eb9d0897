/* The output is cut into blocks that fit the cache: a few whole rows, or part of one long row. An
 * operand lies in the same pattern under every block. If that is not contiguous, it is spread out
 * into scratch memory, and stays there for as long as the blocks need the same elements. So a
 * scalar or a narrow row is spread once, and the kernel always gets long contiguous runs. */
#include "core/drivers/elementwise.h"

#include "core/convert.h"
#include "core/drivers/broadcast.h"
#include "core/drivers/cursor.h"
#include "core/pool.h"

enum {
    BLOCK = 1024,
    LONG_RUN = 16, /* elements that are worth a call to memcpy */
    STAMP = 32,    /* bytes of a repeated element that are written at once */
};

/* How an operand lies under the output. */
typedef struct Layout {
    const Tensor *tensor;
    Strides blocks;          /* from each block's first element to the next's */
    bool is_contiguous;      /* under a block. If not, the rest says how it lies: */
    uint16_t offsets[BLOCK]; /* of each run, from the block's first element */
    uint16_t run;
    bool run_repeats; /* one element */
} Layout;

typedef struct Plan {
    const Mapping *mapping;
    size_t arity;
    Layout layouts[MAX_OPERANDS];
    size_t slab;  /* elements in the axis that is cut and those inside it */
    size_t block; /* elements in each of a slab's blocks but the last */
} Plan;

/* What one thread last made of an operand. */
typedef struct Scratch {
    size_t offset, count;
    Text spread[BLOCK + STAMP / sizeof(Text)]; /* the widest element; a stamp may overrun */
    float widened[BLOCK];
} Scratch;

/* Gives each operand its strides over the output, innermost first. Axes of size 1 are dropped, and
 * neighbours merge when every operand treats them alike. */
static void collapse_axes(const Plan *plan, Strides axes[]) {
    const Shape *shape = &plan->mapping->output->shape;
    for (int back = 1, previous = -1; back <= shape->rank; back++) {
        size_t size = (size_t)dim_from_end(shape, back);
        if (size == 1)
            continue;
        int stretched = 0;
        for (size_t i = 0; i < plan->arity; i++)
            stretched |= (dim_from_end(&plan->mapping->operands[i]->shape, back) == 1) << i;
        for (size_t i = 0; i < plan->arity; i++) {
            const Shape *own = &plan->mapping->operands[i]->shape;
            if (stretched == previous)
                axes[i].sizes[axes[i].rank - 1] *= size;
            else if (stretched >> i & 1)
                strides_append(&axes[i], size, 0);
            else
                strides_append(&axes[i], size, shape_product(own, own->rank - back + 1, own->rank));
        }
        previous = stretched;
    }
    for (size_t i = 0; i < plan->arity; i++)
        if (axes[i].rank == 0)
            strides_append(&axes[i], 1, 1);
}

/* A block takes `rows` positions of the axis `cut`, and the whole of each axis inside it. */
static void lay_out(Layout *layout, const Strides *axes, int cut, size_t rows) {
    Strides within;
    within.rank = layout->blocks.rank = 0;
    for (int axis = axes->rank - 1; axis > cut; axis--)
        strides_append(&layout->blocks, axes->sizes[axis], axes->strides[axis]);
    strides_append(&layout->blocks, divide_up(axes->sizes[cut], rows),
                   axes->strides[cut] * (ptrdiff_t)rows);

    layout->is_contiguous = true;
    for (int axis = cut; axis >= 0; axis--) {
        size_t size = axis == cut ? rows : axes->sizes[axis];
        strides_append(&within, size, axes->strides[axis]);
        layout->is_contiguous &= size == 1 || axes->strides[axis] != 0;
    }
    if (layout->is_contiguous)
        return;

    layout->run_repeats = axes->strides[0] == 0;
    bool has_runs = layout->run_repeats || within.sizes[cut] >= LONG_RUN;
    layout->run = has_runs ? (uint16_t)within.sizes[--within.rank] : 1;
    Cursor cursor;
    cursor_start(&cursor, &within, 0);
    for (size_t i = 0, runs = strides_count(&within); i < runs; i++, cursor_advance(&cursor))
        layout->offsets[i] = (uint16_t)cursor.offset;
}

/* The output is not empty. */
static void plan_blocks(Plan *plan, const Mapping *mapping) {
    plan->mapping = mapping;
    plan->arity = 1;
    while (plan->arity < MAX_OPERANDS && mapping->operands[plan->arity])
        plan->arity++;
    Strides axes[MAX_OPERANDS] = {0};
    collapse_axes(plan, axes);

    const size_t *sizes = axes->sizes;
    size_t room = min_size(BLOCK, grain_for(mapping->cost)), row = 1;
    int cut = 0;
    while (cut + 1 < axes->rank && row * sizes[cut] <= room)
        row *= sizes[cut++];
    size_t rows = min_size(room / row, sizes[cut]);
    plan->slab = row * sizes[cut];
    plan->block = row * rows;
    for (size_t i = 0; i < plan->arity; i++) {
        plan->layouts[i].tensor = mapping->operands[i];
        lay_out(&plan->layouts[i], &axes[i], cut, rows);
    }
}

/* Writes whole stamps, so a short run is one store. The next run overwrites what is too much. */
static ALWAYS_INLINE void repeat(char *restrict to, const char *element, size_t run, size_t size) {
    char stamp[STAMP];
    for (size_t at = 0; at < STAMP; at += size)
        memcpy(stamp + at, element, size);
    for (size_t at = 0; at < run * size; at += STAMP)
        memcpy(to + at, stamp, STAMP);
}

static ALWAYS_INLINE void spread_sized(char *restrict to, const char *restrict from,
                                       const Layout *layout, size_t count, size_t size) {
    size_t run = layout->run;
    const uint16_t *offset = layout->offsets;
    for (const char *end = to + count * size; to < end; to += run * size) {
        const char *source = from + *offset++ * size;
        if (run == 1)
            memcpy(to, source, size);
        else if (layout->run_repeats)
            repeat(to, source, run, size);
        else
            memcpy(to, source, run * size);
    }
}

/* With its size a constant, moving an element is one instruction. */
static void spread(void *to, const void *from, const Layout *layout, size_t count) {
    size_t size = dtype_size(layout->tensor->dtype);
    if (size == 1)
        spread_sized(to, from, layout, count, 1);
    else if (size == 2)
        spread_sized(to, from, layout, count, 2);
    else if (size == 4)
        spread_sized(to, from, layout, count, 4);
    else if (size == 8)
        spread_sized(to, from, layout, count, 8);
    else
        spread_sized(to, from, layout, count, sizeof(Text));
}

/* The operand's elements under a block, as the kernel takes them. */
static const void *fetch(const Layout *layout, size_t offset, size_t count, Scratch *scratch) {
    DType dtype = layout->tensor->dtype;
    const void *source = tensor_at(layout->tensor, offset);
    const void *stored = layout->is_contiguous ? source : scratch->spread;
    bool is_half = dtype_in(dtype, DTYPES_HALF);
    if (offset != scratch->offset || count > scratch->count) {
        if (!layout->is_contiguous)
            spread(scratch->spread, source, layout, count);
        if (is_half)
            convert_elements(scratch->widened, DTYPE_FLOAT32, stored, dtype, count);
        scratch->offset = offset;
        scratch->count = count;
    }
    return is_half ? scratch->widened : stored;
}

static bool compute(const Mapping *mapping, const void *const operands[], size_t at, size_t count) {
    const Tensor *output = mapping->output;
    if (!dtype_in(output->dtype, DTYPES_HALF))
        return mapping->kernel(tensor_at(output, at), operands, count);
    float results[BLOCK];
    if (!mapping->kernel(results, operands, count))
        return false;
    convert_elements(tensor_at(output, at), output->dtype, results, DTYPE_FLOAT32, count);
    return true;
}

static bool map_piece(void *context, size_t begin, size_t end) {
    const Plan *plan = context;
    Cursor cursors[MAX_OPERANDS];
    Scratch scratch[MAX_OPERANDS];
    for (size_t i = 0; i < plan->arity; i++) {
        cursor_start(&cursors[i], &plan->layouts[i].blocks, begin);
        scratch[i].offset = scratch[i].count = 0;
    }
    size_t blocks_in_slab = divide_up(plan->slab, plan->block);
    size_t in_slab = begin % blocks_in_slab * plan->block;
    size_t at = begin / blocks_in_slab * plan->slab + in_slab;
    for (size_t block = begin; block < end; block++) {
        size_t count = min_size(plan->block, plan->slab - in_slab);
        const void *operands[MAX_OPERANDS];
        for (size_t i = 0; i < plan->arity; i++) {
            operands[i] = fetch(&plan->layouts[i], cursors[i].offset, count, &scratch[i]);
            cursor_advance(&cursors[i]);
        }
        if (!compute(plan->mapping, operands, at, count))
            return false;
        at += count;
        in_slab = in_slab + count < plan->slab ? in_slab + count : 0;
    }
    return true;
}

bool map_elements(Task *task, const Mapping *mapping) {
    if (tensor_count(mapping->output) == 0)
        return true;
    Plan plan;
    plan_blocks(&plan, mapping);
    return parallel_for(task, strides_count(&plan.layouts->blocks),
                        grain_for(plan.block * mapping->cost), map_piece, &plan);
}

static size_t longest_text(const Tensor *tensor) {
    const Text *texts = tensor->data;
    size_t longest = 0;
    for (size_t i = 0, count = tensor_count(tensor); i < count; i++)
        longest = max_size(longest, texts[i].length);
    return longest;
}

/* A comparison ends with the shorter text. */
size_t cost_of_comparing_texts(const Mapping *mapping) {
    size_t longest = 0, second = 0;
    for (size_t i = 0; i < MAX_OPERANDS && mapping->operands[i]; i++) {
        size_t length = longest_text(mapping->operands[i]);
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

bool run_elementwise(Call *call, BlockKernel *kernel, size_t cost) {
    Mapping mapping = {kernel, cost, .output = call_allocate(call, 0)};
    for (int i = 0; i < MAX_OPERANDS; i++)
        mapping.operands[i] = call_tensor(call, i);
    return mapping.output && map_elements(call->task, &mapping);
}
