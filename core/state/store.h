/* What a database must offer: named records, and chunks of bytes, in transactions. What they mean
 * is core/state's affair, and docs/store.md describes it.
 *
 * Every call but `look_up_cached` may block, and records its failure in the session's task. */
#pragma once

#include "core/base/text.h"
#include "core/runtime/task.h"

/* The version of the format. Each so far only adds to what records and chunks may hold, so a store
 * is migrated by raising its number. That keeps out the servers that would not understand it. */
#define STORE_FORMAT 2

/* Stores hold these numbers. */
typedef enum RecordKind {
    RECORD_VARIABLE = 1,
    RECORD_GRAPH = 2,
    RECORD_IDEMPOTENCY = 3, /* its version is the time of its writing */
    RECORD_COUNTER = 4,
    RECORD_UPDATES = 5, /* of the variable of that name: see update_log.h */
} RecordKind;

typedef struct Record {
    RecordKind kind;
    const char *name;
    int64_t version; /* 0 if there is no such record */
    uint64_t token;
    Text value;
} Record;

/* What it counts for in the store's bytes. A log of updates is bounded, and is left out so that a
 * full store still takes them. */
static inline size_t record_size(const Record *record) {
    return record->kind == RECORD_UPDATES ? 0 : strlen(record->name) + record->value.length;
}

/* A record that a request needs. */
typedef struct Use {
    Record *record;
    bool is_written;
    bool is_busy; /* try_locks could not lock it */
} Use;

/* One of a variable's arrays: its elements, or a sparse one's offsets. */
typedef struct Stream {
    const char *variable; /* or a table's column: see column_stream_name */
    enum { STREAM_ELEMENTS = 0, STREAM_OFFSETS = 1 } part;
} Stream;

/* The elements of a stream from `start` up to `stop`, in `size` bytes. */
typedef struct Chunk {
    int64_t id, start, stop;
    size_t size;
} Chunk;

/* Some bytes of a chunk, and where they are in memory. */
typedef struct ChunkSpan {
    int64_t chunk; /* its id */
    size_t offset, size;
    void *bytes;
} ChunkSpan;

typedef struct Store Store;

typedef struct Session {
    Store *store;
    Task *task;
    bool only_deletes; /* so no limit on size may refuse it */
    uint64_t epoch;    /* changes whenever the database may have gone back to an earlier state */
} Session;

/* Told, on any thread, of each variable or graph that a commit has changed. `name` is borrowed, and
 * NULL if anything may have changed. It must not block. */
typedef struct Observer {
    void (*notice)(void *context, RecordKind kind, const char *name);
    void *context;
} Observer;

/* What these give lives in the task's arena. */
struct Store {
    /* A session sees one snapshot, and its own writes. Only one at a time `writes`. It fails if the
     * task has stopped. */
    Session *(*begin)(Store *store, Task *task, bool writes);

    /* A session that only reads, and may last long: no writer waits for it. The caller sees to it
     * that there are no more than `lasting_sessions`, which may be 0. */
    Session *(*begin_lasting)(Store *store, Task *task);

    /* Only a store that other processes share has this. It gives a session that writes, whose first
     * read waits until no other such session conflicts with the uses. They stay locked until it
     * ends, and if the locks are lost then so is the session. There may be `writers` at once, each
     * on any thread, and aborting one never blocks. */
    Session *(*begin_locking)(Store *store, Task *task, const Use *uses, size_t count);

    /* Comes with begin_locking, for a session of it. Locks those of the uses that it can without
     * waiting, and marks the others `is_busy`. */
    bool (*try_locks)(Session *session, Use *uses, size_t count);

    /* Only a store that no other process writes has this. It is get_records with no session, and
     * never blocks. That it lacks one of them in memory is false but no error, and may leave
     * others filled in. */
    bool (*look_up_cached)(Store *store, Task *task, const Use *uses, size_t count);

    /* These end the session. Once `commit` is true, the writes survive a power cut. */
    bool (*commit)(Session *session);
    void (*abort)(Session *session);

    /* Fills in a record that has its kind and name. */
    bool (*get_record)(Session *session, Record *record);
    bool (*get_records)(Session *session, const Use *uses, size_t count);
    /* Moves to the record of the same kind with the next name. After the last, the name is NULL. */
    bool (*next_record)(Session *session, Record *record);
    /* In order of name. */
    bool (*list_records)(Session *session, RecordKind kind, bool with_values, Record **records,
                         size_t *count);
    bool (*put_record)(Session *session, const Record *record);
    bool (*drop_record)(Session *session, const Record *record);
    /* Drops up to `most` whose version is below `before`. */
    bool (*expire_idempotency_records)(Session *session, int64_t before, int most);

    /* Those that overlap the elements from `start` up to `stop`, in order. */
    bool (*list_chunks)(Session *session, Stream stream, int64_t start, int64_t stop,
                        Chunk **chunks, size_t *count);
    bool (*read_spans)(Session *session, const ChunkSpan *spans, size_t count);
    bool (*write_span)(Session *session, const ChunkSpan *span);
    bool (*put_chunk)(Session *session, Stream stream, const Chunk *chunk, const void *bytes);
    /* Drops those that stop after `after`, and no later than `until`. */
    bool (*drop_chunks)(Session *session, Stream stream, int64_t after, int64_t until);

    void (*close)(Store *store);

    size_t readers, writers; /* how many threads can use it at once, to read and to write */
    size_t lasting_sessions;
    Observer observer;          /* if it has a `notice` */
    atomic_size_t stored_bytes; /* of records and chunks, as of the last commit */
};

static inline void store_notify(const Store *store, RecordKind kind, const char *name) {
    if (store->observer.notice)
        store->observer.notice(store->observer.context, kind, name);
}

static inline bool store_look_up_cached(Store *store, Task *task, const Use *uses, size_t count) {
    return store->look_up_cached && store->look_up_cached(store, task, uses, count);
}

static inline bool store_read_chunk(Session *session, const Chunk *chunk, void *into) {
    return session->store->read_spans(session, &(ChunkSpan){chunk->id, 0, chunk->size, into}, 1);
}

static inline bool fail_disk_full(Task *task) {
    return task_fail(task, ERROR_STORE_FULL, NULL,
                     "the store's disk is full, and nothing was changed: delete variables or "
                     "graphs, or make room");
}

/* A store that is over its limit, if it has one, still takes any write that does not add to it. */
static inline bool check_store_limit(const Session *session, size_t limit, size_t before,
                                     size_t after) {
    return !limit || after <= limit || after <= before || session->only_deletes ||
           task_fail(
               session->task, ERROR_STORE_FULL, NULL,
               "the store would hold %s, and the limit is %s (--max-store): nothing was changed",
               size_label(after).text, size_label(limit).text);
}

static inline bool fail_damaged(Task *task, const char *name) {
    return task_fail(task, ERROR_INTERNAL, NULL,
                     "what the store holds for \"%s\" is damaged, unless a newer tensord wrote it: "
                     "run that one, or restore it from a backup",
                     name);
}
