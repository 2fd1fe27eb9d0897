/* Walking the messages of a stream or a file. */
#include "api/codec/arrow/reader.h"

typedef struct Message {
    FlatBuffer metadata; /* empty in the message that ends a stream */
    uint64_t kind;
    FlatTable header;
    Text body;
} Message;

static bool starts_with(Text bytes, const char *prefix) {
    return bytes.length >= strlen(prefix) && memcmp(bytes.bytes, prefix, strlen(prefix)) == 0;
}

static bool take(Task *task, Text *rest, size_t length, Text *taken) {
    if (length > rest->length)
        return fail_damaged(task, "it is cut short");
    *taken = (Text){rest->bytes, length};
    *rest = (Text){rest->bytes + length, rest->length - length};
    return true;
}

static bool take_message(Task *task, Text *rest, Message *message) {
    *message = (Message){0};
    Text prefix;
    if (!task_continues(task) || !take(task, rest, MESSAGE_PREFIX_SIZE, &prefix))
        return false;
    if (!starts_with(prefix, MESSAGE_MARKER))
        return fail_damaged(task, "a message does not start where one should");
    uint32_t length;
    memcpy(&length, prefix.bytes + strlen(MESSAGE_MARKER), sizeof length);
    if (length == 0)
        return true;
    if (!take(task, rest, length, &message->metadata.bytes))
        return false;
    FlatTable root = flat_root(&message->metadata);
    message->kind = flat_integer(root, MESSAGE_KIND, 1, 0);
    message->header = flat_table(root, MESSAGE_HEADER);
    size_t body_length = flat_integer(root, MESSAGE_BODY_LENGTH, sizeof(int64_t), 0);
    return check_metadata(task, &message->metadata) &&
           take(task, rest, body_length, &message->body);
}

static bool add_message(Task *task, ArrowTable *table, const Message *message) {
    if (message->kind == HEADER_DICTIONARY)
        return arrow_add_dictionary(task, table, message->header, message->body);
    return message->kind == HEADER_BATCH
               ? arrow_add_batch(task, table, message->header, message->body)
               : fail_damaged(task, "a message after the schema is not a batch");
}

static bool read_stream(Task *task, Text rest, ArrowTable *table) {
    Message message;
    if (!take_message(task, &rest, &message))
        return false;
    if (message.kind != HEADER_SCHEMA)
        return fail_damaged(task, "it does not start with a schema");
    if (!arrow_read_schema(task, message.header, table))
        return false;
    while (rest.length > 0) {
        if (!take_message(task, &rest, &message))
            return false;
        if (message.metadata.bytes.length == 0)
            return rest.length == 0 || fail_damaged(task, "more follows the end of the stream");
        if (!add_message(task, table, &message))
            return false;
    }
    return true;
}

/* `unclaimed` counts down the file's bytes, so that blocks that overlap cannot multiply the work.
 */
static bool read_blocks(Task *task, Text file, FlatVector blocks, size_t *unclaimed,
                        ArrowTable *table) {
    for (size_t i = 0; i < blocks.count; i++) {
        FileBlock block;
        flat_copy_item(blocks, i, &block);
        Text rest = file, skipped;
        Message message;
        if (!take(task, &rest, block.offset, &skipped) || !take_message(task, &rest, &message))
            return false;
        size_t length = file.length - skipped.length - rest.length;
        if (length > *unclaimed)
            return fail_damaged(task, "its batches overlap");
        *unclaimed -= length;
        if (!add_message(task, table, &message))
            return false;
    }
    return true;
}

/* Only the footer is relied on: in a file, a dictionary may follow the batches that use it. */
static bool read_file(Task *task, Text file, ArrowTable *table) {
    uint32_t length;
    size_t magic = strlen(ARROW_MAGIC), end = file.length - magic - sizeof length;
    if (file.length < 2 * magic + sizeof length ||
        !text_is((Text){file.bytes + file.length - magic, magic}, ARROW_MAGIC))
        return fail_damaged(task, "it is cut short, or its writer was not closed");
    memcpy(&length, file.bytes + end, sizeof length);
    if (length > end)
        return fail_damaged(task, "its footer is longer than the file");
    FlatBuffer metadata = {{file.bytes + end - length, length}};
    FlatTable footer = flat_root(&metadata);
    FlatVector dictionaries = flat_vector(footer, FOOTER_DICTIONARIES, sizeof(FileBlock));
    FlatVector batches = flat_vector(footer, FOOTER_BATCHES, sizeof(FileBlock));
    size_t unclaimed = file.length;
    return arrow_read_schema(task, flat_table(footer, FOOTER_SCHEMA), table) &&
           read_blocks(task, file, dictionaries, &unclaimed, table) &&
           read_blocks(task, file, batches, &unclaimed, table);
}

static bool read_messages(Task *task, Text bytes, ArrowTable *table) {
    if (starts_with(bytes, ARROW_MAGIC))
        return read_file(task, bytes, table);
    if (starts_with(bytes, MESSAGE_MARKER))
        return read_stream(task, bytes, table);
    return task_fail(task, ERROR_BAD_FORMAT, NULL,
                     "the data is %s: write it with pandas' to_feather, polars' write_ipc or "
                     "pyarrow.ipc.new_stream",
                     starts_with(bytes, "PAR1")   ? "Parquet, not Arrow IPC"
                     : starts_with(bytes, "FEA1") ? "Feather version 1, not Arrow IPC"
                                                  : "not an Arrow stream or file");
}

static bool decode_columns(Task *task, const ArrowTable *table, Columns *columns) {
    if (!(columns->items = task_allocate(task, table->count + 1, sizeof *columns->items)))
        return false;
    for (ArrowArray *array = table->arrays; array < table->arrays + table->count; array++) {
        Column *column = &columns->items[columns->count++];
        *column = (Column){array->name, array->timezone};
        if (!arrow_decode(task, array, &column->tensor))
            return false;
    }
    return true;
}

bool arrow_read(Task *task, Text bytes, Columns *columns) {
    *columns = (Columns){0};
    ArrowTable table = {0};
    if (read_messages(task, bytes, &table) && decode_columns(task, &table, columns) &&
        arrow_place_index(task, table.pandas_metadata, columns))
        return true;
    columns_release(columns);
    *columns = (Columns){0};
    return false;
}
