/* Writing a table as a stream: the schema, one record batch, and the end. The rope points at the
 * elements of a column that Arrow lays out as a tensor does. */
#include "api/codec/arrow/arrow.h"
#include "api/codec/arrow/flatbuffer.h"
#include "api/codec/arrow/metadata.h"
#include "api/errors.h"
#include "core/base/half.h"
#include "core/runtime/pool.h"
#include "core/tensor/time.h"

enum { MAX_BUFFERS = 3 }; /* of a column: validity, values or offsets, text */

/* The batch, as its columns are added. */
typedef struct Writer {
    Task *task;
    size_t rows;
    FieldNode *nodes;
    BufferSpan *spans;
    size_t span_count, body_length;
    Rope body;
} Writer;

/* The nearest dtype that Arrow has, where datetime64[D] is date32. DTYPE_UNKNOWN if it has none. */
static DType written_dtype(const Column *column) {
    DType dtype = column->tensor.dtype;
    if (!dtype_in(dtype, DTYPES_TIME)) {
        DTypeSet kept = DTYPES_BOOL | DTYPES_INTEGER | DTYPES_FLOAT | DTYPES_STRING;
        return dtype == DTYPE_BFLOAT16 ? DTYPE_FLOAT32
               : dtype_in(dtype, kept) ? dtype
                                       : DTYPE_UNKNOWN;
    }
    TimeUnit unit = time_unit(dtype);
    if (unit >= TIME_SECOND)
        return dtype;
    if (dtype_in(dtype, DTYPES_TIMEDELTA))
        return unit >= TIME_WEEK ? DTYPE_TIMEDELTA_SECOND : DTYPE_UNKNOWN;
    return unit <= TIME_DAY && !column->timezone ? DTYPE_DATETIME_DAY : DTYPE_DATETIME_SECOND;
}

static bool add_padded(Task *task, Rope *rope, Text bytes) {
    static const char zeros[ARROW_ALIGNMENT];
    size_t padding = round_up(bytes.length, ARROW_ALIGNMENT) - bytes.length;
    Text *piece = bytes.length > 0 ? rope_add_pieces(task, rope, 1) : &bytes;
    if (piece)
        *piece = bytes;
    return piece && (padding == 0 || rope_append(task, rope, zeros, padding));
}

/* The bytes must last as long as the task. */
static bool add_buffer(Writer *writer, const void *bytes, size_t length) {
    writer->spans[writer->span_count++] = (BufferSpan){writer->body_length, length};
    writer->body_length += round_up(length, ARROW_ALIGNMENT);
    return add_padded(writer->task, &writer->body, (Text){bytes, length});
}

/* Adds a buffer for the caller to fill. */
static void *new_buffer(Writer *writer, size_t length) {
    void *bytes = task_allocate_raw(writer->task, max_size(length, 1));
    return bytes && add_buffer(writer, bytes, length) ? bytes : NULL;
}

/* Whether a bool is true, or a text or a time is present. */
static ALWAYS_INLINE bool is_set(const Tensor *tensor, size_t row) {
    return tensor->dtype == DTYPE_BOOL     ? ((const uint8_t *)tensor->data)[row]
           : tensor->dtype == DTYPE_STRING ? ((const Text *)tensor->data)[row].length > 0
                                           : ((const int64_t *)tensor->data)[row] != NAT;
}

static bool add_bitmap(Writer *writer, const Tensor *tensor) {
    uint8_t *bitmap = new_buffer(writer, divide_up(writer->rows, 8));
    for (size_t row = 0; bitmap && row < writer->rows; row += 8) {
        unsigned bits = 0;
        for (size_t i = 0; i < min_size(8, writer->rows - row); i++)
            bits |= (unsigned)is_set(tensor, row + i) << i;
        bitmap[row / 8] = (uint8_t)bits;
    }
    return bitmap != NULL;
}

static bool add_validity(Writer *writer, const Tensor *tensor, FieldNode *node) {
    size_t nulls = 0;
    if (dtype_in(tensor->dtype, DTYPES_STRING | DTYPES_TIME))
        for (size_t i = 0; i < writer->rows; i++)
            nulls += !is_set(tensor, i);
    *node = (FieldNode){writer->rows, nulls};
    return nulls > 0 ? add_bitmap(writer, tensor) : add_buffer(writer, "", 0);
}

