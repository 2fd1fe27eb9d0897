/* A region is read in pieces of whole chunks, each a brief call, so that requests take turns on the
 * library's thread and can be stopped. */
#include "server/sources/netcdf/reader.h"

#include "core/drivers/move/slicing.h"
#include "core/runtime/budget.h"
#include "core/stream/regions/blocks.h"
#include "core/stream/regions/paste.h"
#include "server/sources/netcdf/library.h"
#include "server/sources/netcdf/values.h"

#include <stdlib.h>

enum {
    PIECE_BYTES = 2 << 20,
    PIECE_CHUNKS = 512,   /* HDF5 takes kilobytes for each that a call touches */
    RUN_COST = 4096,      /* bytes that can be copied in the time of a system call */
    CONTIGUOUS_RUN = 8192 /* elements that count as a chunk where there are none */
};

typedef struct Reader {
    Lazy lazy; /* first, so that a Lazy * is a Reader * */
    NetcdfVariable variable;
    DType dtype;
    Shape shape;
    size_t chunk[MAX_RANK], chunk_bytes;

    /* A filtered chunk that is larger than a block would be expanded for each block, so the last
     * one is kept. */
    bool keeps_chunk;
    Region kept_region;
    Tensor kept;
} Reader;

static size_t stored_size(const Reader *reader) {
    int type = reader->variable.type;
    return type == NC_CHAR     ? max_size(1, reader->variable.width)
           : type == NC_STRING ? sizeof(char *)
                               : dtype_size(reader->dtype);
}

typedef struct Fetch {
    const Reader *reader;
    Task *task;
    const Region *region;
    void *into;
    size_t cache; /* bytes that HDF5 may keep meanwhile, or 0 */
} Fetch;

/* A file that changes during the call may give anything, so that error comes first. */
static bool fetch(void *context) {
    const Fetch *call = context;
    const NetcdfVariable *variable = &call->reader->variable;
    size_t starts[MAX_RANK + 1], counts[MAX_RANK + 1];
    ptrdiff_t steps[MAX_RANK + 1];
    for (int axis = 0, rank = call->region->rank; axis <= rank; axis++) {
        SliceRange range =
            axis < rank ? call->region->axes[axis] : range_of(0, 1, (int64_t)variable->width);
        starts[axis] = (size_t)range.start;
        counts[axis] = (size_t)range.count;
        steps[axis] = range.step;
    }
    if (!task_continues(call->task) ||
        !netcdf_check_unchanged(variable->file, variable->edition, call->task))
        return false;
    if (call->cache)
        nc.set_var_chunk_cache(variable->group, variable->id, call->cache, 1, 1);
    int status = nc.get_vars(variable->group, variable->id, starts, counts, steps, call->into);
    if (call->cache)
        nc.set_var_chunk_cache(variable->group, variable->id, 1, 1, 1);
    return netcdf_check_unchanged(variable->file, variable->edition, call->task) &&
           library_check(call->task, status);
}

/* Of the region's elements along an axis, the most that one chunk has. */
static size_t count_in_chunk(const Reader *reader, const Region *region, int axis) {
    return min_size((size_t)region->axes[axis].count,
                    divide_up(reader->chunk[axis], (size_t)region->axes[axis].step));
}

/* With no cache, HDF5 makes a system call for each run of elements in an unfiltered chunk. That
 * suits a pixel's series, and little else. */
static bool needs_cache(const Reader *reader, const Region *region) {
    if (!reader->variable.chunk[0] || reader->variable.is_filtered ||
        reader->chunk_bytes > budget_limit() / 16)
        return false;
    size_t runs = 1;
    for (int axis = 0; axis < region->rank; axis++)
        if (axis + 1 < region->rank || region->axes[axis].step > 1)
            runs *= count_in_chunk(reader, region, axis);
    return runs > 1 + reader->chunk_bytes / RUN_COST;
}

