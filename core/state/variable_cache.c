#include "core/state/variable_cache.h"

#include "core/base/digest.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

/* The entries themselves are outside the budget, so their number is capped. */
enum { MAX_ENTRIES = 16384, BUCKETS = 4096, LOAD_LOCKS = 64 };

typedef struct Entry {
    LIST_ENTRY(Entry) in_bucket;
    TAILQ_ENTRY(Entry) by_age;
    Cached cached;
    char name[];
} Entry;

struct Cache {
    pthread_mutex_t lock, load_locks[LOAD_LOCKS];
    uint64_t seed;
    size_t count;
    LIST_HEAD(, Entry) buckets[BUCKETS];
    TAILQ_HEAD(, Entry) by_age; /* least recently used first */
};

static size_t bucket_of(const Cache *cache, const char *name) {
    return digest_add(cache->seed, text_of(name)) % BUCKETS;
}

/* The caller of these two holds the lock. */

static Entry *find(Cache *cache, const char *name) {
    Entry *entry = LIST_FIRST(&cache->buckets[bucket_of(cache, name)]);
    while (entry && strcmp(entry->name, name) != 0)
        entry = LIST_NEXT(entry, in_bucket);
    return entry;
}

static void discard(Cache *cache, Entry *entry) {
    if (!entry)
        return;
    LIST_REMOVE(entry, in_bucket);
    TAILQ_REMOVE(&cache->by_age, entry, by_age);
    cache->count--;
    tensor_release(&entry->cached.head.tensor);
    free(entry);
}

/* Evicting what a request is reading would free nothing. */
bool cache_evict(Cache *cache) {
    pthread_mutex_lock(&cache->lock);
    Entry *entry = TAILQ_FIRST(&cache->by_age);
    while (entry && entry->cached.head.tensor.buffer->references > 1)
        entry = TAILQ_NEXT(entry, by_age);
    bool found = entry != NULL;
    discard(cache, entry);
    pthread_mutex_unlock(&cache->lock);
    return found;
}

Cache *cache_create(void) {
    Cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return NULL;
    pthread_mutex_init(&cache->lock, NULL);
    for (size_t i = 0; i < LOAD_LOCKS; i++)
        pthread_mutex_init(&cache->load_locks[i], NULL);
    cache->seed = random_token();
    TAILQ_INIT(&cache->by_age);
    return cache;
}

void cache_destroy(Cache *cache) {
    while (cache && cache_evict(cache))
        continue;
    free(cache);
}

bool cache_get(Cache *cache, const char *name, Cached *cached) {
    pthread_mutex_lock(&cache->lock);
    Entry *entry = find(cache, name);
    *cached = entry ? entry->cached : (Cached){0};
    if (entry) {
        cached->head.tensor = tensor_share(&entry->cached.head.tensor);
        TAILQ_REMOVE(&cache->by_age, entry, by_age);
        TAILQ_INSERT_TAIL(&cache->by_age, entry, by_age);
    }
    pthread_mutex_unlock(&cache->lock);
    return entry != NULL;
}

void cache_put(Cache *cache, const char *name, const Cached *cached) {
    size_t name_size = strlen(name) + 1;
    Entry *entry = malloc(sizeof *entry + name_size);
    pthread_mutex_lock(&cache->lock);
    Entry *old = find(cache, name);
    if (old && old->cached.epoch == cached->epoch && old->cached.version > cached->version) {
        free(entry);
        entry = NULL;
    } else {
        discard(cache, old || cache->count < MAX_ENTRIES ? old : TAILQ_FIRST(&cache->by_age));
    }
    if (entry) {
        const Tensor *tensor = &cached->head.tensor;
        buffer_disown(tensor->buffer);
        buffer_disown(tensor->offsets_buffer);
        entry->cached = *cached;
        entry->cached.head.tensor = tensor_share(tensor);
        memcpy(entry->name, name, name_size);
        LIST_INSERT_HEAD(&cache->buckets[bucket_of(cache, name)], entry, in_bucket);
        TAILQ_INSERT_TAIL(&cache->by_age, entry, by_age);
        cache->count++;
    }
    pthread_mutex_unlock(&cache->lock);
}

bool cache_take(Cache *cache, const char *name, const Tensor *tensor) {
    pthread_mutex_lock(&cache->lock);
    Entry *entry = find(cache, name);
    bool is_taken = entry && entry->cached.head.tensor.buffer == tensor->buffer &&
                    tensor->buffer->references == 2;
    discard(cache, is_taken ? entry : NULL);
    pthread_mutex_unlock(&cache->lock);
    return is_taken;
}

void cache_drop(Cache *cache, const char *name) {
    pthread_mutex_lock(&cache->lock);
    discard(cache, find(cache, name));
    pthread_mutex_unlock(&cache->lock);
}

void cache_drop_generation(Cache *cache, const char *name, uint64_t generation) {
    pthread_mutex_lock(&cache->lock);
    Entry *entry = find(cache, name);
    if (entry && entry->cached.head.generation == generation)
        discard(cache, entry);
    pthread_mutex_unlock(&cache->lock);
}

void cache_begin_load(Cache *cache, const char *name) {
    pthread_mutex_lock(&cache->load_locks[bucket_of(cache, name) % LOAD_LOCKS]);
}

void cache_end_load(Cache *cache, const char *name) {
    pthread_mutex_unlock(&cache->load_locks[bucket_of(cache, name) % LOAD_LOCKS]);
}