static bool add_texts(Writer *writer, const Text *texts) {
    size_t *offsets = new_buffer(writer, (writer->rows + 1) * sizeof(int64_t));
    if (!offsets)
        return false;
    offsets[0] = 0;
    for (size_t i = 0; i < writer->rows; i++)
        offsets[i + 1] = saturating_add(offsets[i], texts[i].length);
    char *bytes = new_buffer(writer, offsets[writer->rows]);
    for (size_t i = 0; bytes && i < writer->rows; i++) {
        if (i % PIECE_ELEMENTS == 0 && !task_continues(writer->task))
            return false;
        if (texts[i].length > 0)
            memcpy(bytes + offsets[i], texts[i].bytes, texts[i].length);
    }
    return bytes != NULL;
}

static bool add_widened_floats(Writer *writer, const uint16_t *halves) {
    float *floats = new_buffer(writer, writer->rows * sizeof *floats);
    for (size_t i = 0; floats && i < writer->rows; i++)
        floats[i] = bfloat16_to_float(halves[i]);
    return floats != NULL;
}

static bool add_converted_times(Writer *writer, const Column *column, DType dtype) {
    const Tensor *tensor = &column->tensor;
    bool is_date = dtype == DTYPE_DATETIME_DAY;
    size_t width = is_date ? sizeof(int32_t) : sizeof(int64_t);
    char *out = new_buffer(writer, writer->rows * width);
    for (size_t i = 0; out && i < writer->rows; i++) {
        if (i % PIECE_ELEMENTS == 0 && !task_continues(writer->task))
            return false;
        int64_t ticks = ((const int64_t *)tensor->data)[i], converted = 0;
        if (ticks != NAT && (!time_convert(ticks, tensor->dtype, dtype, &converted) ||
                             (is_date && converted != (int32_t)converted)))
            return task_fail(writer->task, ERROR_NOT_ACCEPTABLE, NULL,
                             "Arrow cannot hold %s, in row %zu of column \"%s\": ask for JSON",
                             time_label(ticks, tensor->dtype).text, i + 1,
                             text_label(text_of(column->name)).text);
        memcpy(out + i * width, &converted, width);
    }
    return out != NULL;
}

static bool add_values(Writer *writer, const Column *column) {
    const Tensor *tensor = &column->tensor;
    DType dtype = written_dtype(column);
    if (dtype == DTYPE_UNKNOWN)
        return task_fail(writer->task, ERROR_NOT_ACCEPTABLE, NULL,
                         "Arrow cannot hold column \"%s\", which is %s: ask for JSON",
                         text_label(text_of(column->name)).text, dtype_name(tensor->dtype));
    if (dtype == DTYPE_BOOL)
        return add_bitmap(writer, tensor);
    if (dtype == DTYPE_STRING)
        return add_texts(writer, tensor->data);
    if (tensor->dtype == DTYPE_BFLOAT16)
        return add_widened_floats(writer, tensor->data);
    if (dtype != tensor->dtype || dtype == DTYPE_DATETIME_DAY)
        return add_converted_times(writer, column, dtype);
    return buffer_keep(writer->task, tensor->buffer) &&
           add_buffer(writer, tensor->data, tensor_bytes(tensor));
}

/* Fills in the table that describes a column's type, and returns its kind. */
static ArrowKind describe_type(FlatBuilder *builder, size_t type, const Column *column) {
    DType dtype = written_dtype(column);
    if (dtype_in(dtype, DTYPES_BOOL | DTYPES_STRING))
        return dtype == DTYPE_BOOL ? ARROW_BOOL : ARROW_LARGE_STRING;
    if (dtype_in(dtype, DTYPES_INTEGER)) {
        flat_set(builder, type, INT_BITS, dtype_size(dtype) * 8);
        flat_set(builder, type, INT_IS_SIGNED, dtype_in(dtype, DTYPES_SIGNED));
        return ARROW_INT;
    }
    if (dtype_in(dtype, DTYPES_FLOAT)) {
        flat_set(builder, type, FLOAT_PRECISION, dtype_size(dtype) / 4); /* 0, 1 or 2 */
        return ARROW_FLOAT;
    }
    if (dtype == DTYPE_DATETIME_DAY) {
        flat_set(builder, type, TEMPORAL_UNIT, DATE_IN_DAYS);
        return ARROW_DATE;
    }
    flat_set(builder, type, TEMPORAL_UNIT, time_unit(dtype) - TIME_SECOND);
    if (column->timezone)
        flat_add_string(builder, flat_link(builder, type, TEMPORAL_TIMEZONE), column->timezone);
    return dtype_in(dtype, DTYPES_DATETIME) ? ARROW_TIMESTAMP : ARROW_DURATION;
}

