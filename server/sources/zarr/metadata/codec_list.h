/* Reading an array's codecs into an encoding that has its item, and as yet no axes. */
#pragma once

#include "server/sources/zarr/metadata/fields.h"

/* A chunk's axes as they are stored, from the outermost in. */
typedef struct AxisOrder {
    int rank;
    int axes[MAX_RANK];
} AxisOrder;

/* Format 2's. */
bool read_filters(const Metadata *metadata, const json_t *filters, const json_t *compressor,
                  Encoding *encoding);

/* Format 3's, which may transpose `order`. If they end in sharding, `*sharding` is set to that
 * codec. Where it is NULL, there can be no shards. */
bool read_codecs(const Metadata *metadata, const json_t *codecs, AxisOrder *order,
                 Encoding *encoding, const json_t **sharding);
