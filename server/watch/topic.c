#include "server/watch/topic.h"

#include "core/base/clock.h"
#include "server/telemetry/log.h"
#include "server/telemetry/metrics.h"
#include "server/watch/subscription.h"

#include <math.h>
#include <stdlib.h>

/* In seconds. */
#define FIRST_BACKOFF 0.25
#define MAX_BACKOFF 8.0

static void note_computing(Exchange *exchange);
static void end_run(Exchange *exchange);

/* A run does not wait with memory in hand, which would hold requests back. It also gives up sooner
 * than they do, to tell its watchers and free its slot: plan_retry has it run again. */
static const Client watch_client = {end_run, note_computing, .is_watch = true, .retry_seconds = 1};

static Topic *topic_of(Exchange *exchange) {
    return (Topic *)((char *)exchange - offsetof(Topic, exchange));
}

void event_release(Hub *hub, Buffer **event) {
    if (*event && (*event)->references == 1)
        hub->event_bytes -= (*event)->size;
    buffer_release(*event);
    *event = NULL;
}

static void destroy(Topic *topic) {
    event_release(topic->hub, &topic->last.event);
    buffer_release(topic->last.inputs);
    topic->hub->request_bytes -= topic->size;
    if (topic->key)
        topic->key->topic_bytes -= topic->size;
    buffer_release(topic->request.body);
    task_finish(&topic->memory);
    key_release(topic->key);
    free(topic);
}

static void start_run(Topic *topic) {
    Hub *hub = topic->hub;
    topic->state = TOPIC_RUNNING;
    topic->run_started = clock_seconds();
    topic->begun = topic->asked;
    topic->notices_at_run = hub->notices;
    topic->has_computed = false;
    topic->known_etag = topic->last.event ? topic->last.etag : (Label){""};
    topic->condition = (Field){"If-None-Match", text_of(topic->known_etag.text)};
    hub->busy++;

    Exchange *exchange = &topic->exchange;
    exchange_start(exchange, hub->service, &watch_client);
    exchange->task.timeout = hub->settings->timeout;
    exchange->is_read_only = true;
    exchange->scope = topic->key ? topic->key->scope : NULL;
    exchange->request = topic->request;
    buffer_retain(exchange->request.body);
    exchange->request.headers = (Fields){&topic->condition, topic->condition.value.length > 0};
    exchange_submit(exchange, LANE_STORE_READ);
}

static void start_waiting(Hub *hub) {
    for (Slots *slots = hub->slots; slots < hub->slots + WEIGHT_COUNT; slots++) {
        for (Topic *topic; !hub->is_closed && slots->free && (topic = TAILQ_FIRST(&slots->waiting));
             slots->free--) {
            TAILQ_REMOVE(&slots->waiting, topic, queued);
            start_run(topic);
        }
    }
}

static void await_slot(Topic *topic) {
    topic->state = TOPIC_WAITING;
    TAILQ_INSERT_TAIL(&topic->hub->slots[topic->weight].waiting, topic, queued);
}

/* However many topics a key has, only so many stand before another key's. */
static void enqueue(Topic *topic) {
    Key *key = topic->key;
    if (key && key->limits.concurrency && key->topics_due == key->limits.concurrency) {
        topic->state = TOPIC_HELD;
        TAILQ_INSERT_TAIL(&key->held, topic, queued);
        return;
    }
    if (key)
        key->topics_due++;
    await_slot(topic);
}

/* For one that no longer waits or runs: the next of its key's takes its place. */
static void make_way(Topic *topic) {
    Key *key = topic->key;
    Topic *next = key ? TAILQ_FIRST(&key->held) : NULL;
    if (next) {
        TAILQ_REMOVE(&key->held, next, queued);
        await_slot(next);
    } else if (key) {
        key->topics_due--;
    }
}

void topic_make_due(Topic *topic) {
    topic->asked++;
    topic->retry_at = 0;
    if (topic->state != TOPIC_RESTING)
        return;
    enqueue(topic);
    start_waiting(topic->hub);
}

/* A run may not wait for a slot with its variables loaded, so without one it must start again. */
static void change_slot(Topic *topic, Weight weight) {
    Hub *hub = topic->hub;
    if (hub->slots[weight].free == 0) {
        topic->exchange.task.is_abandoned = true;
        return;
    }
    hub->slots[weight].free--;
    hub->slots[topic->weight].free++;
    topic->weight = weight;
    start_waiting(hub);
}