static void describe_column(FlatBuilder *builder, size_t link, const Column *column) {
    size_t field = flat_add_table(builder, link);
    size_t type = flat_add_table(builder, flat_link(builder, field, FIELD_TYPE));
    flat_set(builder, field, FIELD_KIND, describe_type(builder, type, column));
    flat_set(builder, field, FIELD_IS_NULLABLE, true);
    flat_add_string(builder, flat_link(builder, field, FIELD_NAME), column->name);
    flat_add_vector(builder, flat_link(builder, field, FIELD_CHILDREN), NULL, 0, FLAT_LINK_SIZE);
}

/* Starts the metadata of a message, with `room` for what its header links to. Returns the header's
 * position, or 0 on failure. */
static size_t start_message(Task *task, FlatBuilder *builder, size_t room, unsigned kind,
                            size_t body_length) {
    room += FLAT_LINK_SIZE + 2 * FLAT_TABLE_ROOM + 2 * FLAT_VECTOR_ROOM;
    if (room > INT32_MAX)
        return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                         "the columns' names are too long for Arrow: ask for JSON");
    *builder = (FlatBuilder){task_allocate(task, 1, room), room, FLAT_LINK_SIZE};
    if (!builder->bytes)
        return 0;
    size_t message = flat_add_table(builder, 0);
    flat_set(builder, message, MESSAGE_VERSION, METADATA_V5);
    flat_set(builder, message, MESSAGE_KIND, kind);
    flat_set(builder, message, MESSAGE_BODY_LENGTH, body_length);
    return flat_add_table(builder, flat_link(builder, message, MESSAGE_HEADER));
}

static bool write_metadata(Task *task, Rope *rope, Text metadata) {
    uint32_t length = (uint32_t)round_up(metadata.length, ARROW_ALIGNMENT);
    return rope_print(task, rope, MESSAGE_MARKER) &&
           rope_append(task, rope, &length, sizeof length) && add_padded(task, rope, metadata);
}

static bool write_schema(Task *task, Rope *rope, const Columns *columns) {
    size_t room = columns->count * (FLAT_LINK_SIZE + 2 * FLAT_TABLE_ROOM + 3 * FLAT_VECTOR_ROOM);
    for (size_t i = 0; i < columns->count; i++) {
        const Column *column = &columns->items[i];
        room += strlen(column->name) + (column->timezone ? strlen(column->timezone) : 0);
    }
    FlatBuilder builder;
    size_t schema = start_message(task, &builder, room, HEADER_SCHEMA, 0);
    if (!schema)
        return false;
    size_t links = flat_add_vector(&builder, flat_link(&builder, schema, SCHEMA_FIELDS), NULL,
                                   columns->count, FLAT_LINK_SIZE);
    for (size_t i = 0; i < columns->count; i++)
        describe_column(&builder, links + i * FLAT_LINK_SIZE, &columns->items[i]);
    return write_metadata(task, rope, (Text){builder.bytes, builder.length});
}

static bool write_batch(const Writer *writer, Rope *rope, size_t column_count) {
    size_t room = column_count * sizeof(FieldNode) + writer->span_count * sizeof(BufferSpan);
    FlatBuilder builder;
    size_t batch = start_message(writer->task, &builder, room, HEADER_BATCH, writer->body_length);
    if (!batch)
        return false;
    flat_set(&builder, batch, BATCH_ROWS, writer->rows);
    flat_add_vector(&builder, flat_link(&builder, batch, BATCH_NODES), writer->nodes, column_count,
                    sizeof(FieldNode));
    flat_add_vector(&builder, flat_link(&builder, batch, BATCH_BUFFERS), writer->spans,
                    writer->span_count, sizeof(BufferSpan));
    if (!write_metadata(writer->task, rope, (Text){builder.bytes, builder.length}))
        return false;
    if (writer->body.count == 0)
        return true;
    Text *pieces = rope_add_pieces(writer->task, rope, writer->body.count);
    return pieces && memcpy(pieces, writer->body.pieces, writer->body.count * sizeof *pieces);
}

bool arrow_write(Task *task, Rope *rope, const Columns *columns) {
    Writer writer = {task, (size_t)columns_rows(columns),
                     task_allocate(task, columns->count, sizeof(FieldNode)),
                     task_allocate(task, columns->count * MAX_BUFFERS, sizeof(BufferSpan))};
    if (!writer.nodes || !writer.spans)
        return false;
    for (size_t i = 0; i < columns->count; i++)
        if (!task_continues(task) ||
            !add_validity(&writer, &columns->items[i].tensor, &writer.nodes[i]) ||
            !add_values(&writer, &columns->items[i]))
            return false;
    return write_schema(task, rope, columns) && write_batch(&writer, rope, columns->count) &&
           write_metadata(task, rope, text_of(""));
}
