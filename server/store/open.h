/* Choosing a store by its location. */
#pragma once

#include "core/state/store.h"

typedef struct StoreOptions {
    const char *location; /* as --store */
    size_t max_bytes;     /* 0 for no limit */
    size_t connections;
    Observer observer; /* in use until the store is closed */
    bool must_exist;   /* and is never created */
    bool must_answer;  /* now: a database that is away will not do */
} StoreOptions;

/* If it fails it prints why. */
Store *store_open(const StoreOptions *options);
