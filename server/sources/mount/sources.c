#include "server/sources/mount/sources.h"

#include "api/names.h"
#include "api/program/program.h"
#include "core/runtime/budget.h"
#include "server/sources/mount/listing.h"
#include "server/sources/mount/lookup.h"
#include "server/sources/netcdf/netcdf.h"
#include "server/sources/zarr/zarr.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static_assert((int)MAX_LIST_ITEMS <= (int)MAX_MOUNTS, "each item of --source has a place");

enum { MAX_SOURCE_NAME = 64 };

static bool open_names(Mounts *mounts, Task *task, MountedName *names, size_t count) {
    return look_up_names(((Sources *)mounts)->datasets[names->mount], mounts->names[names->mount],
                         task, names, count);
}

static bool list_arrays(Mounts *mounts, Task *task, MountListing *listing) {
    return listers_gather(((Sources *)mounts)->listers, mounts->count, task, listing);
}

static bool check_name(const Mounts *mounts, Task *task, const char *name) {
    for (size_t i = 0; i < mounts->count; i++)
        if (strcmp(mounts->names[i], name) == 0)
            return task_fail(task, ERROR_BAD_VALUE, NULL, "two sources have that name");
    return !is_predefined(name) ||
           task_fail(task, ERROR_BAD_VALUE, NULL, "programs already use that name: choose another");
}

static Dataset *open_location(Task *task, const char *location) {
    struct stat status;
    bool is_local = stat(location, &status) == 0;
    if (is_local && !S_ISDIR(status.st_mode))
        return netcdf_open(task, location);
    if (is_local || strstr(location, "://"))
        return zarr_open(task, location);
    task_record_error(task, ERROR_NOT_FOUND, NULL,
                      "cannot open %s: %s. Expected a Zarr folder, a NetCDF file, "
                      "s3://bucket/prefix or an https:// URL",
                      location, strerror(errno));
    return NULL;
}

/* A URL may hold a secret, so nothing after the name is quoted unless it is a path. */
static bool mount_source(Sources *sources, Task *task, Text specification, double timeout) {
    const char *equals = memchr(specification.bytes, '=', specification.length);
    Text name = {specification.bytes, equals ? (size_t)(equals - specification.bytes) : 0};
    if (!is_stored_name(name) || name.length > MAX_SOURCE_NAME ||
        memchr(name.bytes, '.', name.length) || name.length + 1 == specification.length) {
        fprintf(
            stderr,
            "tensord: source %zu is not NAME=LOCATION, such as era=/data/era.zarr. A name has "
            "up to %d letters, digits, _ and -. Commas separate sources, so in a URL write %%2C\n",
            sources->mounts.count + 1, MAX_SOURCE_NAME);
        return false;
    }
    size_t at = sources->mounts.count;
    char *copy = strndup(specification.bytes, specification.length); /* the name, and the rest */
    if (!copy)
        return false;
    copy[name.length] = '\0';
    bool done = check_name(&sources->mounts, task, copy) &&
                (sources->datasets[at] = open_location(task, copy + name.length + 1)) &&
                (sources->listers[at] = lister_start(task, sources->datasets[at], copy, timeout));
    sources->mounts.names[sources->mounts.count++] = copy;
    if (!done)
        fprintf(stderr, "tensord: --source %s: %s\n", copy, task->error.detail);
    return done;
}

bool sources_open(Sources *sources, const TextList *specifications, double timeout) {
    *sources =
        (Sources){{.open = open_names, .list = list_arrays, .gate = {PTHREAD_MUTEX_INITIALIZER}}};
    Task task;
    task_start(&task, NULL, 0);
    bool done = true;
    for (size_t i = 0; done && i < specifications->count; i++)
        done = mount_source(sources, &task, specifications->items[i], timeout);
    task_finish(&task);
    return done;
}

/* The first stored variable or table under the source's name, or NULL. */
static const char *find_hidden(Session *session, const char *source) {
    Label prefix = {""};
    label_append(&prefix, "%s.", source);
    Record same = {RECORD_VARIABLE, source}, next = {RECORD_VARIABLE, prefix.text};
    if (!session->store->get_record(session, &same) || same.version)
        return same.version ? source : NULL;
    bool has_found = session->store->get_record(session, &next) &&
                     (next.version || session->store->next_record(session, &next)) && next.name &&
                     name_is_under(next.name, source);
    return has_found ? task_duplicate(session->task, next.name) : NULL;
}

/* A store that cannot be read is no reason to stop: each request checks its own names too. */
bool sources_check_store(const Sources *sources, Store *store) {
    if (sources->mounts.count == 0)
        return true;
    Task task;
    task_start(&task, NULL, 5);
    Session *session = store->begin(store, &task, false);
    const char *hidden = NULL;
    for (size_t i = 0; session && !hidden && !task.failed && i < sources->mounts.count; i++)
        if ((hidden = find_hidden(session, sources->mounts.names[i])))
            fprintf(stderr,
                    "tensord: --source %s would hide the stored variable \"%s\". Give the source "
                    "another name, or start without it and move the variable\n",
                    sources->mounts.names[i], hidden);
    if (session)
        store->abort(session);
    task_finish(&task);
    return !hidden;
}

bool sources_evict(Sources *sources) {
    for (size_t i = 0; i < sources->mounts.count; i++) {
        Dataset *dataset = sources->datasets[i];
        if (dataset->evict && dataset->evict(dataset))
            return true;
    }
    return false;
}

void sources_close(Sources *sources) {
    for (size_t i = 0; i < sources->mounts.count; i++)
        lister_stop(sources->listers[i]);
    budget_set_reclaimer(NULL, NULL); /* which may call sources_evict */
    for (size_t i = 0; i < sources->mounts.count; i++) {
        if (sources->datasets[i])
            sources->datasets[i]->close(sources->datasets[i]);
        free((char *)sources->mounts.names[i]);
    }
    sources->mounts.count = 0;
}
