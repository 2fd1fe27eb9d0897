/* The lazy tensor through which one request reads one array. */
#pragma once

#include "server/sources/zarr/node.h"

/* For an array that is not empty. Its chunks are cached under `identity`. NULL on failure. */
Lazy *reader_open(Task *task, const Node *node, const Shape *shape, uint64_t identity);
