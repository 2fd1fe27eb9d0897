/* Choosing a store by its location. */
#pragma once

#include "core/state/store.h"

/* A macro's number, as a piece of a statement. */
#define SQL_NUMBER(macro) SQL_DIGITS(macro)
#define SQL_DIGITS(digits) #digits

typedef struct StoreOptions {
    const char *location; /* as --store */
    size_t max_bytes;     /* 0 for no limit */
    size_t connections;
    Observer observer; /* in use until the store is closed */
    bool must_exist;   /* fail if there is no store, and never create or migrate one */
    bool must_answer;  /* fail if the database cannot be reached now */
} StoreOptions;

/* Opens the store that the location names. If it fails it prints why. */
Store *store_open(const StoreOptions *options);
