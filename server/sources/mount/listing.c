#include "server/sources/mount/listing.h"

#include "api/jansson_memory.h"
#include "api/names.h"
#include "core/base/clock.h"
#include "core/runtime/aside.h"
#include "core/runtime/name_map.h"
#include "server/sources/cf/decode.h"
#include "server/sources/mount/lookup.h"

#include <math.h>
#include <stdlib.h>

/* Seconds from the start of a listing for which requests wait for it. */
#define PATIENCE 2.0
#define PATIENCE_AFTER_FAILURE 0.25

struct Lister {
    Job job; /* first, so that a Job * is a Lister * */
    Dataset *dataset;
    const char *source;
    double timeout;
    Pool *thread;

    pthread_mutex_t lock;
    pthread_cond_t has_ended;
    bool is_busy;
    Task task; /* while it is busy */
    double awaited_until;

    /* What the last listing gave: each array's name and entry, ended by NULs, or else an error. */
    Buffer *entries;
    size_t count;
    Error error;
};

static json_t *describe(const char *source, const char *name, const DatasetArray *array) {
    const Tensor *tensor = &array->tensor;
    json_t *shape = json_array(), *dimensions = json_array();
    json_t *chunks = array->chunk ? json_array() : NULL;
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        json_array_append_new(shape, json_integer(tensor->shape.dims[axis]));
        if (chunks)
            json_array_append_new(chunks, json_integer(array->chunk[axis]));
        json_t *dimension = array->dimensions ? json_string(array->dimensions[axis]) : NULL;
        json_array_append_new(dimensions, dimension ? dimension : json_sprintf("dim_%d", axis));
    }
    return json_pack("{ss ss so so* ss so so}", "name", name, "dtype", dtype_name(tensor->dtype),
                     "shape", shape, "chunks", chunks, "source", source, "dimensions", dimensions,
                     "attributes", json_deep_copy(array->attributes));
}

static bool append_string(Buffer *buffer, const char *string) {
    size_t start = buffer->size, size = strlen(string) + 1;
    if (!buffer_grow(buffer, start + size))
        return false;
    memcpy((char *)buffer->bytes + start, string, size);
    return true;
}

