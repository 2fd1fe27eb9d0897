/* The strided copy. It cuts the work into blocks that fit the cache and cover whole cache lines on
 * both sides. Within a block the order hardly matters, so the kernel gets a long axis. */
#include "core/drivers/move/view.h"
#include "core/kernels/common/cache.h"
#include "core/kernels/move/move.h"
#include "core/kernels/move/transpose.h"
#include "core/runtime/pool.h"

#include <assert.h>
#include <stdlib.h>

enum {
    MAX_ITEM_BYTES = 1024, /* bytes of a contiguous row that move as one item */
    READ_BYTES = 4096,     /* that a block reads in one place, where it can */
    WRITE_BYTES = 512,     /* and writes */
    BLOCK_BYTES = 1 << 14, /* the least in a block */
    SHORT_LOOP = 16,       /* items that do not repay a call of a kernel */
};

typedef struct Axis {
    size_t size;
    size_t extent;      /* of a block */
    ptrdiff_t to, from; /* steps in bytes */
} Axis;

typedef struct Copy {
    char *to;
    const char *from;
    size_t width; /* of an item */
    bool exceeds_cache;
    int rank;
    Axis axes[MAX_RANK]; /* innermost first */
} Copy;

/* Drops the axes of size 1, joins those that continue each other, and widens the item. */
static void collapse_axes(Copy *copy, const Strides *to, const Strides *from) {
    ptrdiff_t element = (ptrdiff_t)copy->width;
    for (int i = to->rank; i-- > 0;) {
        Axis axis = {to->sizes[i], 1, to->strides[i] * element, from->strides[i] * element};
        Axis *last = copy->rank > 0 ? &copy->axes[copy->rank - 1] : NULL;
        if (axis.size == 1)
            continue;
        if (!last && axis.to == (ptrdiff_t)copy->width && axis.from == axis.to &&
            axis.size * copy->width <= MAX_ITEM_BYTES)
            copy->width *= axis.size;
        else if (last && axis.to == last->to * (ptrdiff_t)last->size &&
                 axis.from == last->from * (ptrdiff_t)last->size)
            last->size *= axis.size;
        else
            copy->axes[copy->rank++] = axis;
    }
    if (copy->rank == 0)
        copy->axes[copy->rank++] = (Axis){.size = 1, .extent = 1};
}

static size_t block_bytes(const Copy *copy) {
    size_t bytes = copy->width;
    for (int i = 0; i < copy->rank; i++)
        bytes *= copy->axes[i].extent;
    return bytes;
}

/* Stretches the block along an axis until `bytes` for each step add up to `wanted`, if they can. */
static void stretch(Axis *axis, size_t bytes, size_t wanted) {
    axis->extent = max_size(axis->extent, min_size(axis->size, divide_up(wanted, bytes)));
}

/* The axis with the least step in the source that is more than `step`, if there is one. */
static Axis *next_in_source(Copy *copy, ptrdiff_t step) {
    Axis *next = NULL;
    for (Axis *axis = copy->axes; axis < copy->axes + copy->rank; axis++)
        if (labs(axis->from) > step && (!next || labs(axis->from) < labs(next->from)))
            next = axis;
    return next;
}

static void choose_block(Copy *copy) {
    /* A row that repeats one item reads next to nothing, wherever that lies. */
    size_t run = copy->axes[0].from == 0 ? READ_BYTES : copy->width;
    for (Axis *axis = next_in_source(copy, 0); axis && run < READ_BYTES;
         axis = next_in_source(copy, labs(axis->from))) {
        stretch(axis, run, READ_BYTES);
        run *= axis->extent;
    }
    run = copy->width;
    for (Axis *axis = copy->axes; axis < copy->axes + copy->rank; axis++) {
        stretch(axis, run, WRITE_BYTES);
        stretch(axis, block_bytes(copy) / axis->extent, BLOCK_BYTES);
        run *= axis->extent;
    }
}

