/* Noting where a batch's buffers lie, and checking that they are as long as its rows need. */
#include "api/codec/arrow/reader.h"

typedef struct Batch {
    Task *task;
    size_t rows;
    ArrowCodec codec;
    FlatVector nodes, spans, variadic_counts;
    size_t spans_taken, counts_taken;
    Text body;
    size_t unclaimed; /* of the body, so that buffers that overlap cannot multiply the work */
} Batch;

/* A compressed buffer starts with its expanded size, or with -1 if it was left as it is. */
static bool read_expanded_size(Batch *batch, ArrowBuffer *buffer) {
    uint64_t size;
    if (buffer->bytes.length < sizeof size)
        return fail_damaged(batch->task, "a compressed buffer is cut short");
    memcpy(&size, buffer->bytes.bytes, sizeof size);
    buffer->bytes = (Text){buffer->bytes.bytes + sizeof size, buffer->bytes.length - sizeof size};
    buffer->codec = size == UINT64_MAX || size == 0 ? CODEC_NONE : batch->codec;
    buffer->size = size == UINT64_MAX ? buffer->bytes.length : size;
    return true;
}

static bool add_buffer(Batch *batch, ArrowArray *array) {
    BufferSpan span;
    flat_copy_item(batch->spans, batch->spans_taken++, &span);
    if (!check_metadata(batch->task, batch->spans.buffer))
        return false;
    if (saturating_add(span.offset, span.length) > batch->body.length ||
        span.length > batch->unclaimed)
        return fail_damaged(batch->task, "a batch's buffers do not fit in its body");
    batch->unclaimed -= span.length;
    array->buffers = task_grow(batch->task, array->buffers, array->buffer_count,
                               &array->buffer_capacity, sizeof *array->buffers);
    if (!array->buffers)
        return false;
    ArrowBuffer *buffer = &array->buffers[array->buffer_count++];
    *buffer =
        (ArrowBuffer){{batch->body.bytes + span.offset, span.length}, CODEC_NONE, span.length};
    return batch->codec == CODEC_NONE || span.length == 0 || read_expanded_size(batch, buffer);
}

static size_t count_buffers(Batch *batch, ArrowLayout layout) {
    uint64_t text_buffers = layout == CELLS_OFFSETS;
    if (layout == CELLS_VIEWS)
        flat_copy_item(batch->variadic_counts, batch->counts_taken++, &text_buffers);
    return layout == CELLS_ABSENT ? 0 : saturating_add(FIRST_TEXT_BUFFER, text_buffers);
}

static bool holds_rows(const ArrowArray *array, const ArrowChunk *chunk) {
    if (array->layout == CELLS_ABSENT || chunk->rows == 0)
        return true;
    const ArrowBuffer *buffers = array->buffers + chunk->first_buffer;
    size_t bitmap = divide_up(chunk->rows, 8);
    size_t items = chunk->rows + (array->layout == CELLS_OFFSETS);
    return (!chunk->has_nulls || buffers[VALIDITY_BUFFER].size >= bitmap) &&
           buffers[VALUES_BUFFER].size >=
               (array->layout == CELLS_BITS ? bitmap : items * array->width);
}

static bool add_chunk(Batch *batch, size_t position, ArrowArray *array) {
    Task *task = batch->task;
    FieldNode node;
    flat_copy_item(batch->nodes, position, &node);
    ArrowChunk chunk = {array->rows, batch->rows, node.nulls > 0, array->buffer_count,
                        count_buffers(batch, array->layout)};
    if (array->dictionary) {
        chunk.first_entry = array->first_entry;
        chunk.entry_count = array->dictionary->rows - array->first_entry;
    }
    for (size_t i = 0; i < chunk.buffer_count; i++)
        if (!add_buffer(batch, array))
            return false;
    if (node.rows != batch->rows || node.nulls > node.rows || !holds_rows(array, &chunk))
        return fail_damaged(task, "a column does not have as many rows as its batch");
    array->chunks = task_grow(task, array->chunks, array->chunk_count, &array->chunk_capacity,
                              sizeof *array->chunks);
    if (!array->chunks)
        return false;
    array->chunks[array->chunk_count++] = chunk;
    array->rows += chunk.rows;
    array->has_nulls |= chunk.has_nulls;
    return true;
}

static bool add_chunks(Task *task, FlatTable header, Text body, ArrowArray *arrays, size_t count) {
    FlatTable compression = flat_table(header, BATCH_COMPRESSION);
    uint64_t codec = flat_integer(compression, COMPRESSION_CODEC, 1, CODEC_LZ4);
    if (codec >= CODEC_NONE || flat_integer(compression, COMPRESSION_METHOD, 1, 0) != 0)
        return fail_damaged(task, "its compression is neither LZ4 nor zstd");
    Batch batch = {task,
                   flat_integer(header, BATCH_ROWS, sizeof(int64_t), 0),
                   compression.at ? (ArrowCodec)codec : CODEC_NONE,
                   flat_vector(header, BATCH_NODES, sizeof(FieldNode)),
                   flat_vector(header, BATCH_BUFFERS, sizeof(BufferSpan)),
                   flat_vector(header, BATCH_VARIADIC_COUNTS, sizeof(int64_t)),
                   .body = body,
                   .unclaimed = body.length};
    if (!check_metadata(task, header.buffer))
        return false;
    if (batch.nodes.count != count)
        return fail_damaged(task, "a batch does not have the schema's columns");
    if (count > 0 && batch.rows > MAX_ELEMENTS - arrays->rows)
        return task_fail(task, ERROR_TOO_LARGE, NULL, "the Arrow data passes the limit of %zu rows",
                         MAX_ELEMENTS);
    for (size_t i = 0; i < count; i++)
        if (!add_chunk(&batch, i, &arrays[i]))
            return false;
    return check_metadata(task, header.buffer);
}

bool arrow_add_batch(Task *task, ArrowTable *table, FlatTable batch, Text body) {
    return add_chunks(task, batch, body, table->arrays, table->count);
}

bool arrow_add_dictionary(Task *task, ArrowTable *table, FlatTable dictionary, Text body) {
    uint64_t id = flat_integer(dictionary, DICTIONARY_ID, sizeof(int64_t), 0);
    ArrowArray *user = NULL;
    for (ArrowArray *array = table->arrays; array < table->arrays + table->count; array++) {
        if (!array->dictionary || array->dictionary_id != id)
            continue;
        if (user)
            return task_fail(task, ERROR_BAD_FORMAT, NULL,
                             "two Arrow columns share a dictionary: give each one its own");
        user = array;
    }
    if (!user)
        return fail_damaged(task, "a dictionary belongs to no column");
    if (!flat_integer(dictionary, DICTIONARY_IS_DELTA, 1, false))
        user->first_entry = user->dictionary->rows;
    return add_chunks(task, flat_table(dictionary, DICTIONARY_BATCH), body, user->dictionary, 1);
}
