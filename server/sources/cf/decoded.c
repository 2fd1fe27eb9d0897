#include "server/sources/cf/decoded.h"

#include "core/drivers/common/convert.h"
#include "core/runtime/pool.h"

typedef struct Decoded {
    Lazy lazy; /* first, so that a Lazy * is a Decoded * */
    Tensor raw;
    Decoding decoding;
    const char *name;
} Decoded;

typedef struct Work {
    const Decoding *decoding;
    const Tensor *in;
    Tensor *out;
} Work;

static bool decode_piece(void *context, size_t begin, size_t end) {
    const Work *work = context;
    const Decoding *decoding = work->decoding;
    DType unpacked = decoding->packing.unpacked;
    uint64_t numbers[UNPACK_RUN];
    for (size_t at = begin; at < end; at += UNPACK_RUN) {
        size_t count = min_size(UNPACK_RUN, end - at);
        void *out = tensor_at(work->out, at);
        unpack(&decoding->packing, decoding->dtype == unpacked ? out : numbers,
               tensor_at(work->in, at), count);
        if (decoding->dtype == DTYPE_BOOL)
            convert_elements(out, DTYPE_BOOL, numbers, unpacked, count);
        else if (decoding->times.dtype &&
                 !decode_times(&decoding->times, out, numbers, unpacked, count))
            return false;
    }
    return true;
}

static bool only_relabels(const Decoding *decoding) {
    return decoding->dtype == decoding->packing.stored && !packing_changes_bits(&decoding->packing);
}

/* A block that is a view of something cached must not be changed. */
static bool decode_block(const Decoded *self, Task *task, Tensor *raw, Tensor *block) {
    const Decoding *decoding = &self->decoding;
    bool is_in_place =
        decoding->dtype == decoding->packing.stored && raw->buffer && raw->buffer->references == 1;
    if (is_in_place || only_relabels(decoding))
        tensor_view(block, raw, 0);
    else if (!tensor_allocate(task, block))
        return false;
    block->dtype = decoding->dtype;
    return only_relabels(decoding) ||
           parallel_for(task, tensor_count(block), 2 * PIECE_ELEMENTS, decode_piece,
                        &(Work){decoding, raw, block}) ||
           task_fail(task, ERROR_BAD_VALUE, NULL,
                     "the source's array \"%s\" has a time that %s cannot hold exactly: read only "
                     "the part that is %s",
                     text_label(text_of(self->name)).text, dtype_name(decoding->dtype),
                     time_range_label(decoding->dtype).text);
}

static bool read_region(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    const Decoded *self = (Decoded *)lazy;
    Tensor raw = {self->raw.dtype, block->shape};
    bool done = self->raw.lazy->read(self->raw.lazy, task, region, &raw) &&
                decode_block(self, task, &raw, block);
    tensor_release(&raw);
    return done;
}

static bool read_rows(Lazy *lazy, Task *task, const int64_t *positions, Tensor *rows) {
    const Decoded *self = (Decoded *)lazy;
    Tensor raw = {self->raw.dtype, rows->shape};
    bool done = self->raw.lazy->read_rows(self->raw.lazy, task, positions, &raw) &&
                decode_block(self, task, &raw, rows);
    tensor_release(&raw);
    return done;
}

static void expect_region(Lazy *lazy, Task *task, const Region *region) {
    Lazy *raw = ((Decoded *)lazy)->raw.lazy;
    raw->expect(raw, task, region);
}

bool decode_lazily(Task *task, const Decoding *decoding, const char *name, Tensor *tensor) {
    const Lazy *raw = tensor->lazy;
    if (raw && (decoding->dtype != tensor->dtype || !only_relabels(decoding))) {
        Decoded *decoded = task_allocate_raw(task, sizeof *decoded);
        if (!decoded)
            return false;
        *decoded = (Decoded){{read_region, raw->expect ? expect_region : NULL,
                              raw->read_rows ? read_rows : NULL, .tiling = raw->tiling},
                             *tensor,
                             *decoding,
                             name};
        tensor->lazy = &decoded->lazy;
    }
    tensor->dtype = decoding->dtype;
    return true;
}
