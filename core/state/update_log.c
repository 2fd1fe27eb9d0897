/* The record's token is the generation that it leads to. Its value is the entries, oldest first. */
#include "core/state/update_log.h"

#include <stdlib.h>

enum { MAX_ENTRIES = 2048, MIN_LOGGED_BYTES = 256 * 1024 };

typedef struct LogEntry {
    uint64_t generation; /* that the update ended */
    Extent extent;
} LogEntry;

typedef struct Log {
    Record record;
    size_t count; /* 0 unless it leads to the variable's present generation */
} Log;

/* A record's value need not be aligned. */
static LogEntry entry_at(const Log *log, size_t index) {
    LogEntry entry;
    memcpy(&entry, log->record.value.bytes + index * sizeof entry, sizeof entry);
    return entry;
}

static bool read_log(Session *session, const Variable *variable, Log *log) {
    *log = (Log){{RECORD_UPDATES, variable->item.before.name}};
    if (!session->store->get_record(session, &log->record))
        return false;
    if (log->record.token == variable->head.generation)
        log->count = log->record.value.length / sizeof(LogEntry);
    return true;
}

bool update_log_is_kept(const Variable *variable) {
    const Tensor *stored = &variable->head.tensor;
    return stored->dtype && !stored->is_sparse && !variable->table_name &&
           guess_bytes(stored->dtype, &stored->shape) >= MIN_LOGGED_BYTES;
}

bool update_log_drop(Session *session, const Variable *variable) {
    return session->store->drop_record(session,
                                       &(Record){RECORD_UPDATES, variable->item.before.name});
}

/* The first entry that stays, so that there is room for more. An update stays whole or not at all.
 */
static size_t first_to_keep(const Log *log, size_t added) {
    size_t first = log->count - min_size(log->count, MAX_ENTRIES - added);
    while (first > 0 && first < log->count &&
           entry_at(log, first).generation == entry_at(log, first - 1).generation)
        first++;
    return first;
}

bool update_log_add(Session *session, const Variable *variable, const Extents *changed) {
    size_t added = max_size(changed->count, 1);
    Log log;
    if (added > MAX_ENTRIES)
        return update_log_drop(session, variable);
    if (!read_log(session, variable, &log))
        return false;
    size_t first = first_to_keep(&log, added), count = 0;
    LogEntry *entries = task_allocate(session->task, log.count - first + added, sizeof *entries);
    if (!entries)
        return false;
    while (first < log.count)
        entries[count++] = entry_at(&log, first++);
    for (size_t i = 0; i < added; i++)
        entries[count++] =
            (LogEntry){variable->head.generation, changed->count ? changed->items[i] : (Extent){0}};
    const Record *after = &variable->item.after;
    return session->store->put_record(session,
                                      &(Record){RECORD_UPDATES,
                                                log.record.name,
                                                after->version,
                                                after->token,
                                                {(const char *)entries, count * sizeof *entries}});
}

static int compare_starts(const void *left, const void *right) {
    int64_t a = ((const Extent *)left)->start, b = ((const Extent *)right)->start;
    return (a > b) - (a < b);
}

static void merge_extents(Extents *extents) {
    Extent *last = extents->items;
    qsort(extents->items, extents->count, sizeof(Extent), compare_starts);
    for (const Extent *next = last + 1; next < extents->items + extents->count; next++) {
        if (next->start > last->stop)
            *++last = *next;
        else if (next->stop > last->stop)
            last->stop = next->stop;
    }
    extents->count = (size_t)(last + 1 - extents->items);
}

bool update_log_read(Session *session, const Variable *variable, uint64_t since, Extents *changed) {
    Log log;
    *changed = (Extents){0};
    if (!read_log(session, variable, &log))
        return false;
    size_t first = 0;
    while (first < log.count && entry_at(&log, first).generation != since)
        first++;
    if (first == log.count)
        return true;
    if (!(changed->items = task_allocate(session->task, log.count - first, sizeof(Extent))))
        return false;
    while (first < log.count)
        changed->items[changed->count++] = entry_at(&log, first++).extent;
    merge_extents(changed);
    return true;
}
