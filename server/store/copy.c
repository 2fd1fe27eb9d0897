#include "server/store/copy.h"

#include "core/runtime/buffer.h"
#include "core/state/stored_table.h"
#include "server/store/postgresql.h"

#include <stdio.h>

enum { NAME_SIZE = 256 }; /* an idempotency record's may be the longest */

static const char *const nouns[] = {
    [RECORD_VARIABLE] = "variable", [RECORD_GRAPH] = "graph", [RECORD_IDEMPOTENCY] = "receipt"};

typedef struct StoreCopy {
    Task task;
    Session *from, *to;
    size_t counts[RECORD_COUNTER + 1];
} StoreCopy;

static bool check_empty(Session *target) {
    for (RecordKind kind = RECORD_VARIABLE; kind < RECORD_COUNTER; kind++) {
        Record first = {kind, ""};
        if (!target->store->next_record(target, &first))
            return false;
        if (first.name)
            return task_fail(target->task, ERROR_BAD_VALUE, NULL,
                             "the target is not empty: it has the %s \"%s\". Name a new store",
                             nouns[kind], text_label(text_of(first.name)).text);
    }
    return true;
}

static bool copy_stream(StoreCopy *copy, Stream stream) {
    const Store *source = copy->from->store, *target = copy->to->store;
    Chunk *chunks;
    size_t count;
    bool done = source->list_chunks(copy->from, stream, 0, INT64_MAX, &chunks, &count);
    for (size_t i = 0; done && i < count; i++) {
        Buffer *buffer = buffer_new(&copy->task, chunks[i].size);
        done = buffer && store_read_chunk(copy->from, &chunks[i], buffer->bytes) &&
               target->put_chunk(copy->to, stream, &chunks[i], buffer->bytes);
        buffer_release(buffer);
    }
    return done;
}

static bool copy_elements(StoreCopy *copy, const Record *variable) {
    Head head;
    if (!head_decode(&copy->task, variable, &head))
        return false;
    if (!head_is_table(&head))
        return copy_stream(copy, (Stream){variable->name, STREAM_ELEMENTS}) &&
               copy_stream(copy, (Stream){variable->name, STREAM_OFFSETS});
    for (size_t i = 0; i < head.columns.count; i++) {
        Stream column = {column_stream_name(&copy->task, variable->name, i), STREAM_ELEMENTS};
        if (!column.variable || !copy_stream(copy, column))
            return false;
    }
    return true;
}

/* Even an empty target has counted what was deleted from it, and a counter never falls. */
static bool copy_counter(Session *target, const Record *counter) {
    Record own = {counter->kind, counter->name};
    return target->store->get_record(target, &own) &&
           (own.version >= counter->version || target->store->put_record(target, counter));
}

static bool copy_record(StoreCopy *copy, const Record *record) {
    if (record->kind == RECORD_COUNTER)
        return copy_counter(copy->to, record);
    return copy->to->store->put_record(copy->to, record) &&
           (record->kind != RECORD_VARIABLE || copy_elements(copy, record));
}

/* The arena holds one record at a time. */
static bool copy_kind(StoreCopy *copy, RecordKind kind) {
    for (char last[NAME_SIZE] = "";; copy->counts[kind]++) {
        Record record = {kind, last};
        if (!copy->from->store->next_record(copy->from, &record))
            return false;
        if (!record.name)
            return true;
        if (snprintf(last, sizeof last, "%s", record.name) >= NAME_SIZE)
            return fail_damaged(&copy->task, last);
        if (!copy_record(copy, &record))
            return false;
        task_finish(&copy->task);
        task_start(&copy->task, NULL, 0);
    }
}

static bool copy_all(StoreCopy *copy, Store *source, Store *target) {
    bool done = (copy->to = target->begin(target, &copy->task, true)) && check_empty(copy->to) &&
                (copy->from = source->begin(source, &copy->task, false));
    for (RecordKind kind = RECORD_VARIABLE; done && kind <= RECORD_COUNTER; kind++)
        done = copy_kind(copy, kind);
    if (copy->from)
        source->abort(copy->from);
    if (done)
        return target->commit(copy->to);
    if (copy->to)
        target->abort(copy->to);
    return false;
}

static void report(const StoreCopy *copy, const Store *target) {
    if (copy->task.error.code == ERROR_OUTCOME_UNKNOWN) {
        fputs("tensord: the target was lost during the commit, so it has all or nothing. Run this "
              "again: it is refused as not empty if it has all\n",
              stderr);
    } else if (copy->task.failed) {
        fprintf(stderr, "tensord: nothing was copied: %s\n", copy->task.error.detail);
    } else {
        fputs("copied ", stdout);
        for (RecordKind kind = RECORD_VARIABLE; kind < RECORD_COUNTER; kind++)
            printf("%zu %s%s, ", copy->counts[kind], nouns[kind],
                   copy->counts[kind] == 1 ? "" : "s");
        printf("%zu bytes\n", (size_t)target->stored_bytes);
    }
}

static Store *open_store(const char *location, bool must_exist) {
    if (strcmp(location, ":memory:") == 0) {
        fputs("tensord: :memory: keeps nothing: expected a file or a postgresql:// URL\n", stderr);
        return NULL;
    }
    return store_open(&(StoreOptions){location, .connections = POSTGRESQL_MIN_CONNECTIONS,
                                      .must_exist = must_exist, .must_answer = true});
}

bool store_copy(const char *from, const char *to) {
    Store *source = open_store(from, true), *target = source ? open_store(to, false) : NULL;
    bool done = false;
    if (target) {
        StoreCopy copy = {0};
        task_start(&copy.task, NULL, 0);
        done = copy_all(&copy, source, target);
        report(&copy, target);
        task_finish(&copy.task);
        target->close(target);
    }
    if (source)
        source->close(source);
    return done;
}
