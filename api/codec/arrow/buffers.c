/* Copying and expanding an array's buffers. The budget is charged for the size that each declares
 * before it is expanded, and it must expand to just that. */
#include "api/codec/arrow/reader.h"
#include "core/runtime/budget.h"
#include "core/runtime/pool.h"

#include <lz4frame.h>
#include <zstd.h>
#include <zstd_errors.h>

/* What the libraries use of malloc's memory: a context and, for LZ4, up to two blocks. */
#define CONTEXT_MEMORY (256 * KIB)
#define MAX_BLOCK_MEMORY (8 * MIB)

static bool expand_lz4(Task *task, const ArrowBuffer *buffer) {
    LZ4F_dctx *context;
    if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)))
        return fail_out_of_memory(task);
    size_t written = buffer->size, read = buffer->bytes.length;
    size_t awaited = LZ4F_decompress(context, buffer->target, &written, buffer->bytes.bytes, &read,
                                     &(LZ4F_decompressOptions_t){.stableDst = true});
    LZ4F_freeDecompressionContext(context);
    return (awaited == 0 && written == buffer->size) ||
           fail_damaged(task, "an LZ4 buffer does not expand to the size that it declares");
}

static bool expand_zstd(Task *task, const ArrowBuffer *buffer) {
    size_t written =
        ZSTD_decompress(buffer->target, buffer->size, buffer->bytes.bytes, buffer->bytes.length);
    if (ZSTD_getErrorCode(written) == ZSTD_error_memory_allocation)
        return fail_out_of_memory(task);
    return written == buffer->size ||
           fail_damaged(task, "a zstd buffer does not expand to the size that it declares");
}

static bool expand(Task *task, const ArrowBuffer *buffer) {
    size_t working_memory = CONTEXT_MEMORY + min_size(buffer->size, MAX_BLOCK_MEMORY);
    if (!budget_charge(task, working_memory))
        return false;
    bool done = buffer->codec == CODEC_LZ4 ? expand_lz4(task, buffer) : expand_zstd(task, buffer);
    budget_refund(task, working_memory);
    return done;
}

typedef struct Loading {
    Task *task;
    ArrowBuffer *buffers;
} Loading;

static bool load_piece(void *context, size_t begin, size_t end) {
    const Loading *loading = context;
    for (size_t i = begin; i < end; i++) {
        ArrowBuffer *buffer = &loading->buffers[i];
        if (!buffer->target)
            continue;
        if (buffer->codec == CODEC_NONE)
            memcpy(buffer->target, buffer->bytes.bytes, buffer->size);
        else if (!expand(loading->task, buffer))
            return false;
        buffer->bytes = (Text){buffer->target, buffer->size};
    }
    return true;
}

/* Lays the buffers that hold text, or else the others that are compressed, one after another from
 * `start`, if that is given. Returns the room that they take. A view holds a short text itself. */
static size_t lay_out(ArrowArray *array, bool is_for_text, char *start) {
    size_t size = 0, first_text = array->layout == CELLS_VIEWS ? VALUES_BUFFER : FIRST_TEXT_BUFFER;
    for (size_t i = 0; i < array->chunk_count; i++) {
        for (size_t j = 0; j < array->chunks[i].buffer_count; j++) {
            ArrowBuffer *buffer = &array->buffers[array->chunks[i].first_buffer + j];
            if (is_for_text ? j < first_text : j >= first_text || buffer->codec == CODEC_NONE)
                continue;
            buffer->target = start ? start + size : NULL;
            size = saturating_add(size, buffer->size);
        }
    }
    return size;
}

static Buffer *make_room(Task *task, ArrowArray *array, bool is_for_text) {
    Buffer *room = buffer_new(task, lay_out(array, is_for_text, NULL));
    if (room)
        lay_out(array, is_for_text, room->bytes);
    return room;
}

bool arrow_load_buffers(Task *task, ArrowArray *array, Buffer **strings, Buffer **scratch) {
    if ((array->dtype == DTYPE_STRING && !(*strings = make_room(task, array, true))) ||
        !(*scratch = make_room(task, array, false)))
        return false;
    size_t size = (*strings ? (*strings)->size : 0) + (*scratch)->size;
    size_t grain = min_size(256, grain_for(size / max_size(1, array->buffer_count)));
    return parallel_for(task, array->buffer_count, grain, load_piece,
                        &(Loading){task, array->buffers});
}
