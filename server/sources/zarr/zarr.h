/* A Zarr store, of format 2 or 3, as a dataset. */
#pragma once

#include "server/sources/dataset.h"

/* `location` is a folder, s3://bucket/prefix or an HTTP(S) URL. Nothing is read yet, so a source
 * that is down does not stop the server from starting. NULL if the location is malformed. No error
 * quotes a location, which may hold a secret. `task` only takes the error.
 *
 * A store whose root is an array has one array, whose name is empty. */
Dataset *zarr_open(Task *task, const char *location);