void topic_review_weight(Topic *topic) {
    if (topic->state == TOPIC_RUNNING && topic->weight == WEIGHT_HEAVY &&
        topic->exchange.task.is_long)
        change_slot(topic, WEIGHT_LONG);
}

static void note_computing(Exchange *exchange) {
    Topic *topic = topic_of(exchange);
    pthread_mutex_lock(&topic->hub->lock);
    topic->has_computed = true;
    if (topic->weight == WEIGHT_LIGHT)
        change_slot(topic, WEIGHT_HEAVY);
    pthread_mutex_unlock(&topic->hub->lock);
}

/* A run that took long to fail rests at least as long. */
static void plan_retry(Topic *topic, bool is_needed) {
    double now = clock_seconds(), taken = now - topic->run_started;
    topic->backoff = is_needed ? fmin(fmax(2 * topic->backoff, FIRST_BACKOFF), MAX_BACKOFF) : 0;
    topic->retry_at = is_needed ? now + fmax(topic->backoff, taken) : 0;
}

/* Takes over the report's buffers. */
static void adopt(Topic *topic, Report report) {
    Hub *hub = topic->hub;
    Report *last = &topic->last;
    /* Commits were matched with the old inputs meanwhile, so one to a new input was missed. */
    if (hub->notices != topic->notices_at_run && !report_has_same_inputs(&report, last))
        topic->asked++;
    plan_retry(topic, report.is_transient);
    buffer_release(last->inputs);
    last->inputs = report.inputs;
    topic->answered = topic->begun;

    bool is_news = !topic->edition || report.state != last->state || report.error != last->error;
    if (!report.event || (last->event && !is_news)) {
        buffer_release(report.event);
        return;
    }
    event_release(hub, &last->event);
    hub->event_bytes += report.event->size;
    *last = report;
    topic->edition += is_news;
}

/* No request ends with it, so nothing else would tell the operator. */
static void record_fault(Hub *hub, const Exchange *exchange) {
    Outcome outcome = {0};
    outcome_open(&outcome, exchange, (struct sockaddr *)&(struct sockaddr_in){AF_INET});
    outcome_close(&outcome, exchange, true);
    metrics_count(&outcome);
    log_request(&outcome);
    if (outcome.error == ERROR_OVERLOADED)
        hub->was_overloaded = true;
}

static void end_run(Exchange *exchange) {
    Topic *topic = topic_of(exchange);
    Hub *hub = topic->hub;
    bool was_stopped = exchange->task.error.code == ERROR_ABANDONED;
    Report report = was_stopped ? (Report){0} : report_make(exchange);
    if (exchange->response.status >= 500)
        record_fault(hub, exchange);
    bool was_long = exchange->task.is_long;
    exchange_finish(exchange);

    Watcher *woken = NULL;
    pthread_mutex_lock(&hub->lock);
    hub->slots[topic->weight].free++;
    topic->state = TOPIC_RESTING;
    make_way(topic);
    /* One that never left a light slot has not shown how long it computes. */
    topic->weight = !topic->has_computed ? WEIGHT_LIGHT : was_long ? WEIGHT_LONG : WEIGHT_HEAVY;
    if (!was_stopped) {
        hub->runs++;
        adopt(topic, report);
    }
    for (Subscription *each = LIST_FIRST(&topic->subscriptions); each; each = LIST_NEXT(each, link))
        if (topic_has_news(each))
            watcher_wake(each->watcher, &woken);
    if (LIST_EMPTY(&topic->subscriptions))
        destroy(topic);
    else if (topic->answered < topic->asked)
        topic_make_due(topic);
    start_waiting(hub);
    pthread_mutex_unlock(&hub->lock);
    watchers_resume(woken);
    hub->busy--;
}

void topic_retire(Topic *topic) {
    if (topic->state == TOPIC_HELD)
        TAILQ_REMOVE(&topic->key->held, topic, queued);
    if (topic->state == TOPIC_WAITING) {
        TAILQ_REMOVE(&topic->hub->slots[topic->weight].waiting, topic, queued);
        make_way(topic);
        start_waiting(topic->hub);
    }
    if (topic->state == TOPIC_RUNNING)
        topic->exchange.task.is_abandoned = true; /* and end_run destroys it */
    else
        destroy(topic);
}
