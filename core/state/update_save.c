/* Writing updates into the chunks that they touch: each chunk once, however many touch it. */
#include "core/state/update.h"

/* An update's elements, from `begin` up to `end`, that lie in the present chunk. */
typedef struct Cursor {
    const Update *update;
    size_t begin, end;
    int64_t next; /* the position of the element `end`, or INT64_MAX if there is none */
} Cursor;

/* All that changes in one chunk. */
typedef struct Patch {
    Session *session;
    Stream stream;
    DType dtype;
    Cursor *cursors;
    size_t count;
    Chunk chunk;
    Extent extent;  /* from the first element that changes to the last */
    size_t largest; /* the most of those that one update changes */
} Patch;

static void apply_patch(const Patch *patch, void *elements, int64_t origin) {
    for (const Cursor *cursor = patch->cursors; cursor < patch->cursors + patch->count; cursor++)
        if (cursor->begin < cursor->end)
            update_apply(cursor->update, cursor->begin, cursor->end, elements, origin);
}

static bool patch_numbers(const Patch *patch) {
    Session *session = patch->session;
    const Chunk *chunk = &patch->chunk;
    size_t size = dtype_size(patch->dtype);
    size_t count = (size_t)(patch->extent.stop - patch->extent.start);
    if (chunk->size != (size_t)(chunk->stop - chunk->start) * size)
        return fail_damaged(session->task, patch->stream.variable);
    Buffer *buffer = buffer_new(session->task, count * size);
    if (!buffer)
        return false;
    ChunkSpan span = {chunk->id, (size_t)(patch->extent.start - chunk->start) * size, buffer->size,
                      buffer->bytes};
    bool done = count == patch->largest || session->store->read_spans(session, &span, 1);
    apply_patch(patch, span.bytes, patch->extent.start);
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
        apply_patch(patch, texts.data, chunk->start);
    done = done && rewrite_strings(patch, &texts);
    tensor_release(&texts);
    return done;
}

/* Takes the elements up to a position, and gives the position after the last that it takes. */
static int64_t advance_cursor(Cursor *cursor, int64_t stop) {
    cursor->begin = cursor->end;
    if (cursor->next >= stop)
        return 0;
    Selection all = update_selection(cursor->update);
    cursor->end = selection_count_before(&all, stop);
    cursor->next =
        cursor->end < selection_count(&all) ? selection_position(&all, cursor->end) : INT64_MAX;
    return selection_position(&all, cursor->end - 1) + 1;
}

/* Gives the position of the next element that changes, or INT64_MAX. */
static int64_t advance_patch(Patch *patch, int64_t stop) {
    int64_t next = INT64_MAX;
    patch->largest = 0;
    for (Cursor *cursor = patch->cursors; cursor < patch->cursors + patch->count; cursor++) {
        int64_t end = advance_cursor(cursor, stop);
        patch->extent.stop = end > patch->extent.stop ? end : patch->extent.stop;
        patch->largest = max_size(patch->largest, cursor->end - cursor->begin);
        next = cursor->next < next ? cursor->next : next;
    }
    return next;
}

static bool find_chunk(Patch *patch, int64_t position) {
    Session *session = patch->session;
    Chunk *chunks;
    size_t count;
    if (!session->store->list_chunks(session, patch->stream, position, position + 1, &chunks,
                                     &count))
        return false;
    if (count != 1)
        return fail_damaged(session->task, patch->stream.variable);
    patch->chunk = *chunks;
    return true;
}

static bool start_cursors(Patch *patch, const Update *updates) {
    for (const Update *update = updates; update; update = update->next)
        patch->count++;
    Cursor *cursor = patch->cursors =
        task_allocate(patch->session->task, patch->count, sizeof *cursor);
    for (const Update *update = updates; cursor && update; update = update->next) {
        Selection all = update_selection(update);
        *cursor++ = (Cursor){update, .next = selection_position(&all, 0)};
        patch->dtype = update->values.dtype;
    }
    return patch->cursors != NULL;
}

bool updates_save(Session *session, Stream stream, const Update *updates, int64_t first,
                  Extents *changed) {
    Patch patch = {session, stream};
    if (!start_cursors(&patch, updates))
        return false;
    for (int64_t next = advance_patch(&patch, first); next < INT64_MAX;) {
        if (!task_continues(session->task) || !find_chunk(&patch, next))
            return false;
        patch.extent = (Extent){next, next};
        next = advance_patch(&patch, patch.chunk.stop);
        if (!(patch.dtype == DTYPE_STRING ? patch_strings : patch_numbers)(&patch) ||
            !(changed->items = task_grow(session->task, changed->items, changed->count,
                                         &changed->capacity, sizeof(Extent))))
            return false;
        changed->items[changed->count++] = patch.extent;
    }
    return true;
}
