#include "core/runtime/heap.h"

#include "core/base/base.h"

#include <assert.h>
#include <malloc.h>
#include <pthread.h>

enum { MAX_KEPT = 4 * MIB, MAX_KEPT_SCRATCH = 256 * KIB };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t scratch_users;

/* Left alone, malloc hands back a heap's free end once that passes 128 KiB. Setting either limit
 * stops it from adapting the other. */
void heap_keep_freed_memory(void) {
    mallopt(M_TRIM_THRESHOLD, MAX_KEPT);
    mallopt(M_MMAP_THRESHOLD, MAX_KEPT);
}

void heap_begin_scratch(void) {
    pthread_mutex_lock(&lock);
    if (scratch_users++ == 0)
        mallopt(M_MMAP_THRESHOLD, MAX_KEPT_SCRATCH);
    pthread_mutex_unlock(&lock);
}

void heap_end_scratch(void) {
    pthread_mutex_lock(&lock);
    assert(scratch_users > 0);
    if (--scratch_users == 0)
        mallopt(M_MMAP_THRESHOLD, MAX_KEPT);
    pthread_mutex_unlock(&lock);
}
