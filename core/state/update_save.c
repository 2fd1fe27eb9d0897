/* Writing an update into the chunks that it touches, one at a time. */
#include "core/state/update.h"

/* An update's elements that lie in one chunk. */
typedef struct Patch {
    Session *session;
    Stream stream;
    const Update *update;
    Chunk chunk;
    size_t begin, end;
    Extent extent; /* from the first of them to the last */
} Patch;

static bool patch_numbers(const Patch *patch) {
    Session *session = patch->session;
    const Chunk *chunk = &patch->chunk;
    size_t size = dtype_size(patch->update->values.dtype);
    size_t count = (size_t)(patch->extent.stop - patch->extent.start);
    if (chunk->size != (size_t)(chunk->stop - chunk->start) * size)
        return fail_damaged(session->task, patch->stream.variable);
    Buffer *buffer = buffer_new(session->task, count * size);
    if (!buffer)
        return false;
    ChunkSpan span = {chunk->id, (size_t)(patch->extent.start - chunk->start) * size, buffer->size,
                      buffer->bytes};
    bool done = count == patch->end - patch->begin || session->store->read_spans(session, &span, 1);
    update_apply(patch->update, patch->begin, patch->end, span.bytes, patch->extent.start);
    done = done && session->store->write_span(session, &span);
    buffer_release(buffer);
    return done;
}

/* A chunk that outgrows its limit is halved, or each later growth would split off a sliver. */
static bool rewrite_strings(const Patch *patch, const Tensor *texts) {
    Session *session = patch->session;
    const Chunk *chunk = &patch->chunk;
    int64_t count = chunk->stop - chunk->start;
    size_t size = 0;
    for (int64_t i = 0; i < count; i++)
        size += sizeof(uint32_t) + ((const Text *)texts->data)[i].length;
    int64_t half = size > CHUNK_SIZE ? count / 2 : 0;
    Tensor front = {DTYPE_STRING, {1, {half}}, texts->data};
    Tensor back = {DTYPE_STRING, {1, {count - half}}, tensor_at(texts, (size_t)half)};
    return session->store->drop_chunks(session, patch->stream, chunk->start, chunk->stop) &&
           chunks_append(session, patch->stream, chunk->start, &front) &&
           chunks_append(session, patch->stream, chunk->start + half, &back);
}

static bool patch_strings(const Patch *patch) {
    const Chunk *chunk = &patch->chunk;
    Tensor texts = {DTYPE_STRING, {1, {chunk->stop - chunk->start}}};
    bool done = tensor_allocate(patch->session->task, &texts) &&
                chunks_read(patch->session, patch->stream,
                            selection_of(chunk->start, tensor_count(&texts)), &texts);
    if (done)
        update_apply(patch->update, patch->begin, patch->end, texts.data, chunk->start);
    done = done && rewrite_strings(patch, &texts);
    tensor_release(&texts);
    return done;
}

/* Moves to the chunk that holds the element after its `end`. */
static bool find_next_patch(Patch *patch, const Selection *selection) {
    Session *session = patch->session;
    int64_t start = selection_position(selection, patch->end);
    Chunk *chunk;
    size_t count;
    if (!task_continues(session->task) ||
        !session->store->list_chunks(session, patch->stream, start, start + 1, &chunk, &count))
        return false;
    if (count != 1)
        return fail_damaged(session->task, patch->stream.variable);
    patch->chunk = *chunk;
    patch->begin = patch->end;
    patch->end = selection_count_before(selection, chunk->stop);
    patch->extent = (Extent){start, selection_position(selection, patch->end - 1) + 1};
    return true;
}

bool update_save(Session *session, Stream stream, const Update *update, int64_t first,
                 Extents *changed) {
    Selection selection = update_selection(update);
    Patch patch = {session, stream, update, .end = selection_count_before(&selection, first)};
    while (patch.end < selection_count(&selection)) {
        if (!find_next_patch(&patch, &selection) ||
            !(update->values.dtype == DTYPE_STRING ? patch_strings : patch_numbers)(&patch) ||
            !(changed->items = task_grow(session->task, changed->items, changed->count,
                                         &changed->capacity, sizeof(Extent))))
            return false;
        changed->items[changed->count++] = patch.extent;
    }
    return true;
}
