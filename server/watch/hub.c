#include "server/watch/hub.h"

#include "core/base/clock.h"
#include "core/runtime/budget.h"
#include "server/watch/topic.h"

#include <math.h>

enum {
    LIGHT_SLOTS = 2,  /* which leaves store threads for requests, or else few runs ahead of them */
    LONG_SLOTS = 8,   /* at least */
    EVENTS_SHARE = 4, /* one part in so many of the budget */
    SPARED_SHARE = 8, /* one in so many connections is kept from watchers */
    MIN_TOPICS = 256, /* so that one stream of any length fits */
    MAX_MULTIPLEXED_QUIET = 5, /* in seconds: its clients count on it, to notice a dead stream */
};

void hub_start(Hub *hub, Service *service, const Settings *settings) {
    *hub = (Hub){service, settings, .lock = PTHREAD_MUTEX_INITIALIZER};
    /* A watcher is never idle, so it is never closed to make room for a probe. */
    size_t connections = settings->max_connections;
    hub->max_watchers = connections - divide_up(connections, SPARED_SHARE);
    hub->max_topics = max_size(hub->max_watchers, MIN_TOPICS);
    hub->slots[WEIGHT_LIGHT].free = LIGHT_SLOTS;
    hub->slots[WEIGHT_HEAVY].free = max_size(1, settings->threads / 2);
    hub->slots[WEIGHT_LONG].free = max_size(LONG_SLOTS, settings->threads / 2);
    for (Weight weight = WEIGHT_LIGHT; weight < WEIGHT_COUNT; weight++)
        TAILQ_INIT(&hub->slots[weight].waiting);
}

void hub_notice(void *context, RecordKind kind, const char *name) {
    Hub *hub = context;
    pthread_mutex_lock(&hub->lock);
    hub->notices++;
    for (Topic *topic = LIST_FIRST(&hub->topics); topic; topic = LIST_NEXT(topic, link))
        if (report_has_input(&topic->last, kind, name))
            topic_make_due(topic);
    pthread_mutex_unlock(&hub->lock);
}

bool hub_is_hoarding(const Hub *hub) {
    return hub->event_bytes > budget_limit() / EVENTS_SHARE;
}

static double heartbeat_of(const Hub *hub, const Watcher *watcher) {
    double usual = hub->settings->heartbeat;
    return watcher->is_multiplexed ? fmin(usual, MAX_MULTIPLEXED_QUIET) : usual;
}

static void tend(Hub *hub, Topic *topic, double now, double period, Watcher **woken) {
    bool is_delivered = true;
    for (Subscription *each = LIST_FIRST(&topic->subscriptions); each;
         each = LIST_NEXT(each, link)) {
        Watcher *watcher = each->watcher;
        double max_quiet = heartbeat_of(hub, watcher) - period;
        is_delivered &= each->edition == topic->edition;
        watcher->owes_heartbeat |= watcher->is_asleep && now - watcher->quiet_since >= max_quiet;
        if (watcher->owes_heartbeat || watcher->task->is_abandoned || hub->is_closed)
            watcher_wake(watcher, woken);
    }
    topic_review_weight(topic);
    if (topic->retry_at > 0 && now >= topic->retry_at)
        topic_make_due(topic);
    /* It is kept only for the next to join, who can have it computed again. */
    if (is_delivered && topic->state == TOPIC_RESTING && hub_is_hoarding(hub))
        event_release(hub, &topic->last.event);
}

void hub_tick(Hub *hub, double period) {
    Watcher *woken = NULL;
    pthread_mutex_lock(&hub->lock);
    double now = clock_seconds();
    for (Topic *topic = LIST_FIRST(&hub->topics); topic; topic = LIST_NEXT(topic, link))
        tend(hub, topic, now, period, &woken);
    pthread_mutex_unlock(&hub->lock);
    watchers_resume(woken);
}

void hub_close(Hub *hub) {
    pthread_mutex_lock(&hub->lock);
    hub->is_closed = true;
    pthread_mutex_unlock(&hub->lock);
    hub_tick(hub, 0);
}
