#include "core/stream/map.h"

#include "core/arguments/axes.h"
#include "core/stream/internal.h"
#include "core/stream/reshape.h"

void *stream_lazy_output(Call *call, size_t output, size_t size) {
    LazyOutput *made = task_allocate(call->task, 1, size);
    if (!made)
        return NULL;
    *made = (LazyOutput){{.max_elements = max_read_elements(), .depth = 1}, call, output};
    for (size_t i = 0; i < MAX_ARGUMENTS; i++) {
        for (size_t j = 0; j < call->operands[i].count; j++) {
            const Lazy *operand = call->operands[i].tensors[j].lazy;
            made->lazy.depth = max_size(made->lazy.depth, operand ? operand->depth + 1 : 0);
            limit_blocks(&made->lazy, &call->operands[i].tensors[j]);
        }
    }
    call->outputs[output].lazy = &made->lazy;
    return made;
}

bool stream_by_reading(Call *call, bool (*read)(Lazy *, Task *, const Region *, Tensor *)) {
    LazyOutput *output = stream_lazy_output(call, 0, sizeof *output);
    if (output)
        output->lazy.read = read;
    return output != NULL;
}

typedef struct Mapped {
    LazyOutput base;
    const AxisMap *maps;
    AxisSet cut_axes;        /* of the outputs: those that some argument runs along */
    size_t deepest_argument; /* read first, so that no other's block waits in memory meanwhile */
} Mapped;

static Region operand_region(const AxisMap *map, const Tensor *operand, const Region *region) {
    Region needed = region_whole(&operand->shape);
    for (int i = 0; i < needed.rank; i++)
        if (map->axes[i] != WHOLE_AXIS && operand->shape.dims[i] != 1)
            needed.axes[i] = region->axes[map->axes[i]];
    return needed;
}

static void expect_mapped(Lazy *lazy, Task *task, const Region *region) {
    const Mapped *mapped = (const Mapped *)lazy;
    const Operand *operands = mapped->base.call->operands;
    for (size_t i = 0; i < MAX_ARGUMENTS; i++) {
        for (size_t j = 0; mapped->maps[i].is_cut && j < operands[i].count; j++) {
            Region needed = operand_region(&mapped->maps[i], &operands[i].tensors[j], region);
            region_expect(task, &operands[i].tensors[j], &needed);
        }
    }
}

/* Sets `*blocks` to an array in the arena, whose tensors the caller releases. */
static bool read_argument(const Mapped *mapped, size_t argument, const Region *region,
                          Tensor **blocks) {
    const Call *call = mapped->base.call;
    const Operand *operand = &call->operands[argument];
    if (!mapped->maps[argument].is_cut || operand->count == 0)
        return true;
    bool done = (*blocks = task_allocate(call->task, operand->count, sizeof(Tensor))) != NULL;
    for (size_t i = 0; done && i < operand->count; i++) {
        Region needed = operand_region(&mapped->maps[argument], &operand->tensors[i], region);
        done = stream_read(call->streamer, &operand->tensors[i], &needed, &(*blocks)[i]);
    }
    return done;
}

/* The op's message counts positions within the block. */
static bool blame_block(const Call *call, const Region *region) {
    const Error *error = &call->task->error;
    int64_t starts[MAX_RANK], any = 0;
    for (int i = 0; i < region->rank; i++)
        any |= starts[i] = region->axes[i].start;
    if (any && is_mistake(error->code) && strchr(error->detail, '['))
        task_replace_detail(call->task, "%s (in the block that starts at %s)", error->detail,
                            dims_label(starts, (size_t)region->rank).text);
    return blame_call(call);
}

/* The op gives the whole of each axis that is not cut, and the region may want less. */
static bool compute_block(const Mapped *mapped, Tensor *const blocks[MAX_ARGUMENTS],
                          const Region *region, Tensor *block) {
    const Call *call = mapped->base.call;
    Tensor outputs[MAX_NAMED_OUTPUTS] = {0};
    Region wanted = *region;
    for (int i = 0; i < wanted.rank; i++)
        if (axis_in(i, mapped->cut_axes))
            wanted.axes[i] = range_of(0, 1, region->axes[i].count);
    bool done = (call_on_blocks(call, (const Tensor *const *)blocks, outputs) ||
                 blame_block(call, region)) &&
                region_read(call->task, &outputs[mapped->base.output], &wanted, block);
    for (size_t i = 0; i < call->output_count; i++)
        tensor_release(&outputs[i]);
    return done;
}