/* The axis along which the source is contiguous, if the block can be transposed in squares. */
static int axis_to_transpose(const Copy *block) {
    size_t width = block->width, side = SQUARE_BYTES / width;
    if (side < 2 || side * width != SQUARE_BYTES || block->axes[0].to != (ptrdiff_t)width ||
        block->axes[0].from == 0 || block->axes[0].size < side)
        return -1;
    for (int i = 1; i < block->rank; i++)
        if (block->axes[i].from == (ptrdiff_t)width && block->axes[i].size >= side &&
            block->axes[i].size * block->axes[0].size > SHORT_LOOP)
            return i;
    return -1;
}

/* The innermost axis that is long enough for a loop, or else the longest. */
static int axis_to_loop(const Copy *block) {
    int best = 0;
    for (int i = 1; i < block->rank && block->axes[best].size < SHORT_LOOP; i++)
        if (block->axes[i].size > block->axes[best].size)
            best = i;
    return best;
}

static void copy_block(const Copy *block) {
    int across = axis_to_transpose(block), along = across < 0 ? axis_to_loop(block) : 0;
    Strides to_rest, from_rest;
    to_rest.rank = from_rest.rank = 0;
    for (int i = block->rank; i-- > 0;) {
        if (i != along && i != across && block->axes[i].size > 1) {
            strides_append(&to_rest, block->axes[i].size, block->axes[i].to);
            strides_append(&from_rest, block->axes[i].size, block->axes[i].from);
        }
    }
    const MoveKernels *kernels = move_kernels();
    const Axis *axis = &block->axes[along];
    Cursor to, from;
    cursor_start(&to, &to_rest, 0);
    cursor_start(&from, &from_rest, 0);
    for (size_t left = strides_count(&to_rest); left > 0; left--) {
        if (across < 0)
            kernels->copy(block->to + to.offset, axis->to, block->from + from.offset, axis->from,
                          axis->size, block->width);
        else
            transpose_kernels()->transpose(block->to + to.offset, block->axes[across].to,
                                           block->from + from.offset, axis->from,
                                           block->axes[across].size, axis->size, block->width,
                                           block->exceeds_cache);
        cursor_advance(&to);
        cursor_advance(&from);
    }
}

static bool copy_blocks(void *context, size_t begin, size_t end) {
    const Copy *whole = context;
    Copy block = *whole;
    for (size_t number = begin; number < end; number++) {
        block.to = whole->to;
        block.from = whole->from;
        size_t rest = number;
        for (int i = 0; i < whole->rank; i++) {
            const Axis *axis = &whole->axes[i];
            size_t blocks = divide_up(axis->size, axis->extent);
            size_t start = rest % blocks * axis->extent;
            block.axes[i].size = min_size(axis->extent, axis->size - start);
            block.to += (ptrdiff_t)start * axis->to;
            block.from += (ptrdiff_t)start * axis->from;
            rest /= blocks;
        }
        copy_block(&block);
    }
    return true;
}

bool view_copy(Task *task, const View *to, const View *from) {
    assert(to->axes.rank == from->axes.rank);
    assert(dtype_size(to->tensor->dtype) == dtype_size(from->tensor->dtype));
    if (strides_count(&to->axes) == 0)
        return true;
    Copy copy = {tensor_at(to->tensor, (size_t)to->offset),
                 tensor_at(from->tensor, (size_t)from->offset), dtype_size(to->tensor->dtype)};
    copy.exceeds_cache = exceeds_cache(strides_count(&to->axes) * copy.width);
    collapse_axes(&copy, &to->axes, &from->axes);
    choose_block(&copy);
    size_t blocks = 1;
    for (int i = 0; i < copy.rank; i++)
        blocks *= divide_up(copy.axes[i].size, copy.axes[i].extent);
    return parallel_for(task, blocks, grain_for(block_bytes(&copy) / MOVED_BYTES_PER_NS),
                        copy_blocks, &copy);
}