static bool fetch_into(const Reader *reader, Task *task, const Region *region, void *into) {
    size_t cache = needs_cache(reader, region) ? reader->chunk_bytes : 0;
    size_t scratch =
        cache || reader->variable.is_filtered ? saturating_multiply(2, reader->chunk_bytes) : 0;
    if (!budget_charge(task, scratch))
        return false;
    bool done = library_call(fetch, &(Fetch){reader, task, region, into, cache});
    budget_refund(task, scratch);
    return done;
}

static Text stored_text(const Reader *reader, const void *stored, size_t index) {
    if (reader->variable.type == NC_CHAR)
        return (Text){(const char *)stored + index * stored_size(reader), stored_size(reader)};
    const char *string = ((char *const *)stored)[index];
    return text_of(string ? string : "");
}

static bool take_strings(const Reader *reader, Task *task, const void *stored, Tensor *piece) {
    size_t count = tensor_count(piece), room = 0;
    for (size_t i = 0; i < count; i++) {
        Text text = stored_text(reader, stored, i);
        room += utf8_is_valid(text) ? text.length : 2 * text.length;
    }
    if (!(piece->buffer->strings = buffer_new(task, room)))
        return false;
    char *out = piece->buffer->strings->bytes;
    for (size_t i = 0; i < count; i++) {
        char *end = netcdf_put_text(out, stored_text(reader, stored, i));
        ((Text *)piece->data)[i] = (Text){out, (size_t)(end - out)};
        out = end;
    }
    return true;
}

static bool read_strings(const Reader *reader, Task *task, const Region *region, Tensor *piece) {
    size_t count = tensor_count(piece);
    Buffer *stored = buffer_new(task, saturating_multiply(count, stored_size(reader)));
    if (!stored)
        return false;
    memset(stored->bytes, 0, stored->size);
    bool done = fetch_into(reader, task, region, stored->bytes) &&
                take_strings(reader, task, stored->bytes, piece);
    for (size_t i = 0; reader->variable.type == NC_STRING && i < count; i++)
        free(((char **)stored->bytes)[i]);
    buffer_release(stored);
    return done;
}

static bool read_at_once(const Reader *reader, Task *task, const Region *region, Tensor *piece) {
    *piece = (Tensor){reader->dtype, region_shape(region)};
    return task_continues(task) && tensor_allocate(task, piece) &&
           (reader->dtype == DTYPE_STRING ? read_strings(reader, task, region, piece)
                                          : fetch_into(reader, task, region, piece->data));
}

static bool keep_chunk_of(Reader *reader, Task *task, const Region *region) {
    Region chunk = {region->rank};
    for (int axis = 0; axis < chunk.rank; axis++) {
        size_t size = reader->chunk[axis], start = (size_t)region->axes[axis].start / size * size;
        chunk.axes[axis] = range_of(
            (int64_t)start, 1, (int64_t)min_size(size, (size_t)reader->shape.dims[axis] - start));
    }
    if (reader->kept.data && region_equals(&chunk, &reader->kept_region))
        return true;
    tensor_release(&reader->kept);
    reader->kept_region = chunk;
    if (read_at_once(reader, task, &chunk, &reader->kept))
        return true;
    tensor_release(&reader->kept);
    return false;
}

static bool read_piece(Reader *reader, Task *task, const Region *region, Tensor *piece) {
    if (!reader->keeps_chunk)
        return read_at_once(reader, task, region, piece);
    Region located;
    *piece = (Tensor){reader->dtype, region_shape(region)};
    if (!keep_chunk_of(reader, task, region))
        return false;
    region_locate(&reader->kept_region, region, &located);
    Slicing slicing = {.shape = piece->shape};
    memcpy(slicing.axes, located.axes, sizeof slicing.axes);
    return slicing_apply(task, &slicing, &reader->kept, piece);
}

