/* Live results: GET /graphs/NAME/watch, GET /watch and POST /watch.
 *
 * The watchers that repeat the same request share a topic. A commit makes each topic that reads it
 * due. A due topic waits for a slot, runs the request, and keeps the answer as its one event, which
 * each watcher takes when it is ready for more. So nothing is ever queued for a client. */
#pragma once

#include "api/pipeline/exchange.h"
#include "core/state/store.h"
#include "server/config/settings.h"

#include <pthread.h>
#include <sys/queue.h>

/* Light runs need only a store thread. Heavy ones need a compute thread too, and long ones keep it
 * for a tenth of a second (Task.is_long), not counting any wait. Each kind has slots of its own, so
 * that it holds up neither the lighter ones nor ordinary requests. */
typedef enum Weight { WEIGHT_LIGHT, WEIGHT_HEAVY, WEIGHT_LONG, WEIGHT_COUNT } Weight;

typedef struct Slots {
    TAILQ_HEAD(, Topic) waiting;
    size_t free;
} Slots;

typedef struct Hub {
    Service *service;
    const Settings *settings;
    size_t max_watchers, max_topics;

    pthread_mutex_t lock; /* over the hub, its topics and their watchers */
    LIST_HEAD(, Topic) topics;
    Slots slots[WEIGHT_COUNT];
    uint64_t notices;     /* of commits, so far */
    size_t request_bytes; /* of the topics' requests */
    bool is_closed;

    /* These may be read without the lock. */
    atomic_size_t watcher_count, topic_count, runs, event_bytes;
    atomic_size_t busy; /* suspended watchers and unfinished runs: it cannot stop with any */
    atomic_bool was_overloaded; /* a run has lacked memory; whoever reads it clears it */
} Hub;

/* The service's threads need not have started. */
void hub_start(Hub *hub, Service *service, const Settings *settings);

/* An Observer's `notice`. */
void hub_notice(void *context, RecordKind kind, const char *name);

/* Sends heartbeats, retries, and frees the watchers whose clients have left. Call it again within
 * `period` seconds. */
void hub_tick(Hub *hub, double period);

/* Whether events hold more than their share of the budget. */
bool hub_is_hoarding(const Hub *hub);

/* Ends every watcher after the event that it is sending, and any later one at once. */
void hub_close(Hub *hub);
