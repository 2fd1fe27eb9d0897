/* Joining an array of single characters into strings, along its last axis. NetCDF's reader does so
 * itself, since there a character may be only a part of one in UTF-8. */
#pragma once

#include "server/sources/dataset.h"

/* As in xarray, it is done only if that dimension serves for nothing else among `others`. */
bool join_characters(Task *task, DatasetArray *array, const DatasetArray *others, size_t count);