static bool read_mapped(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    (void)task;
    const Mapped *mapped = (const Mapped *)lazy;
    Tensor *blocks[MAX_ARGUMENTS] = {0};
    bool done = true;
    for (size_t n = 0; done && n < MAX_ARGUMENTS; n++) {
        size_t argument = (mapped->deepest_argument + n) % MAX_ARGUMENTS;
        done = read_argument(mapped, argument, region, &blocks[argument]);
    }
    done = done && compute_block(mapped, blocks, region, block);
    for (size_t i = 0; i < MAX_ARGUMENTS; i++)
        for (size_t j = 0; blocks[i] && j < mapped->base.call->operands[i].count; j++)
            tensor_release(&blocks[i][j]);
    return done;
}

/* What the operands that are cut imply for every output. A line is one position of the cut axes. */
typedef struct Survey {
    Mapped model;
    const Tensor *largest; /* of those that are lazy, and so the one whose tiles count */
    size_t depth;
    size_t line; /* the most elements that any tensor has in one */
} Survey;

static void adopt_tiles(Tiling *tiling, const AxisMap *map, const Tensor *operand) {
    const Tiling *own = &operand->lazy->tiling;
    *tiling = (Tiling){0};
    for (int i = 0; i < operand->shape.rank; i++) {
        int8_t axis = map->axes[i];
        if (axis == WHOLE_AXIS || operand->shape.dims[i] == 1)
            continue;
        tiling->sizes[axis] = own->sizes[i];
        tiling->shifts[axis] = own->shifts[i];
        tiling->whole |= (AxisSet)axis_in(i, own->whole) << axis;
    }
}

static void survey_operand(Survey *survey, size_t argument, const Tensor *operand) {
    Mapped *model = &survey->model;
    const AxisMap *map = &model->maps[argument];
    size_t line = 1;
    for (int i = 0; i < operand->shape.rank; i++) {
        if (map->axes[i] == WHOLE_AXIS)
            line *= (size_t)operand->shape.dims[i];
        else if (operand->shape.dims[i] != 1)
            model->cut_axes |= (AxisSet)1 << map->axes[i];
    }
    survey->line = max_size(survey->line, line);
    if (!operand->lazy)
        return;
    if (operand->lazy->expect)
        model->base.lazy.expect = expect_mapped;
    if (operand->lazy->depth > survey->depth) {
        survey->depth = operand->lazy->depth;
        model->deepest_argument = argument;
    }
    size_t most = survey->largest ? tensor_count(survey->largest) : 0;
    if (tensor_count(operand) > most ||
        (tensor_count(operand) == most && !has_tiles(survey->largest))) {
        survey->largest = operand;
        adopt_tiles(&model->base.lazy.tiling, map, operand);
    }
}

static size_t line_of_output(const Tensor *output, AxisSet cut_axes) {
    Shape line = shape_reduced(&output->shape, cut_axes, false);
    return shape_count(&line);
}

static bool map_output(Call *call, size_t output, const Survey *survey) {
    Mapped *mapped = stream_lazy_output(call, output, sizeof *mapped);
    if (!mapped)
        return false;
    const Mapped *model = &survey->model;
    *mapped = (Mapped){mapped->base, model->maps, model->cut_axes, model->deepest_argument};
    Lazy *lazy = &mapped->base.lazy;
    lazy->read = read_mapped;
    lazy->expect = model->base.lazy.expect;
    lazy->tiling = model->base.lazy.tiling;
    lazy->tiling.whole |= ~model->cut_axes;
    lazy->max_elements = max_size(1, lazy->max_elements / survey->line) *
                         line_of_output(&call->outputs[output], model->cut_axes);
    return true;
}

