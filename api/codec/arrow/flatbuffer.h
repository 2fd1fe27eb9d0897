/* As much of FlatBuffers as Arrow's metadata needs: tables of numbered fields, each of which is an
 * integer or a link to a table, a vector or a string further on. */
#pragma once

#include "core/base/text.h"

/* Every read is checked. One that is out of bounds gives zeros and sets `is_damaged`, so a caller
 * reads all that it wants and then asks once. */
typedef struct FlatBuffer {
    Text bytes;
    bool is_damaged;
} FlatBuffer;

typedef struct FlatTable {
    FlatBuffer *buffer;
    size_t at; /* 0 for an absent table, all of whose fields are absent */
} FlatTable;

/* An absent vector is empty. */
typedef struct FlatVector {
    FlatBuffer *buffer;
    size_t at, count, item_size;
} FlatVector;

enum { FLAT_LINK_SIZE = 4 }; /* the item size of a vector of tables */

FlatTable flat_root(FlatBuffer *buffer);

/* An unsigned field of `size` bytes. */
uint64_t flat_integer(FlatTable table, int field, size_t size, uint64_t fallback);
FlatTable flat_table(FlatTable table, int field);
FlatVector flat_vector(FlatTable table, int field, size_t item_size);
Text flat_string(FlatTable table, int field);

FlatTable flat_table_at(FlatVector tables, size_t index);
void flat_copy_item(FlatVector vector, size_t index, void *item);

/* Builds from the root down, in zeroed memory that the caller has made large enough. Whatever is
 * added takes the position of the link that is to lead to it: 0 for the root. */
typedef struct FlatBuilder {
    char *bytes;
    size_t capacity;
    size_t length; /* starts as FLAT_LINK_SIZE */
} FlatBuilder;

/* The most that a table takes, and that a vector or a string takes beyond its items. */
enum { FLAT_MAX_FIELDS = 6, FLAT_TABLE_ROOM = 80, FLAT_VECTOR_ROOM = 16 };

/* Returns the table's position. Its fields are absent until they are set or linked. */
size_t flat_add_table(FlatBuilder *builder, size_t link);
void flat_set(FlatBuilder *builder, size_t table, int field, uint64_t value);
size_t flat_link(FlatBuilder *builder, size_t table, int field);

/* Returns the position of the first item. Without `items` they are left for the caller. */
size_t flat_add_vector(FlatBuilder *builder, size_t link, const void *items, size_t count,
                       size_t item_size);
void flat_add_string(FlatBuilder *builder, size_t link, const char *string);