/* The walk over a region's pieces. */
typedef struct Walk {
    Reader *reader;
    Task *task;
    const Region *region;
    Tensor *block;
    int64_t spans[MAX_RANK]; /* a piece ends at each multiple */
    Region piece, place;     /* in the variable, and in the block */
} Walk;

/* Takes as many chunks as will do along the last axis, then along the one before, and so on. */
static void choose_spans(Walk *walk) {
    const Reader *reader = walk->reader;
    const Region *region = walk->region;
    size_t bytes = reader->variable.type == NC_STRING ? 256 : stored_size(reader), chunks = 1;
    for (int axis = 0; axis < region->rank; axis++)
        bytes *= count_in_chunk(reader, region, axis);
    for (int axis = region->rank - 1; axis >= 0; axis--) {
        SliceRange range = region->axes[axis];
        size_t span = reader->keeps_chunk ? reader->chunk[axis]
                                          : round_up((size_t)range.step, reader->chunk[axis]);
        size_t touched = (size_t)range_last(range) / span - (size_t)range.start / span + 1;
        size_t most =
            reader->keeps_chunk ? 1 : min_size(PIECE_BYTES / bytes, PIECE_CHUNKS / chunks);
        size_t taken = max_size(1, min_size(touched, most));
        walk->spans[axis] = taken == touched ? reader->shape.dims[axis] : (int64_t)(taken * span);
        bytes *= taken;
        chunks *= taken;
    }
}

static bool read_pieces(Walk *walk, int axis) {
    if (axis == walk->region->rank) {
        Tensor piece;
        bool done = read_piece(walk->reader, walk->task, &walk->piece, &piece) &&
                    paste_block(walk->task, walk->block, &walk->place, &piece);
        tensor_release(&piece);
        return done;
    }
    SliceRange range = walk->region->axes[axis];
    for (int64_t at = 0, span = walk->spans[axis]; at < range.count;) {
        int64_t start = (range.start + at * range.step) / span * span;
        SliceRange picks = walk->place.axes[axis] = range_within(range, start, start + span);
        walk->piece.axes[axis] = range_pick(range, picks);
        if (!read_pieces(walk, axis + 1))
            return false;
        at += picks.count;
    }
    return true;
}

static bool is_one_piece(const Walk *walk) {
    for (int axis = 0; axis < walk->region->rank; axis++)
        if (walk->spans[axis] != walk->reader->shape.dims[axis])
            return false;
    return true;
}

static bool read_region(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    Walk walk = {(Reader *)lazy,
                 task,
                 region,
                 block,
                 .piece.rank = region->rank,
                 .place.rank = region->rank};
    choose_spans(&walk);
    if (is_one_piece(&walk))
        return read_piece(walk.reader, task, region, block);
    if (!tensor_allocate(task, block) || !read_pieces(&walk, 0))
        return false;
    paste_finish(block);
    return true;
}

static void release_kept(void *reader) {
    tensor_release(&((Reader *)reader)->kept);
}

bool netcdf_read_lazily(Task *task, const NetcdfVariable *variable, Tensor *tensor) {
    Reader *reader = task_allocate_raw(task, sizeof *reader);
    if (!reader)
        return false;
    *reader = (Reader){{read_region}, *variable, tensor->dtype, tensor->shape};
    size_t elements = 1;
    for (int axis = 0, rank = tensor->shape.rank; axis < rank; axis++) {
        size_t size = variable->chunk[axis];
        reader->lazy.tiling.sizes[axis] = (int64_t)size;
        reader->chunk[axis] = size ? size : axis + 1 < rank ? 1 : CONTIGUOUS_RUN;
        elements = saturating_multiply(elements, reader->chunk[axis]);
    }
    reader->chunk_bytes = saturating_multiply(elements, stored_size(reader));
    reader->keeps_chunk = variable->is_filtered && elements > block_elements();
    tensor->lazy = &reader->lazy;
    return task_defer(task, release_kept, reader);
}
