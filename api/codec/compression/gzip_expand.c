/* Expanding a compressed body with zlib, up to a limit. */
#include "api/codec/compression/gzip.h"
#include "core/runtime/budget.h"

#define ZLIB_CONST
#include <zlib.h>

#define WORKING_MEMORY (48 * KIB)
#define STEP (256 * KIB) /* between looks at the time */

enum {
    GZIP_OR_ZLIB = 32 + MAX_WBITS,
    USUAL_RATIO = 32, /* few honest bodies expand further */
};

/* zlib's working memory, which is charged to the budget. Releasing it ends the stream. */
typedef struct ZlibMemory {
    Buffer *buffer;
    size_t used;
} ZlibMemory;

static void *zlib_take(void *context, unsigned count, unsigned size) {
    ZlibMemory *memory = context;
    size_t start = round_up(memory->used, 16);
    memory->used = start + (size_t)count * size;
    return memory->used <= memory->buffer->size ? (char *)memory->buffer->bytes + start : NULL;
}

static void zlib_leave(void *context, void *block) {
    (void)context;
    (void)block;
}

static bool fail_damaged_stream(Task *task, const z_stream *stream, int status, size_t at) {
    return status == Z_BUF_ERROR
               ? task_fail(task, ERROR_BAD_FORMAT, NULL, "the compressed body is cut short")
               : task_fail(task, ERROR_BAD_FORMAT, NULL,
                           "the body is not in the Content-Encoding that it names: %s, by byte %zu",
                           stream->msg ? stream->msg : "it needs a dictionary", at);
}

/* Finds the whole `length`. `plain` holds it all if that is at most `kept`, and otherwise only
 * serves as scratch. */
static bool expand(Task *task, z_stream *stream, Text packed, size_t limit, size_t kept,
                   Buffer *plain, size_t *length) {
    size_t taken = 0;
    int status = Z_STREAM_END;
    for (*length = 0; status != Z_STREAM_END || taken < packed.length;) {
        size_t at = *length <= kept ? *length : 0, room = min_size(STEP, max_size(at, 4 * KIB));
        if (!task_continues(task) || (at + room > plain->size && !buffer_grow(plain, at + room)))
            return false;
        if (status == Z_STREAM_END)
            inflateReset(stream);
        stream->next_in = (const Bytef *)packed.bytes + taken;
        stream->avail_in = (uInt)min_size(packed.length - taken, STEP);
        stream->next_out = (Bytef *)plain->bytes + at;
        stream->avail_out = (uInt)room;
        status = inflate(stream, Z_NO_FLUSH);
        taken = (size_t)((const char *)stream->next_in - packed.bytes);
        *length += room - stream->avail_out;
        if (*length > limit)
            return task_fail(task, ERROR_TOO_LARGE, NULL,
                             "the body expands past the limit of %s (--max-body)",
                             size_label(limit).text);
        if (status != Z_OK && status != Z_STREAM_END)
            return fail_damaged_stream(task, stream, status, taken);
    }
    return true;
}

/* What expands unusually far is measured first, so a small body that passes the limit takes little
 * memory. */
Buffer *gzip_expand(Task *task, Text packed, size_t limit) {
    ZlibMemory memory = {buffer_new(task, WORKING_MEMORY)};
    z_stream stream = {.zalloc = zlib_take, .zfree = zlib_leave, .opaque = &memory};
    Buffer *plain = memory.buffer ? buffer_new(task, 0) : NULL;
    size_t usual = saturating_multiply(packed.length, USUAL_RATIO), length;
    bool done =
        plain && (inflateInit2(&stream, GZIP_OR_ZLIB) == Z_OK || fail_out_of_memory(task)) &&
        expand(task, &stream, packed, limit, usual, plain, &length) &&
        (length <= usual || (budget_could_fit(task, length) &&
                             expand(task, &stream, packed, limit, length, plain, &length))) &&
        buffer_grow(plain, length);
    buffer_release(memory.buffer);
    if (done)
        return plain;
    buffer_release(plain);
    return NULL;
}
