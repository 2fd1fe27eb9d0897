/* A lazy reshape. The axes of the two shapes fall into spans that hold equally many elements, as
 * [6] and [2, 3] do. Within a span, what a region wants lies between its first element and its
 * last. So the input's box around those is read, and the region is a strided view of that. If the
 * box would hold much else, the region is read in halves. */
#include "core/stream/reshape.h"

#include "core/drivers/move/view.h"
#include "core/stream/internal.h"
#include "core/stream/regions/paste.h"

enum {
    MAX_HALVINGS = 64 + MAX_RANK,
    READ_COST = 1 << 14, /* elements that cost as much to read and drop as a further read would */
};

typedef struct AxisSpan {
    int in, in_end, out, out_end;
} AxisSpan;

typedef struct Reshaped {
    Derived derived;
    Shape shape;
    AxisSpan spans[2 * MAX_RANK];
    int span_count;
} Reshaped;

/* An axis of size 1 is a span of its own, unless it is inside another. */
static void find_spans(Reshaped *reshaped) {
    const Shape *from = &reshaped->derived.input.shape, *to = &reshaped->shape;
    for (int in = 0, out = 0; in < from->rank || out < to->rank;) {
        AxisSpan *span = &reshaped->spans[reshaped->span_count++];
        *span = (AxisSpan){.in = in, .out = out};
        int64_t taken = 1, given = 1;
        if (out < to->rank && to->dims[out] == 1)
            out++;
        else
            taken = from->dims[in++];
        while (taken != given)
            if (taken < given)
                taken *= from->dims[in++];
            else
                given *= to->dims[out++];
        span->in_end = in;
        span->out_end = out;
    }
}

static bool is_one_axis(AxisSpan span) {
    return span.in_end - span.in == 1 && span.out_end - span.out == 1;
}

/* What to read for a region, and where the region lies in that. */
typedef struct Cover {
    Region box;
    View view;
    int wasteful_axis; /* of the region: the one to halve, if any */
} Cover;

/* Sets the span's ranges of the box around two offsets, and gives the offset of its first element.
 */
static int64_t enclose(const Shape *shape, AxisSpan span, int64_t first, int64_t last,
                       Region *box) {
    int64_t start = 0;
    bool has_parted = false;
    for (int i = span.in; i < span.in_end; i++) {
        int64_t stride = (int64_t)shape_product(shape, i + 1, span.in_end);
        int64_t low = has_parted ? 0 : first / stride % shape->dims[i];
        int64_t high = has_parted ? shape->dims[i] - 1 : last / stride % shape->dims[i];
        box->axes[i] = range_of(low, 1, high - low + 1);
        start += low * stride;
        has_parted |= low != high;
    }
    return start;
}

/* `stride` is the box's for the span's last axis. Gives the elements that the box has in the span.
 */
static size_t cover_span(const Reshaped *reshaped, AxisSpan span, const Region *region,
                         size_t stride, Cover *cover) {
    Strides *axes = &cover->view.axes;
    if (is_one_axis(span)) {
        cover->box.axes[span.in] = region->axes[span.out];
        axes->strides[span.out] = (ptrdiff_t)stride;
        return (size_t)region->axes[span.out].count;
    }
    int64_t first = 0, last = 0;
    size_t wanted = 1, boxed = 1;
    int outermost = -1;
    for (int i = span.out_end - 1; i >= span.out; i--) {
        SliceRange range = region->axes[i];
        int64_t inner = (int64_t)shape_product(&reshaped->shape, i + 1, span.out_end);
        first += range.start * inner;
        last += range_last(range) * inner;
        wanted *= (size_t)range.count;
        axes->strides[i] = range.count > 1 ? range.step * inner * (ptrdiff_t)stride : 0;
        outermost = range.count > 1 ? i : outermost;
    }
    int64_t start = enclose(&reshaped->derived.input.shape, span, first, last, &cover->box);
    cover->view.offset += (first - start) * (ptrdiff_t)stride;
    for (int i = span.in; i < span.in_end; i++)
        boxed *= (size_t)cover->box.axes[i].count;
    if (boxed > wanted + wanted / 4)
        cover->wasteful_axis = outermost;
    return boxed;
}

static void find_cover(const Reshaped *reshaped, const Region *region, Cover *cover) {
    *cover = (Cover){{reshaped->derived.input.shape.rank}, .wasteful_axis = -1};
    cover->view.axes.rank = region->rank;
    for (int i = 0; i < region->rank; i++)
        cover->view.axes.sizes[i] = (size_t)region->axes[i].count;
    size_t count = 1;
    for (int i = reshaped->span_count - 1; i >= 0; i--)
        count *= cover_span(reshaped, reshaped->spans[i], region, count, cover);
    int axis = cover->wasteful_axis;
    if (axis >= 0 && count <= block_elements() &&
        count / (size_t)region->axes[axis].count <= READ_COST)
        cover->wasteful_axis = -1;
}