bool stream_map(Call *call, const AxisMap maps[MAX_ARGUMENTS]) {
    AxisMap *kept = task_allocate_raw(call->task, MAX_ARGUMENTS * sizeof *kept);
    if (!kept)
        return false;
    Survey survey = {{.maps = memcpy(kept, maps, MAX_ARGUMENTS * sizeof *kept)}, .line = 1};
    for (int i = 0; i < MAX_ARGUMENTS; i++) {
        if (!maps[i].is_cut && !stream_load_argument(call, i))
            return false;
        for (size_t j = 0; maps[i].is_cut && j < call->operands[i].count; j++)
            survey_operand(&survey, (size_t)i, &call->operands[i].tensors[j]);
    }
    for (size_t i = 0; i < call->output_count; i++)
        survey.line =
            max_size(survey.line, line_of_output(&call->outputs[i], survey.model.cut_axes));
    if (survey.line > max_whole_elements())
        return stream_in_memory(call);
    for (size_t i = 0; i < call->output_count; i++)
        if (!map_output(call, i, &survey))
            return false;
    return true;
}

AxisMap axis_map_broadcast(const Tensor *operand, int rank, AxisSet whole) {
    AxisMap map = {true};
    for (int i = 0, axis = rank - operand->shape.rank; axis < rank; i++, axis++)
        map.axes[i] = (int8_t)(axis_in(axis, whole) ? WHOLE_AXIS : axis);
    return map;
}

AxisMap axis_map_around(const Tensor *output, int new_axis) {
    AxisMap map = {true};
    for (int i = 0; i < output->shape.rank - 1; i++)
        map.axes[i] = (int8_t)(i + (i >= new_axis));
    return map;
}

/* A list's tensors have the output's shape, or none. */
static bool map_elementwise(Call *call, int arguments) {
    AxisMap maps[MAX_ARGUMENTS] = {0};
    for (int i = 0; i < arguments; i++) {
        ArgumentKind kind = call->op->arguments[i].kind;
        if (call_tensor(call, i) && kind_traits[kind].max_rank == MAX_RANK)
            maps[i] = axis_map_broadcast(kind == ARG_VALUES ? call->outputs : call_tensor(call, i),
                                         call->outputs->shape.rank, 0);
    }
    return stream_map(call, maps);
}

/* The shape that every operand but the scalars had before it was flattened, or NULL. */
static const Shape *shape_before_flattening(const Call *call, int arguments, const Shape *flat) {
    const Shape *shape = NULL;
    for (int i = 0; i < arguments; i++) {
        for (size_t j = 0; j < call->operands[i].count; j++) {
            const Tensor *operand = &call->operands[i].tensors[j],
                         *source = before_reshaping(operand);
            if (operand->shape.rank == 0)
                continue;
            if (source == operand || !shape_equals(&operand->shape, flat) ||
                (shape && !shape_equals(shape, &source->shape)))
                return NULL;
            shape = &source->shape;
        }
    }
    return flat->rank == 1 ? shape : NULL;
}

const Shape *undo_flattening(Call *call, int arguments, const Shape *flat) {
    const Shape *shape = shape_before_flattening(call, arguments, flat);
    for (int i = 0; shape && i < arguments; i++) {
        for (size_t j = 0; j < call->operands[i].count; j++) {
            Tensor *operand = (Tensor *)&call->operands[i].tensors[j]; /* a kept call's own */
            if (operand->shape.rank > 0) {
                *operand = *before_reshaping(operand);
                operand->lazy->readers++;
            }
        }
    }
    return shape;
}

/* An op on flattened tensors goes before the flattening, so that a fold can still find their tiles.
 */
static bool stream_leading_elementwise(Call *call, int arguments) {
    const Shape *shape =
        call->output_count == 1 ? undo_flattening(call, arguments, &call->outputs->shape) : NULL;
    if (!shape)
        return map_elementwise(call, arguments);
    Shape flat = call->outputs->shape;
    call->outputs->shape = *shape;
    if (!map_elementwise(call, arguments))
        return false;
    Tensor mapped = *call->outputs;
    call->outputs->shape = flat;
    return !mapped.lazy || reshape_lazily(call->task, call->streamer, &mapped, call->outputs);
}

bool stream_elementwise(Call *call) {
    return stream_leading_elementwise(call, MAX_ARGUMENTS);
}

bool stream_first_elementwise(Call *call) {
    return stream_leading_elementwise(call, 1);
}
