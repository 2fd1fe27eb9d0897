#include "core/state/chunks.h"

#define MAX_STRING_LENGTH (256 * MIB) /* well inside what databases take as one value */

enum { TAIL_REACH = 16 }; /* times the elements of a new chunk */

/* Sets the stop and the size of the chunk that starts with element `first`. */
static void measure_chunk(const Tensor *elements, size_t first, Chunk *chunk) {
    size_t left = tensor_count(elements) - first, count = 0;
    if (elements->dtype == DTYPE_STRING) {
        const Text *texts = tensor_at(elements, first);
        for (chunk->size = 0; count < left; chunk->size += sizeof(uint32_t) + texts[count++].length)
            if (count > 0 && chunk->size + sizeof(uint32_t) + texts[count].length > CHUNK_SIZE)
                break;
    } else {
        count = min_size(left, CHUNK_SIZE / dtype_size(elements->dtype));
        chunk->size = count * dtype_size(elements->dtype);
    }
    chunk->stop = chunk->start + (int64_t)count;
}

static void spell_elements(char *out, const Tensor *elements, size_t first, size_t count) {
    if (elements->dtype != DTYPE_STRING) {
        memcpy(out, tensor_at(elements, first), count * dtype_size(elements->dtype));
        return;
    }
    for (const Text *text = tensor_at(elements, first); count-- > 0; text++) {
        uint32_t length = (uint32_t)text->length;
        out = mempcpy(mempcpy(out, &length, sizeof length), text->bytes, length);
    }
}

/* How many of the last chunks a new one should swallow: each that is at most twice what follows it.
 * Sizes then halve along the tail, so it stays short, and an element is rewritten a few times only.
 */
static size_t count_swallowed(const Chunk *chunks, size_t count, size_t size) {
    size_t kept = count;
    while (kept > 0 && chunks[kept - 1].size <= 2 * size &&
           chunks[kept - 1].size + size <= CHUNK_SIZE)
        size += chunks[--kept].size;
    return count - kept;
}

/* Finds those chunks. A listing may be a round trip, so it looks far enough back that one usually
 * does. */
static bool find_small_tail(Session *session, Stream stream, const Chunk *next, Chunk **tail,
                            size_t *count) {
    for (int64_t reach = TAIL_REACH * (next->stop - next->start);; reach *= TAIL_REACH) {
        int64_t from = next->start - reach;
        size_t listed;
        if (!session->store->list_chunks(session, stream, from, next->start, tail, &listed))
            return false;
        *count = count_swallowed(*tail, listed, next->size);
        if (*count < listed)
            *tail += listed - *count;
        if (*count == 0 || *count < listed || (*tail)->start > from)
            return true;
    }
}

/* Writes one chunk, of the `tail` and then the elements that `next` describes. */
static bool write_merged(Session *session, Stream stream, const Chunk *tail, size_t tail_count,
                         Chunk next, const Tensor *elements, size_t first) {
    const Store *store = session->store;
    Chunk merged = {
        .start = tail_count ? tail->start : next.start, .stop = next.stop, .size = next.size};
    for (size_t i = 0; i < tail_count; i++)
        merged.size += tail[i].size;
    Buffer *bytes = buffer_new(session->task, merged.size);
    if (!bytes)
        return false;
    char *out = bytes->bytes;
    bool done = true;
    for (size_t i = 0; done && i < tail_count; out += tail[i++].size)
        done = store_read_chunk(session, &tail[i], out);
    spell_elements(out, elements, first, (size_t)(next.stop - next.start));
    done = done &&
           (tail_count == 0 || store->drop_chunks(session, stream, merged.start, next.start)) &&
           store->put_chunk(session, stream, &merged, bytes->bytes);
    buffer_release(bytes);
    return done;
}

bool chunks_append(Session *session, Stream stream, int64_t stop, const Tensor *elements) {
    Chunk next = {.stop = stop};
    for (size_t first = 0, count = tensor_count(elements); first < count;
         first = (size_t)(next.stop - stop)) {
        next.start = next.stop;
        measure_chunk(elements, first, &next);
        if (next.size > MAX_STRING_LENGTH)
            return task_fail(session->task, ERROR_TOO_LARGE, NULL,
                             "a string passes the limit of %s for one that is stored",
                             size_label(MAX_STRING_LENGTH).text);
        Chunk *tail = NULL;
        size_t tail_count = 0;
        if (!task_continues(session->task) ||
            (first == 0 && stop > 0 &&
             !find_small_tail(session, stream, &next, &tail, &tail_count)))
            return false;
        bool is_ready = tail_count == 0 && elements->dtype != DTYPE_STRING;
        if (!(is_ready
                  ? session->store->put_chunk(session, stream, &next, tensor_at(elements, first))
                  : write_merged(session, stream, tail, tail_count, next, elements, first)))
            return false;
    }
    return true;
}
