/* A table starts with the distance back to its vtable. That holds its own size, the table's size,
 * and each field's offset in the table, or 0 if the field is absent. A link is the distance forward
 * to its target, and a vector starts with its count. All is little-endian, as the host is. */
#include "api/codec/arrow/flatbuffer.h"

#include <assert.h>

enum { ENTRY_SIZE = 2, COUNT_SIZE = 4 };

static size_t vtable_entry(int field) {
    return (size_t)(2 + field) * ENTRY_SIZE;
}

static bool holds(FlatBuffer *buffer, size_t at, size_t size) {
    buffer->is_damaged |= saturating_add(at, size) > buffer->bytes.length;
    return !buffer->is_damaged;
}

static uint64_t load(FlatBuffer *buffer, size_t at, size_t size) {
    uint64_t value = 0;
    if (holds(buffer, at, size))
        memcpy(&value, buffer->bytes.bytes + at, size);
    return value;
}

static size_t follow(FlatBuffer *buffer, size_t link) {
    return link + load(buffer, link, FLAT_LINK_SIZE);
}

/* 0 if it is absent. */
static size_t find_field(FlatTable table, int field) {
    if (table.at == 0)
        return 0;
    size_t vtable = table.at - (size_t)(int32_t)load(table.buffer, table.at, sizeof(int32_t));
    if (vtable_entry(field) + ENTRY_SIZE > load(table.buffer, vtable, ENTRY_SIZE))
        return 0;
    size_t offset = load(table.buffer, vtable + vtable_entry(field), ENTRY_SIZE);
    return offset ? table.at + offset : 0;
}

FlatTable flat_root(FlatBuffer *buffer) {
    return (FlatTable){buffer, follow(buffer, 0)};
}

uint64_t flat_integer(FlatTable table, int field, size_t size, uint64_t fallback) {
    size_t at = find_field(table, field);
    return at ? load(table.buffer, at, size) : fallback;
}

FlatTable flat_table(FlatTable table, int field) {
    size_t link = find_field(table, field);
    return (FlatTable){table.buffer, link ? follow(table.buffer, link) : 0};
}

FlatVector flat_vector(FlatTable table, int field, size_t item_size) {
    size_t at = flat_table(table, field).at, count = at ? load(table.buffer, at, COUNT_SIZE) : 0;
    return count > 0 && holds(table.buffer, at + COUNT_SIZE, count * item_size)
               ? (FlatVector){table.buffer, at + COUNT_SIZE, count, item_size}
               : (FlatVector){table.buffer, 0, 0, item_size};
}

Text flat_string(FlatTable table, int field) {
    FlatVector characters = flat_vector(table, field, 1);
    return (Text){table.buffer->bytes.bytes + characters.at, characters.count};
}

FlatTable flat_table_at(FlatVector tables, size_t index) {
    assert(index < tables.count);
    return (FlatTable){tables.buffer, follow(tables.buffer, tables.at + index * FLAT_LINK_SIZE)};
}

void flat_copy_item(FlatVector vector, size_t index, void *item) {
    vector.buffer->is_damaged |= index >= vector.count;
    if (vector.buffer->is_damaged)
        memset(item, 0, vector.item_size);
    else
        memcpy(item, vector.buffer->bytes.bytes + vector.at + index * vector.item_size,
               vector.item_size);
}

/* In a table that is built here, every field has a slot that is wide and aligned enough for any
 * integer, and the vtable lies just before the table. */
enum {
    SLOT_SIZE = 8,
    VTABLE_SIZE = (2 + FLAT_MAX_FIELDS) * ENTRY_SIZE,
    TABLE_SIZE = (1 + FLAT_MAX_FIELDS) * SLOT_SIZE
};
static_assert(SLOT_SIZE + VTABLE_SIZE + TABLE_SIZE <= FLAT_TABLE_ROOM, "a table fits its room");

static void store(FlatBuilder *builder, size_t at, uint64_t value, size_t size) {
    assert(at + size <= builder->length);
    memcpy(builder->bytes + at, &value, size);
}

/* Takes `size` bytes at an aligned position, which it returns, and `before` bytes before that. */
static size_t extend(FlatBuilder *builder, size_t before, size_t size) {
    size_t at = round_up(builder->length + before, SLOT_SIZE);
    builder->length = at + size;
    assert(builder->length <= builder->capacity);
    return at;
}

size_t flat_add_table(FlatBuilder *builder, size_t link) {
    size_t table = extend(builder, VTABLE_SIZE, TABLE_SIZE);
    store(builder, table - VTABLE_SIZE, VTABLE_SIZE, ENTRY_SIZE);
    store(builder, table - VTABLE_SIZE + ENTRY_SIZE, TABLE_SIZE, ENTRY_SIZE);
    store(builder, table, VTABLE_SIZE, sizeof(int32_t));
    store(builder, link, table - link, FLAT_LINK_SIZE);
    return table;
}

size_t flat_link(FlatBuilder *builder, size_t table, int field) {
    assert(field < FLAT_MAX_FIELDS);
    size_t offset = (size_t)(1 + field) * SLOT_SIZE;
    store(builder, table - VTABLE_SIZE + vtable_entry(field), offset, ENTRY_SIZE);
    return table + offset;
}

void flat_set(FlatBuilder *builder, size_t table, int field, uint64_t value) {
    store(builder, flat_link(builder, table, field), value, SLOT_SIZE);
}

size_t flat_add_vector(FlatBuilder *builder, size_t link, const void *items, size_t count,
                       size_t item_size) {
    size_t first = extend(builder, COUNT_SIZE, count * item_size + 1); /* a string ends with NUL */
    store(builder, first - COUNT_SIZE, count, COUNT_SIZE);
    store(builder, link, first - COUNT_SIZE - link, FLAT_LINK_SIZE);
    if (items)
        memcpy(builder->bytes + first, items, count * item_size);
    return first;
}

void flat_add_string(FlatBuilder *builder, size_t link, const char *string) {
    flat_add_vector(builder, link, string, strlen(string), 1);
}
