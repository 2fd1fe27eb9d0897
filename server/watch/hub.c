#include "server/watch/hub.h"

#include "core/base/clock.h"
#include "core/runtime/budget.h"
#include "server/watch/topic.h"

enum {
    LIGHT_SLOTS = 2,  /* which leaves store threads for requests, or else few runs ahead of them */
    LONG_SLOTS = 8,   /* at least */
    EVENTS_SHARE = 4, /* one part in so many of the budget */
};

void hub_start(Hub *hub, Service *service, const Settings *settings) {
    *hub = (Hub){service, settings, PTHREAD_MUTEX_INITIALIZER};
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

static void tend(Hub *hub, Topic *topic, double now, double period, Watcher **woken) {
    double max_quiet = hub->settings->heartbeat - period;
    bool is_delivered = true;
    for (Watcher *watcher = LIST_FIRST(&topic->watchers); watcher;
         watcher = LIST_NEXT(watcher, link)) {
        is_delivered &= watcher->edition == topic->edition;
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
