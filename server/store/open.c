#include "server/store/open.h"

#include "server/store/postgresql.h"
#include "server/store/sqlite.h"

#include <stdio.h>
#include <sys/stat.h>

static Store *open_file(const StoreOptions *options) {
    struct stat file;
    if (options->must_exist && !strstr(options->location, "://") &&
        (stat(options->location, &file) != 0 || file.st_size == 0)) {
        fprintf(stderr, "tensord: there is no store at %s\n", options->location);
        return NULL;
    }
    Store *store = sqlite_store_open(options);
    if (store) {
        store->readers = SQLITE_READERS;
        store->writers = 1;
        store->observer = options->observer;
    }
    return store;
}

/* Even a mistyped URL must not pass for a file's name, which messages quote. */
static bool means_postgresql(const char *location) {
    return strstr(location, "postgres:") || strstr(location, "postgresql:") ||
           strstr(location, "password=");
}

Store *store_open(const StoreOptions *options) {
    return means_postgresql(options->location) ? postgresql_store_open(options)
                                               : open_file(options);
}
