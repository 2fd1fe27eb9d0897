/* The embedded store. docs/store.md describes its file. */
#pragma once

#include "server/store/open.h"

enum { SQLITE_READERS = 4 };         /* sessions that can read at once; more wait */
enum { SQLITE_LASTING_READERS = 4 }; /* beside those */

/* Opens a file, which it creates if need be, or ":memory:". If it fails it prints why, and leaves
 * any file as it was. */
Store *sqlite_store_open(const StoreOptions *options);
