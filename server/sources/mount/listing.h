/* Listing the sources' arrays, in a way that no slow source can stall.
 *
 * Each source has a thread that lists it when asked. A request waits a moment for them all, and
 * makes do with the previous listing of one that is late. */
#pragma once

#include "api/pipeline/mounts.h"
#include "server/sources/dataset.h"

typedef struct Lister Lister;

/* It borrows the dataset and the source's name. NULL on failure. */
Lister *lister_start(Task *task, Dataset *dataset, const char *source, double timeout);

/* Accepts NULL. */
void lister_stop(Lister *lister);

/* As Mounts.list. */
bool listers_gather(Lister *const *listers, size_t count, Task *task, MountListing *listing);
