/* What a database must offer: named records, and chunks of bytes, in transactions. What they mean
 * is core/state's affair, and docs/store.md describes it.
 *
 * Every call may block, and records its failure in the session's task. */
#pragma once

#include "core/task.h"
#include "core/text.h"

/* Stores hold these numbers. */
typedef enum RecordKind {
    RECORD_VARIABLE = 1,
    RECORD_GRAPH = 2,
    RECORD_RECEIPT = 3, /* its version is the time of its writing */
    RECORD_COUNTER = 4,
} RecordKind;

typedef struct Record {
    RecordKind kind;
    const char *name;
    int64_t version; /* 0 if there is no such record */
    uint64_t token;
    Text value;
} Record;

/* One of a variable's arrays: its elements, or a sparse one's offsets. */
typedef struct Stream {
    const char *variable;
    enum { STREAM_ELEMENTS = 0, STREAM_OFFSETS = 1 } part;
} Stream;

/* The elements of a stream from `start` up to `stop`, in `size` bytes. A chunk never changes. */
typedef struct Chunk {
    int64_t id, start, stop;
    size_t size;
} Chunk;

typedef struct Store Store;

typedef struct Session {
    Store *store;
    Task *task;
    bool only_deletes; /* so no limit on size may refuse it */
} Session;

/* Told, on any thread, of each variable or graph that a commit has changed. `name` is borrowed, and
 * NULL if anything may have changed. It must not block. */
typedef struct Observer {
    void (*notice)(void *context, RecordKind kind, const char *name);
    void *context;
} Observer;

/* What these give lives in the task's arena. */
struct Store {
    /* A session sees one snapshot, and its own writes. Only one at a time `writes`. */
    Session *(*begin)(Store *store, Task *task, bool writes);

    /* These end the session. Once `commit` is true, the writes survive a power cut. */
    bool (*commit)(Session *session);
    void (*abort)(Session *session);

    /* Fills in a record that has its kind and name. */
    bool (*get_record)(Session *session, Record *record);
    /* In order of name. */
    bool (*list_records)(Session *session, RecordKind kind, bool with_values, Record **records,
                         size_t *count);
    bool (*put_record)(Session *session, const Record *record);
    bool (*drop_record)(Session *session, const Record *record);
    /* Drops up to `most` whose version is below `before`. */
    bool (*drop_old_receipts)(Session *session, int64_t before, int most);

    /* Those that overlap the elements from `start` up to `stop`, in order. */
    bool (*list_chunks)(Session *session, Stream stream, int64_t start, int64_t stop,
                        Chunk **chunks, size_t *count);
    bool (*read_chunk)(Session *session, const Chunk *chunk, size_t offset, size_t size,
                       void *into);
    bool (*put_chunk)(Session *session, Stream stream, const Chunk *chunk, const void *bytes);
    /* Drops those that stop after `after`, and no later than `until`. */
    bool (*drop_chunks)(Session *session, Stream stream, int64_t after, int64_t until);

    void (*close)(Store *store);

    size_t readers, writers;    /* how many threads can use it at once, to read and to commit */
    Observer observer;          /* if it has a `notice` */
    atomic_size_t stored_bytes; /* of records and chunks, as of the last commit */
};

static inline bool fail_damaged(Task *task, const char *name) {
    return task_fail(task, ERROR_INTERNAL, NULL,
                     "what the store holds for \"%s\" is damaged: restore it from a backup", name);
}
