/* The steps of reading Arrow. The schema gives an array for each column, each batch adds a chunk to
 * every array, and then each array is decoded into one tensor whose size is known. */
#pragma once

#include "api/codec/arrow/arrow.h"
#include "api/codec/arrow/flatbuffer.h"
#include "api/codec/arrow/metadata.h"

typedef enum ArrowLayout {
    CELLS_ABSENT,  /* no buffers: every cell is missing */
    CELLS_BITS,    /* validity, then a bit for each cell */
    CELLS_FIXED,   /* validity, values */
    CELLS_INDICES, /* validity, positions in a dictionary */
    CELLS_OFFSETS, /* validity, where each text starts and the last one ends, the bytes */
    CELLS_VIEWS    /* validity, a view of each text, any number of buffers that they point into */
} ArrowLayout;

enum { VALIDITY_BUFFER, VALUES_BUFFER, FIRST_TEXT_BUFFER };

typedef struct ArrowBuffer {
    Text bytes; /* in the body, until arrow_load_buffers moves them */
    ArrowCodec codec;
    size_t size; /* once expanded */
    char *target;
} ArrowBuffer;

/* An array's share of one batch. Its first two buffers are long enough for its rows. */
typedef struct ArrowChunk {
    size_t first_row, rows;
    bool has_nulls; /* else its validity buffer means nothing */
    size_t first_buffer, buffer_count;
    size_t first_entry, entry_count; /* the rows of the dictionary that were in force */
} ArrowChunk;

typedef struct ArrowArray {
    const char *name, *timezone;
    ArrowLayout layout;
    DType dtype;  /* of a cell, or of an index */
    size_t width; /* in bytes, of an item of the values buffer */
    size_t rows;
    bool has_nulls;

    ArrowChunk *chunks;
    size_t chunk_count, chunk_capacity;
    ArrowBuffer *buffers;
    size_t buffer_count, buffer_capacity;

    /* For CELLS_INDICES. Every dictionary batch is appended, be it a delta or a replacement. */
    struct ArrowArray *dictionary;
    uint64_t dictionary_id;
    size_t first_entry; /* where the latest replacement starts */
} ArrowArray;

typedef struct ArrowTable {
    ArrowArray *arrays;
    size_t count;
    Text pandas_metadata;
} ArrowTable;

static inline bool fail_damaged(Task *task, const char *cause) {
    return task_fail(task, ERROR_BAD_FORMAT, NULL, "the Arrow data is damaged: %s", cause);
}

static inline bool check_metadata(Task *task, const FlatBuffer *metadata) {
    return !metadata->is_damaged || fail_damaged(task, "its metadata is malformed");
}

bool arrow_read_schema(Task *task, FlatTable schema, ArrowTable *table);

/* These take a message's header and body. */
bool arrow_add_batch(Task *task, ArrowTable *table, FlatTable batch, Text body);
bool arrow_add_dictionary(Task *task, ArrowTable *table, FlatTable dictionary, Text body);

/* Moves the buffers that text will point into to `*strings`, and expands any others that are
 * compressed into `*scratch`. The caller releases both, after a failure too. */
bool arrow_load_buffers(Task *task, ArrowArray *array, Buffer **strings, Buffer **scratch);

/* The caller releases the tensor, after a failure too. */
bool arrow_decode(Task *task, ArrowArray *array, Tensor *tensor);

/* Puts the index of a pandas DataFrame first, or drops it if it only numbers the rows. `columns`
 * has room for one more. */
bool arrow_place_index(Task *task, Text pandas_metadata, Columns *columns);
