#include "server/sources/chunks/cache.h"

#include "core/base/clock.h"
#include "core/base/digest.h"
#include "core/runtime/budget.h"

#include <sys/queue.h>

#define MAX_PASSING_BYTES (32 * MIB) /* and an eighth of the budget */
#define IDLE_SECONDS 60.0            /* after which a kept chunk makes way for any new one */

enum {
    BUCKETS = 1 << 16,
    MAX_KEPT = 4 * BUCKETS,
    MAX_PASSING = BUCKETS,
    MIN_PASSING = 2, /* however large they are, for readers that go back and forth */
};

typedef struct Queue {
    TAILQ_HEAD(, Entry) entries; /* the least recently used first */
    size_t count, bytes;
} Queue;

typedef struct Entry {
    ChunkKey key;
    Chunk chunk;
    Buffer *memory; /* that holds this entry */
    size_t bytes;
    double used_at;
    Queue *queue;
    TAILQ_ENTRY(Entry) link;
    struct Entry *next_in_bucket;
} Entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Entry *buckets[BUCKETS];
static uint32_t sightings[BUCKETS]; /* part of the hash of the last key added to each bucket */
static Queue kept = {TAILQ_HEAD_INITIALIZER(kept.entries)};
static Queue passing = {TAILQ_HEAD_INITIALIZER(passing.entries)};

/* The caller of each static function holds the lock. */

static uint64_t hash_of(ChunkKey key) {
    return digest_add(0, (Text){(const char *)&key, sizeof key});
}

/* Notes the key, and says whether it has been added before, as far as is remembered. */
static bool note_sighting(ChunkKey key) {
    uint64_t hash = hash_of(key);
    uint32_t earlier = sightings[hash % BUCKETS];
    sightings[hash % BUCKETS] = (uint32_t)(hash >> 32);
    return earlier == hash >> 32;
}

/* What points to the key's entry, or else to the end of its bucket. */
static Entry **link_to(ChunkKey key) {
    Entry **link = &buckets[hash_of(key) % BUCKETS];
    while (*link && ((*link)->key.array != key.array || (*link)->key.number != key.number))
        link = &(*link)->next_in_bucket;
    return link;
}

static void enqueue(Queue *queue, Entry *entry) {
    entry->queue = queue;
    entry->used_at = clock_seconds();
    TAILQ_INSERT_TAIL(&queue->entries, entry, link);
    queue->count++;
    queue->bytes += entry->bytes;
}

static void dequeue(Entry *entry) {
    TAILQ_REMOVE(&entry->queue->entries, entry, link);
    entry->queue->count--;
    entry->queue->bytes -= entry->bytes;
}

/* Accepts NULL, and is then false. */
static bool drop(Entry *entry) {
    if (!entry)
        return false;
    dequeue(entry);
    *link_to(entry->key) = entry->next_in_bucket;
    buffer_release(entry->chunk.elements);
    buffer_release(entry->memory);
    return true;
}

/* With the passing chunks' share, this leaves at least a quarter of the budget free. */
static bool has_room(void) {
    return kept.count < MAX_KEPT && budget_used() <= passing.bytes + budget_limit() / 8 * 5;
}

/* Drops chunks that have not been used since `idle_since`, until there is room for one to be kept.
 */
static bool make_room(size_t bytes, double idle_since) {
    size_t freed = 0;
    while (!has_room() && freed < bytes) {
        Entry *oldest = TAILQ_FIRST(&kept.entries);
        if (!oldest || oldest->used_at >= idle_since)
            return false;
        freed += oldest->bytes;
        drop(oldest);
    }
    return true;
}

Chunk chunk_cache_find(ChunkKey key) {
    pthread_mutex_lock(&lock);
    const Entry *entry = *link_to(key);
    Chunk chunk = entry ? entry->chunk : (Chunk){0};
    buffer_retain(chunk.elements);
    pthread_mutex_unlock(&lock);
    return chunk;
}

void chunk_cache_touch(const Task *task, ChunkKey key) {
    pthread_mutex_lock(&lock);
    Entry *entry = *link_to(key);
    if (entry) {
        bool is_kept = entry->queue == &kept ||
                       (entry->used_at < task->started && make_room(entry->bytes, task->started));
        dequeue(entry);
        enqueue(is_kept ? &kept : &passing, entry);
    }
    pthread_mutex_unlock(&lock);
}

bool chunk_cache_add(Task *task, ChunkKey key, const Chunk *chunk) {
    Buffer *memory = buffer_new(task, sizeof(Entry));
    if (!memory)
        return false;
    buffer_disown(memory);
    Entry *entry = memory->bytes;
    *entry = (Entry){key, *chunk, memory, sizeof *entry};
    for (const Buffer *part = buffer_retain(chunk->elements); part; part = part->strings)
        entry->bytes += part->capacity;

    pthread_mutex_lock(&lock);
    drop(*link_to(key));
    bool is_kept = chunk->version.is_reliable && (!chunk->is_local || note_sighting(key)) &&
                   make_room(entry->bytes, clock_seconds() - IDLE_SECONDS);
    *link_to(key) = entry;
    enqueue(is_kept ? &kept : &passing, entry);
    while (passing.count > MAX_PASSING ||
           (passing.count > MIN_PASSING &&
            passing.bytes > min_size(MAX_PASSING_BYTES, budget_limit() / 8)))
        drop(TAILQ_FIRST(&passing.entries));
    pthread_mutex_unlock(&lock);
    return true;
}

bool chunk_cache_evict(void) {
    pthread_mutex_lock(&lock);
    bool has_dropped = drop(TAILQ_FIRST(&passing.entries)) || drop(TAILQ_FIRST(&kept.entries));
    pthread_mutex_unlock(&lock);
    return has_dropped;
}
