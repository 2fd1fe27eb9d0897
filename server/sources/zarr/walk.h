/* Finding every array of a store. */
#pragma once

#include "server/sources/dataset.h"
#include "server/sources/fetch/fetch.h"

/* As Dataset.list. An array whose metadata cannot be read is left out. */
bool walk_store(Task *task, Fetcher *fetcher, DatasetArray **arrays, size_t *count);
