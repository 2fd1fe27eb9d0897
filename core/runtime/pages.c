#include "core/runtime/pages.h"

#include "core/base/clock.h"

#include <math.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

enum { MAX_IDLE_BLOCKS = 256 };

typedef struct Block {
    void *start;
    size_t size;
    double idle_since;
} Block;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Block idle[MAX_IDLE_BLOCKS]; /* oldest first */
static size_t idle_count, idle_bytes;

size_t pages_size_class(size_t bytes) {
    size_t power = (size_t)1 << (63 - __builtin_clzll(bytes | 1));
    return round_up(bytes, max_size(power / 16, 64 * KIB));
}

/* The caller holds the lock. */
static Block take_idle(size_t position) {
    Block block = idle[position];
    idle_count--;
    idle_bytes -= block.size;
    memmove(&idle[position], &idle[position + 1], (idle_count - position) * sizeof *idle);
    return block;
}

void pages_trim(size_t keep, double stale_before) {
    for (;;) {
        Block oldest = {0};
        pthread_mutex_lock(&lock);
        if (idle_bytes > keep && idle[0].idle_since < stale_before)
            oldest = take_idle(0);
        pthread_mutex_unlock(&lock);
        if (!oldest.start)
            return;
        munmap(oldest.start, oldest.size);
    }
}

/* Unmaps as many idle bytes as are about to be mapped. */
static void give_way(size_t bytes, double stale_before) {
    pthread_mutex_lock(&lock);
    size_t keep = idle_bytes - min_size(idle_bytes, bytes);
    pthread_mutex_unlock(&lock);
    pages_trim(keep, stale_before);
}

void *pages_acquire(size_t size, double stale_before) {
    void *start = NULL;
    pthread_mutex_lock(&lock);
    for (size_t i = idle_count; i-- > 0 && !start;) /* the newest may still be in the cache */
        if (idle[i].size == size)
            start = take_idle(i).start;
    pthread_mutex_unlock(&lock);
    if (start)
        return start;

    give_way(size, stale_before);
    start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    madvise(start, size, MADV_HUGEPAGE);
    return start;
}

void *pages_grow(void *block, size_t size, size_t new_size) {
    give_way(new_size - size, INFINITY);
    void *moved = mremap(block, size, new_size, MREMAP_MAYMOVE);
    return moved == MAP_FAILED ? NULL : moved;
}

void pages_release(void *block, size_t size) {
    pthread_mutex_lock(&lock);
    Block oldest = idle_count == MAX_IDLE_BLOCKS ? take_idle(0) : (Block){0};
    idle[idle_count++] = (Block){block, size, clock_seconds()};
    idle_bytes += size;
    pthread_mutex_unlock(&lock);
    if (oldest.start)
        munmap(oldest.start, oldest.size);
}
