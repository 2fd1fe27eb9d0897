#include "core/runtime/object_cache.h"

#include "core/base/digest.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/queue.h>

enum { MAX_ENTRIES = 3072, BUCKETS = 1024 };

typedef struct Entry {
    Object object;     /* first, so that an Object * is an Entry * */
    Text key, version; /* in the object's arena */
    atomic_size_t references;

    /* Under the cache's lock, while it is in the cache. */
    LIST_ENTRY(Entry) in_bucket;
    TAILQ_ENTRY(Entry) by_age;
} Entry;

struct ObjectCache {
    pthread_mutex_t lock;
    uint64_t seed;
    size_t count;
    LIST_HEAD(Bucket, Entry) buckets[BUCKETS];
    TAILQ_HEAD(, Entry) by_age; /* least recently used first */
};

/* A task's reference to an entry. */
typedef struct Hold {
    Task *task;
    Entry *entry;
    size_t counted; /* in the task's `held`, though the cache pays for it */
} Hold;

/* `builder` is NULL if it is shared. */
static void free_contents(Object *object, Task *builder) {
    if (object->release)
        object->release(object->value);
    arena_free(&object->arena, builder);
    *object = (Object){0};
}

void object_swap_arena(Object *object, Task *task) {
    if (object)
        object->arena = task_swap_arena(task, object->arena);
}

void object_discard(Object *object, Task *task) {
    assert(!object->is_shared);
    free_contents(object, task);
}

/* `builder` is the task that made the entry. It counts only if that was never shared. */
static void release_entry(Entry *entry, Task *builder) {
    if (!entry || --entry->references > 0)
        return;
    free_contents(&entry->object, entry->object.is_shared ? NULL : builder);
    free(entry);
}

static void release_hold(void *argument) {
    Hold *hold = argument;
    hold->task->held -= hold->counted;
    release_entry(hold->entry, hold->task);
}

/* The caller of these three holds the lock. */

static struct Bucket *bucket_of(ObjectCache *cache, Text key) {
    return &cache->buckets[digest_add(cache->seed, key) % BUCKETS];
}

static Entry *find(ObjectCache *cache, Text key) {
    Entry *entry = LIST_FIRST(bucket_of(cache, key));
    while (entry && !text_equals(entry->key, key))
        entry = LIST_NEXT(entry, in_bucket);
    return entry;
}

/* The cache's reference passes to the caller, who releases it once the lock is free. */
static Entry *take_out(ObjectCache *cache, Entry *entry) {
    if (entry) {
        LIST_REMOVE(entry, in_bucket);
        TAILQ_REMOVE(&cache->by_age, entry, by_age);
        cache->count--;
    }
    return entry;
}

ObjectCache *object_cache_create(void) {
    ObjectCache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return NULL;
    pthread_mutex_init(&cache->lock, NULL);
    cache->seed = random_token();
    TAILQ_INIT(&cache->by_age);
    return cache;
}

void object_cache_destroy(ObjectCache *cache) {
    while (cache && object_cache_evict(cache))
        continue;
    assert(!cache || cache->count == 0);
    free(cache);
}

static Entry *retain_if_current(ObjectCache *cache, Text key, Text version) {
    pthread_mutex_lock(&cache->lock);
    Entry *entry = find(cache, key);
    if (entry && text_equals(entry->version, version)) {
        entry->references++;
        TAILQ_REMOVE(&cache->by_age, entry, by_age);
        TAILQ_INSERT_TAIL(&cache->by_age, entry, by_age);
    } else {
        entry = NULL;
    }
    pthread_mutex_unlock(&cache->lock);
    return entry;
}

static bool start_entry(Hold *hold, Text key, Text version) {
    Task *task = hold->task;
    Entry *entry = hold->entry = calloc(1, sizeof *entry);
    if (!entry)
        return fail_out_of_memory(task);
    entry->references = 1;
    object_swap_arena(&entry->object, task);
    entry->key = (Text){task_copy_string(task, key.bytes, key.length), key.length};
    entry->version = (Text){task_copy_string(task, version.bytes, version.length), version.length};
    object_swap_arena(&entry->object, task);
    return entry->key.bytes && entry->version.bytes;
}

Object *object_cache_get(ObjectCache *cache, Task *task, Text key, Text version) {
    Hold *hold = task_allocate_raw(task, sizeof *hold);
    if (!hold)
        return NULL;
    *hold = (Hold){task};
    if (!task_defer(task, release_hold, hold))
        return NULL;
    if (cache && (hold->entry = retain_if_current(cache, key, version))) {
        const Arena *arena = &hold->entry->object.arena;
        task->held += hold->counted = arena->size + arena->charged;
    } else if (!start_entry(hold, key, version)) {
        return NULL;
    }
    return &hold->entry->object;
}

void object_cache_put(ObjectCache *cache, Task *task, Object *object) {
    Entry *entry = (Entry *)object;
    assert(!object->is_shared && object->value);
    arena_disown(&object->arena, task);
    object->is_shared = true;
    entry->references++;
    pthread_mutex_lock(&cache->lock);
    Entry *old = find(cache, entry->key);
    old = take_out(cache, old || cache->count < MAX_ENTRIES ? old : TAILQ_FIRST(&cache->by_age));
    LIST_INSERT_HEAD(bucket_of(cache, entry->key), entry, in_bucket);
    TAILQ_INSERT_TAIL(&cache->by_age, entry, by_age);
    cache->count++;
    pthread_mutex_unlock(&cache->lock);
    release_entry(old, NULL);
}

bool object_cache_evict(ObjectCache *cache) {
    pthread_mutex_lock(&cache->lock);
    Entry *entry = TAILQ_FIRST(&cache->by_age);
    while (entry && entry->references > 1)
        entry = TAILQ_NEXT(entry, by_age);
    bool found = take_out(cache, entry) != NULL;
    pthread_mutex_unlock(&cache->lock);
    release_entry(entry, NULL);
    return found;
}
