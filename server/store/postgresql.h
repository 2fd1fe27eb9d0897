/* The store that replicas share. docs/postgresql.md describes its tables. */
#pragma once

#include "server/store/open.h"

enum { POSTGRESQL_MIN_CONNECTIONS = 3 }; /* to listen, to read and to write */

/* Succeeds even while the database is away, unless it `must_answer`. If it fails it prints why. The
 * location must outlast the store. */
Store *postgresql_store_open(const StoreOptions *options);
