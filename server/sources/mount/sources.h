/* The sources that --source mounts (docs/sources.md).
 *
 *     zarr/ or netcdf/ -> cf/, which decodes -> lookup.c and listing.c -> the API's Mounts */
#pragma once

#include "api/pipeline/mounts.h"
#include "core/state/store.h"
#include "server/config/setting_values.h"
#include "server/sources/dataset.h"

typedef struct Sources {
    Mounts mounts; /* first, so that a Mounts * is a Sources * */
    Dataset *datasets[MAX_MOUNTS];
    struct Lister *listers[MAX_MOUNTS];
} Sources;

/* Mounts each NAME=LOCATION, or prints what is wrong. Nothing remote is read. `timeout` bounds each
 * listing. Call sources_close whatever it returns. */
bool sources_open(Sources *sources, const TextList *specifications, double timeout);

/* Prints what is wrong if the store has a variable that a source would hide. */
bool sources_check_store(const Sources *sources, Store *store);

/* As Dataset.evict, for any of them. */
bool sources_evict(Sources *sources);

void sources_close(Sources *sources);
