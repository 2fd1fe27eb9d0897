/* A local NetCDF file, classic or 4, as a dataset. */
#pragma once

#include "server/sources/dataset.h"

/* It is opened at once, and again whenever it has changed. NULL if it cannot be. No error quotes
 * the path, which is borrowed. Call this, and `close`, on the main thread. */
Dataset *netcdf_open(Task *task, const char *path);
