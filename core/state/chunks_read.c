/* Reading a selection from the chunks that hold it, with memory for one chunk beside the result.
 *
 * Numbers that lie side by side are read straight into place. Those that lie close together are
 * read with what is between them, and picked from that. */
#include "core/state/chunks.h"

#include "core/runtime/budget.h"

#define MAX_GAP (4 * KIB)          /* costs about as much to read as one more span does */
#define LISTED_AT_ONCE (256 * MIB) /* bytes of elements, whose chunks make one listing */

enum { MAX_SPANS = 512 };

typedef struct Loading {
    Session *session;
    Stream stream;
    const Selection *selection;
    Tensor *into;
    size_t count, done; /* elements */
    Buffer *scratch;

    /* The spans that are yet to be read, and for each the elements to pick from it, if any. */
    ChunkSpan spans[MAX_SPANS];
    struct Pick {
        size_t begin, end;
    } picks[MAX_SPANS];
    size_t span_count, span_bytes;
} Loading;

static int64_t position_of(const Loading *loading, size_t number) {
    return selection_position(loading->selection, number);
}

static bool fail_stream(const Loading *loading) {
    return fail_damaged(loading->session->task, loading->stream.variable);
}

static bool read_spans(Loading *loading) {
    ChunkSpan *spans = loading->spans;
    const struct Pick *picks = loading->picks;
    size_t count = loading->span_count, gathered = 0;
    loading->span_count = loading->span_bytes = 0;
    for (size_t i = 0; i < count; i++)
        gathered += picks[i].end ? spans[i].size : 0;
    if (!task_continues(loading->session->task) || !buffer_grow(loading->scratch, gathered))
        return false;
    for (size_t i = 0; i < count; i++)
        if (picks[i].end)
            spans[i].bytes = (char *)loading->scratch->bytes + (gathered -= spans[i].size);
    if (count > 0 && !loading->session->store->read_spans(loading->session, spans, count))
        return false;
    for (size_t i = 0; i < count; i++)
        if (picks[i].end)
            selection_pick(loading->selection, picks[i].begin, picks[i].end,
                           dtype_size(loading->into->dtype), spans[i].bytes,
                           tensor_at(loading->into, picks[i].begin));
    return true;
}

/* Has the elements from the next up to `end` read as one span. */
static bool add_span(Loading *loading, const Chunk *chunk, size_t end) {
    size_t begin = loading->done, size = dtype_size(loading->into->dtype);
    int64_t start = position_of(loading, begin);
    size_t extent = (size_t)(position_of(loading, end - 1) + 1 - start);
    if ((loading->span_count == MAX_SPANS || loading->span_bytes + extent * size > CHUNK_SIZE) &&
        !read_spans(loading))
        return false;
    loading->picks[loading->span_count] = (struct Pick){begin, extent > end - begin ? end : 0};
    loading->spans[loading->span_count++] =
        (ChunkSpan){chunk->id, (size_t)(start - chunk->start) * size, extent * size,
                    tensor_at(loading->into, begin)};
    loading->span_bytes += extent * size;
    loading->done = end;
    return true;
}

/* Each takes the elements from the next up to `limit`, which lie in the chunk. */

static bool take_numbers(Loading *loading, const Chunk *chunk, size_t limit) {
    size_t size = dtype_size(loading->into->dtype), gap = MAX_GAP / size;
    size_t cluster = selection_cluster(loading->selection, gap);
    if (chunk->size != (size_t)(chunk->stop - chunk->start) * size)
        return fail_stream(loading);
    while (loading->done < limit) {
        size_t end = loading->done - loading->done % cluster + cluster;
        while (end < limit &&
               (size_t)(position_of(loading, end) - position_of(loading, end - 1)) <= gap)
            end += cluster;
        if (!add_span(loading, chunk, min_size(end, limit)))
            return false;
    }
    return true;
}

/* The bytes may yet move, so this sets only the lengths. */
static bool take_strings(Loading *loading, const Chunk *chunk, size_t limit) {
    Buffer *strings = loading->into->buffer->strings;
    if (!task_continues(loading->session->task) || !buffer_grow(loading->scratch, chunk->size) ||
        !store_read_chunk(loading->session, chunk, loading->scratch->bytes))
        return false;
    Text rest = {loading->scratch->bytes, chunk->size}, text;
    for (int64_t position = chunk->start; loading->done < limit; loading->done++) {
        int64_t wanted = position_of(loading, loading->done);
        do {
            if (!take_stored_string(&rest, &text))
                return fail_stream(loading);
        } while (position++ < wanted);
        if (!buffer_grow(strings, strings->size + text.length))
            return false;
        memcpy((char *)strings->bytes + strings->size - text.length, text.bytes, text.length);
        ((Text *)loading->into->data)[loading->done].length = text.length;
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

/* Lists chunks from the next element on, and takes what they hold. */
static bool take_listed_chunks(Loading *loading) {
    Session *session = loading->session;
    bool is_text = loading->into->dtype == DTYPE_STRING;
    int64_t start = position_of(loading, loading->done);
    size_t end = selection_count_before(
        loading->selection, start + (int64_t)(LISTED_AT_ONCE / dtype_size(loading->into->dtype)));
    Chunk *chunks;
    size_t count;
    if (!session->store->list_chunks(session, loading->stream, start,
                                     position_of(loading, end - 1) + 1, &chunks, &count) ||
        (is_text && loading->selection->depth == 0 &&
         !check_text_could_fit(session->task, chunks, count)))
        return false;
    for (const Chunk *chunk = chunks; count-- > 0 && loading->done < end; chunk++) {
        int64_t next = position_of(loading, loading->done);
        if (next < chunk->start)
            break;
        if (next < chunk->stop &&
            !(is_text ? take_strings : take_numbers)(
                loading, chunk, selection_count_before(loading->selection, chunk->stop)))
            return false;
    }
    return loading->done >= end || fail_stream(loading);
}

void texts_point_in_order(Tensor *tensor) {
    const char *next = tensor->buffer->strings->bytes;
    for (Text *text = tensor->data, *end = text + tensor_count(tensor); text < end;
         next += text++->length)
        text->bytes = next;
}

bool chunks_read(Session *session, Stream stream, Selection selection, Tensor *into) {
    Task *task = session->task;
    Loading loading = {session, stream, &selection, into, tensor_count(into)};
    /* Even with no elements: once it is cached, nobody may give the buffer strings of their own. */
    if (into->dtype == DTYPE_STRING && !(into->buffer->strings = buffer_new(task, 0)))
        return false;
    if (loading.count == 0)
        return true;
    bool done = (loading.scratch = buffer_new(task, 0)) != NULL;
    while (done && loading.done < loading.count)
        done = take_listed_chunks(&loading);
    done = done && (into->dtype == DTYPE_STRING || read_spans(&loading));
    buffer_release(loading.scratch);
    if (done && into->dtype == DTYPE_STRING)
        texts_point_in_order(into);
    return done;
}
