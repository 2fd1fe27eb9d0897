#include "core/state/chunks.h"

#include "core/runtime/budget.h"

typedef struct Loading {
    Session *session;
    Stream stream;
    Selection selection;
    Tensor *into;
    size_t count, done;
    Buffer *scratch;
} Loading;

/* The position in the stream of the next element that is wanted. */
static int64_t next_position(const Loading *loading) {
    const Selection *selection = &loading->selection;
    return selection->start + (int64_t)(loading->done / selection->run * selection->stride +
                                        loading->done % selection->run);
}

/* How many wanted elements, from the next, lie side by side in a chunk. */
static size_t next_run(const Loading *loading, const Chunk *chunk) {
    if (loading->done == loading->count || next_position(loading) >= chunk->stop)
        return 0;
    size_t run = loading->selection.run;
    return min_size(run - loading->done % run, (size_t)(chunk->stop - next_position(loading)));
}

static const char *read_whole(Loading *loading, const Chunk *chunk) {
    Session *session = loading->session;
    return buffer_grow(loading->scratch, chunk->size) &&
                   session->store->read_chunk(session, chunk, 0, chunk->size,
                                              loading->scratch->bytes)
               ? loading->scratch->bytes
               : NULL;
}

static bool take_numbers(Loading *loading, const Chunk *chunk) {
    Session *session = loading->session;
    size_t size = dtype_size(loading->into->dtype);
    if (chunk->size != (size_t)(chunk->stop - chunk->start) * size)
        return fail_damaged(session->task, loading->stream.variable);
    const char *whole = NULL; /* if several runs share the chunk */
    if (loading->selection.runs > 1 && loading->selection.stride * size < chunk->size / 2 &&
        !(whole = read_whole(loading, chunk)))
        return false;
    for (size_t run; (run = next_run(loading, chunk)) > 0; loading->done += run) {
        size_t offset = (size_t)(next_position(loading) - chunk->start) * size;
        void *into = tensor_at(loading->into, loading->done);
        if (whole)
            memcpy(into, whole + offset, run * size);
        else if (!session->store->read_chunk(session, chunk, offset, run * size, into))
            return false;
    }
    return true;
}

/* The bytes may yet move, so this sets only the lengths. */
static bool take_strings(Loading *loading, const Chunk *chunk) {
    Buffer *strings = loading->into->buffer->strings;
    const char *at = read_whole(loading, chunk);
    if (!at)
        return false;
    size_t left = chunk->size;
    for (int64_t position = chunk->start; next_run(loading, chunk) > 0; position++) {
        uint32_t length = UINT32_MAX;
        memcpy(&length, at, min_size(sizeof length, left));
        if (left < sizeof length + length)
            return fail_damaged(loading->session->task, loading->stream.variable);
        if (position == next_position(loading)) {
            if (!buffer_grow(strings, strings->size + length))
                return false;
            memcpy((char *)strings->bytes + strings->size - length, at + sizeof length, length);
            ((Text *)loading->into->data)[loading->done++].length = length;
        }
        at += sizeof length + length;
        left -= sizeof length + length;
    }
    return true;
}

/* Text is read a chunk at a time, so too much of it would look like a passing shortage of memory.
 * A chunk takes no less there than in the store, and all but the first and last are read whole. */
static bool check_text_could_fit(Task *task, const Chunk *chunks, size_t count) {
    size_t bytes = 0;
    for (size_t i = 1; i + 1 < count; i++)
        bytes = saturating_add(bytes, chunks[i].size);
    return budget_could_fit(task, bytes);
}

static bool take_chunks(Loading *loading) {
    Session *session = loading->session;
    Selection selection = loading->selection;
    int64_t stop =
        selection.start + (int64_t)((selection.runs - 1) * selection.stride + selection.run);
    Chunk *chunks;
    size_t count;
    if (!session->store->list_chunks(session, loading->stream, selection.start, stop, &chunks,
                                     &count))
        return false;
    bool is_text = loading->into->dtype == DTYPE_STRING;
    if (is_text && selection.runs == 1 && !check_text_could_fit(session->task, chunks, count))
        return false;
    for (size_t i = 0; i < count && chunks[i].start <= next_position(loading); i++) {
        if (next_run(loading, &chunks[i]) == 0)
            continue;
        if (!task_continues(session->task) ||
            !(is_text ? take_strings : take_numbers)(loading, &chunks[i]))
            return false;
    }
    return loading->done == loading->count || fail_damaged(session->task, loading->stream.variable);
}

void texts_point_in_order(Tensor *tensor) {
    const char *next = tensor->buffer->strings->bytes;
    for (Text *text = tensor->data, *end = text + tensor_count(tensor); text < end;
         next += text++->length)
        text->bytes = next;
}

bool chunks_read(Session *session, Stream stream, Selection selection, Tensor *into) {
    Task *task = session->task;
    if (selection.run == selection.stride)
        selection = selection_of(selection.start, selection.run * selection.runs);
    Loading loading = {session, stream, selection, into, tensor_count(into)};
    /* Even with no elements: once it is cached, nobody may give the buffer strings of their own. */
    if (into->dtype == DTYPE_STRING && !(into->buffer->strings = buffer_new(task, 0)))
        return false;
    if (loading.count == 0)
        return true;
    loading.scratch = buffer_new(task, 0);
    bool done = loading.scratch && take_chunks(&loading);
    buffer_release(loading.scratch);
    if (done && into->dtype == DTYPE_STRING)
        texts_point_in_order(into);
    return done;
}
