/* What reading and writing PNG share. */
#pragma once

#include "api/codec/common/library_memory.h"

#include <spng.h>

/* A context whose memory is the task's, for this thread alone. NULL on failure. */
static inline spng_ctx *png_context_new(Task *task, int flags) {
    struct spng_alloc memory = {library_malloc, library_realloc, library_calloc, library_free};
    library_memory_charge_to(task);
    return spng_ctx_new2(&memory, flags);
}
