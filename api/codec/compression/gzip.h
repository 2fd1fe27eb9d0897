/* gzip: zlib expands it, and ISA-L packs it. */
#pragma once

#include "api/codec/common/rope.h"
#include "core/runtime/buffer.h"

#define GZIP_MAGIC "\x1F\x8B"

/* Expands a gzip or a zlib stream, or several end to end. Fails with too_large if they hold more
 * than `limit` bytes, and with bad_format if they are damaged. NULL on failure. */
Buffer *gzip_expand(Task *task, Text packed, size_t limit);

/* Packs on all threads, for speed before size. */
bool gzip_pack(Task *task, const Rope *plain, Rope *packed);
