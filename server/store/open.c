#include "server/store/open.h"

#include "server/store/sqlite.h"

Store *store_open(const StoreOptions *options) {
    Store *store = sqlite_store_open(options->location, options->max_bytes);
    if (store) {
        store->readers = SQLITE_READERS;
        store->writers = 1;
        store->observer = options->observer;
    }
    return store;
}