static bool read_cover(const Reshaped *reshaped, Task *task, Cover *cover, Tensor *block) {
    const Derived *derived = &reshaped->derived;
    Tensor boxed;
    cover->view.tensor = &boxed;
    bool done = (derived->streamer
                     ? read_through_strip(derived->streamer, &derived->input, &cover->box, &boxed)
                     : region_read(task, &derived->input, &cover->box, &boxed)) &&
                view_read(task, &cover->view, block);
    cover->view.tensor = NULL;
    tensor_release(&boxed);
    return done;
}

/* The parts wait on a stack, and count their positions within the region. */
static bool read_in_halves(const Reshaped *reshaped, Task *task, const Region *region,
                           Tensor *whole) {
    Region *parts = task_allocate_raw(task, MAX_HALVINGS * sizeof *parts);
    if (!parts || !tensor_allocate(task, whole))
        return false;
    parts[0] = region_whole(&whole->shape);
    for (size_t count = 1; count > 0;) {
        Region *part = &parts[count - 1], wanted = region_pick(region, part);
        Cover cover;
        find_cover(reshaped, &wanted, &cover);
        if (cover.wasteful_axis >= 0) {
            parts[count] = *part;
            SliceRange *early = &parts[count++].axes[cover.wasteful_axis];
            early->count /= 2;
            part->axes[cover.wasteful_axis].start += early->count;
            part->axes[cover.wasteful_axis].count -= early->count;
            continue;
        }
        Tensor block = {whole->dtype, region_shape(part)};
        bool done =
            read_cover(reshaped, task, &cover, &block) && paste_block(task, whole, part, &block);
        tensor_release(&block);
        if (!done)
            return false;
        count--;
    }
    paste_finish(whole);
    return true;
}

static bool read_reshaped(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    const Reshaped *reshaped = (const Reshaped *)lazy;
    Cover cover;
    find_cover(reshaped, region, &cover);
    return cover.wasteful_axis < 0 ? read_cover(reshaped, task, &cover, block)
                                   : read_in_halves(reshaped, task, region, block);
}

static void expect_reshaped(Lazy *lazy, Task *task, const Region *region) {
    const Reshaped *reshaped = (const Reshaped *)lazy;
    Cover cover;
    find_cover(reshaped, region, &cover);
    if (cover.wasteful_axis < 0)
        region_expect(task, &reshaped->derived.input, &cover.box);
}

static int64_t greatest_divisor(int64_t a, int64_t b) {
    return b == 0 ? a : greatest_divisor(b, a % b);
}

/* Where axes are split or merged, a tile is as few whole rows of the input's tiles as make whole
 * rows of the output. */
static void tile_span(Reshaped *reshaped, AxisSpan span) {
    const Tensor *input = &reshaped->derived.input;
    const Tiling *from = &input->lazy->tiling;
    Tiling *to = &reshaped->derived.lazy.tiling;
    if (is_one_axis(span)) {
        to->sizes[span.out] = from->sizes[span.in];
        to->shifts[span.out] = from->shifts[span.in];
        to->whole |= (AxisSet)axis_in(span.in, from->whole) << span.out;
        return;
    }
    bool is_tiled = false;
    for (int i = span.in; i < span.in_end; i++)
        is_tiled |= from->sizes[i] > 1;
    if (!is_tiled || span.out == span.out_end)
        return;
    size_t rows =
        min_size(max_size(1, (size_t)from->sizes[span.in]), (size_t)input->shape.dims[span.in]);
    int64_t taken = (int64_t)(rows * shape_product(&input->shape, span.in + 1, span.in_end));
    int64_t given = (int64_t)shape_product(&reshaped->shape, span.out + 1, span.out_end);
    to->sizes[span.out] = taken / greatest_divisor(taken, given);
    for (int i = span.out + 1; i < span.out_end; i++)
        to->sizes[i] = reshaped->shape.dims[i];
}

bool reshape_lazily(Task *task, Streamer *streamer, const Tensor *input, Tensor *output) {
    if (shape_equals(&input->shape, &output->shape)) {
        output->lazy = input->lazy;
        return true;
    }
    Reshaped *reshaped = derive(task, streamer, input, output, sizeof *reshaped, expect_reshaped);
    if (!reshaped)
        return false;
    reshaped->derived.lazy.read = read_reshaped;
    reshaped->shape = output->shape;
    find_spans(reshaped);
    for (int i = 0; i < reshaped->span_count; i++)
        tile_span(reshaped, reshaped->spans[i]);
    return true;
}

bool reshape_any(Streamer *streamer, const Tensor *input, Tensor *output) {
    if (input->lazy)
        return reshape_lazily(streamer->task, streamer, input, output);
    tensor_view(output, input, 0);
    return true;
}

bool stream_reshape(Call *call) {
    return reshape_lazily(call->task, call->streamer, call_tensor(call, 0), call->outputs);
}

const Tensor *before_reshaping(const Tensor *tensor) {
    const Tensor *source = tensor;
    while (source->lazy && source->lazy->read == read_reshaped)
        source = &((const Derived *)source->lazy)->input;
    return has_tiles(source) && source->shape.rank < MAX_RANK ? source : tensor;
}