/* With 15 digits where those are exact, so that 0.1 is not 0.10000000000000001. */
static char *print_entry(const json_t *entry) {
    char *text = json_dumps(entry, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_t *parsed = text ? json_loads(text, JSON_ALLOW_NUL, NULL) : NULL;
    bool is_exact = json_equal(entry, parsed);
    json_decref(parsed);
    if (is_exact)
        return text;
    free(text);
    return json_dumps(entry, JSON_COMPACT);
}

static bool append_entry(Lister *lister, const char *name, const DatasetArray *array,
                         Buffer *entries) {
    json_t *entry = describe(lister->source, name, array);
    char *text = print_entry(entry);
    json_decref(entry);
    bool done = text ? append_string(entries, name) && append_string(entries, text)
                     : fail_out_of_memory(&lister->task);
    free(text);
    return done;
}

/* Of arrays that would have the same name as variables, look_up_names finds one whose own name is
 * plain, or else the first. */
static bool write_entries(Lister *lister, Buffer *entries, size_t *count) {
    Task *task = &lister->task;
    DatasetArray *arrays;
    size_t array_count;
    if (!lister->dataset->list(lister->dataset, task, &arrays, &array_count) ||
        !cf_describe_all(lister->dataset, task, arrays, array_count))
        return false;
    NameMap taken = {0};
    for (int wants_plain = 1; wants_plain >= 0; wants_plain--) {
        for (size_t i = 0; i < array_count; i++) {
            DatasetArray *array = &arrays[i];
            if (is_plain_name(array->name) != wants_plain)
                continue;
            const char *name = variable_name_of(task, lister->source, array->name);
            if (name && (!is_stored_name(text_of(name)) || name_map_find(&taken, name)))
                continue;
            if (!name || !name_map_add(task, &taken, name, array) ||
                !append_entry(lister, name, array, entries))
                return false;
            ++*count;
        }
    }
    return true;
}

static void list_source(Job *job) {
    Lister *lister = (Lister *)job;
    Task *task = &lister->task;
    jansson_memory_reset();
    size_t count = 0;
    Buffer *entries = buffer_new(task, 0);
    if (!entries || !write_entries(lister, entries, &count)) {
        buffer_release(entries);
        entries = NULL;
        count = 0;
    }
    buffer_disown(entries);
    Error error = task->error;
    task_finish(task);

    pthread_mutex_lock(&lister->lock);
    buffer_release(lister->entries);
    lister->entries = entries;
    lister->count = count;
    lister->error = error;
    lister->is_busy = false;
    pthread_cond_broadcast(&lister->has_ended);
    pthread_mutex_unlock(&lister->lock);
}

Lister *lister_start(Task *task, Dataset *dataset, const char *source, double timeout) {
    Lister *lister = malloc(sizeof *lister);
    if (lister)
        *lister = (Lister){{list_source},
                           dataset,
                           source,
                           timeout,
                           pool_create(1),
                           PTHREAD_MUTEX_INITIALIZER,
                           PTHREAD_COND_INITIALIZER};
    if (lister && lister->thread)
        return lister;
    free(lister);
    fail_out_of_memory(task);
    return NULL;
}

void lister_stop(Lister *lister) {
    if (!lister)
        return;
    lister->task.is_abandoned = true;
    pool_destroy(lister->thread);
    buffer_release(lister->entries);
    free(lister);
}

static void ask(Lister *lister) {
    pthread_mutex_lock(&lister->lock);
    if (!lister->is_busy) {
        lister->is_busy = true;
        lister->awaited_until =
            clock_seconds() + (lister->error.code ? PATIENCE_AFTER_FAILURE : PATIENCE);
        task_start(&lister->task, NULL, lister->timeout);
        pool_submit(lister->thread, &lister->job);
    }
    pthread_mutex_unlock(&lister->lock);
}

static bool await(void *context) {
    Lister *lister = context;
    pthread_mutex_lock(&lister->lock);
    double end = lister->awaited_until;
    struct timespec until = {(time_t)end, (long)(1e9 * (end - floor(end)))};
    while (lister->is_busy &&
           pthread_cond_clockwait(&lister->has_ended, &lister->lock, CLOCK_MONOTONIC, &until) == 0)
        continue;
    pthread_mutex_unlock(&lister->lock);
    return true;
}

static bool take_listing(Lister *lister, Task *task, MountListing *listing, size_t *capacity,
                         const char **problem) {
    pthread_mutex_lock(&lister->lock);
    Buffer *entries = buffer_retain(lister->entries);
    size_t count = lister->count;
    Error error = lister->error;
    pthread_mutex_unlock(&lister->lock);
    if (!entries) {
        const char *why = error.code ? error.detail : "it has not answered yet: ask again";
        return (*problem = task_duplicate(task, why)) != NULL;
    }
    bool done = buffer_keep(task, entries);
    for (const char *name = entries->bytes; done && count-- > 0;) {
        const char *entry = name + strlen(name) + 1;
        listing->arrays =
            task_grow(task, listing->arrays, listing->count, capacity, sizeof *listing->arrays);
        if ((done = listing->arrays != NULL))
            listing->arrays[listing->count++] = (ListedArray){name, entry};
        name = entry + strlen(entry) + 1;
    }
    buffer_release(entries);
    return done;
}

static int compare_arrays(const void *a, const void *b) {
    return strcmp(((const ListedArray *)a)->name, ((const ListedArray *)b)->name);
}

bool listers_gather(Lister *const *listers, size_t count, Task *task, MountListing *listing) {
    for (size_t i = 0; i < count; i++)
        ask(listers[i]);
    size_t capacity = 0;
    for (size_t i = 0; i < count; i++)
        if (!pool_run_aside(await, listers[i]) ||
            !take_listing(listers[i], task, listing, &capacity, &listing->problems[i]))
            return false;
    if (listing->count > 0)
        qsort(listing->arrays, listing->count, sizeof *listing->arrays, compare_arrays);
    return true;
}
