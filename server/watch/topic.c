#include "server/watch/topic.h"

#include "api/errors.h"
#include "core/base/clock.h"
#include "core/base/digest.h"
#include "core/runtime/budget.h"
#include "server/telemetry/log.h"
#include "server/telemetry/metrics.h"

#include <math.h>
#include <stdlib.h>

/* In seconds. */
#define FIRST_BACKOFF 0.25
#define MAX_BACKOFF 8.0

/* One part in so many of the budget: for all topics' requests, and for those of a key with options.
 */
enum { REQUESTS_SHARE = 8, KEY_SHARE = 2 * REQUESTS_SHARE };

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

static size_t request_size(const Request *request) {
    size_t size = request_body(request).length;
    for (size_t i = 0; i < request->query.count; i++)
        size += strlen(request->query.items[i].name) + request->query.items[i].value.length;
    return size;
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

static bool is_same_request(const Request *a, const Request *b) {
    bool is_same = strcmp(a->path, b->path) == 0 && a->query.count == b->query.count;
    for (size_t i = 0; is_same && i < a->query.count; i++)
        is_same = strcmp(a->query.items[i].name, b->query.items[i].name) == 0 &&
                  text_equals(a->query.items[i].value, b->query.items[i].value);
    return is_same && text_equals(request_body(a), request_body(b));
}

static bool copy_request(Task *task, const Request *request, Request *copy) {
    *copy = (Request){"GET", task_copy_string(task, request->path, strlen(request->path))};
    for (size_t i = 0; !task->failed && i < request->query.count; i++) {
        Field field = request->query.items[i];
        field.value.bytes = task_copy_string(task, field.value.bytes, field.value.length);
        fields_add(task, &copy->query, task_copy_string(task, field.name, strlen(field.name)),
                   field.value);
    }
    return !task->failed;
}

static Topic *create(Hub *hub, Task *task, const Request *request, uint64_t digest, Key *key) {
    Topic *topic = malloc(sizeof *topic);
    if (!topic) {
        fail_out_of_memory(task);
        return NULL;
    }
    *topic = (Topic){hub, .memory.allowance = hub->service->allowance, .digest = digest,
                     .key = key_retain(key)};
    if (!copy_request(&topic->memory, request, &topic->request)) {
        task_record_error(task, topic->memory.error.code, NULL, "%s", topic->memory.error.detail);
        destroy(topic);
        return NULL;
    }
    topic->request.body = buffer_retain(request->body);
    hub->request_bytes += topic->size = request_size(request);
    LIST_INSERT_HEAD(&hub->topics, topic, link);
    hub->topic_count++;
    if (key) {
        key->topic_count++;
        key->topic_bytes += topic->size;
    }
    topic_make_due(topic);
    return topic;
}

/* A stream may follow many runs, so the limits on streams are limits on topics too. */
static bool check_room(const Hub *hub, Task *task, const Request *request, const Key *key) {
    if (key && key->limits.watches && key->topic_count >= key->limits.watches)
        return task_fail(task, ERROR_RATE_LIMITED, NULL,
                         "this key's limit on different watches is %zu (watches=): try again "
                         "shortly",
                         key->limits.watches);
    if (key && key->topic_bytes + request_size(request) > budget_limit() / KEY_SHARE)
        return task_fail(task, ERROR_RATE_LIMITED, NULL,
                         "the feeds of this key's watches would pass its share of --max-memory: "
                         "send less, or try again shortly");
    if (hub->topic_count >= hub->max_topics)
        return task_fail(task, ERROR_OVERLOADED, NULL,
                         "%zu different watches are open, which is the most that --max-connections "
                         "allows: try again shortly",
                         hub->max_topics);
    return hub->request_bytes + request_size(request) <= budget_limit() / REQUESTS_SHARE ||
           task_fail(task, ERROR_OVERLOADED, NULL,
                     "the feeds of open watches would pass their share of --max-memory: store a "
                     "large feed as a variable, or try again shortly");
}

Topic *topic_for(Hub *hub, Task *task, const Request *request, Key *key) {
    key = key && key_has_options(key) ? key : NULL;
    uint64_t digest = fields_digest(digest_add(0, text_of(request->path)), request->query);
    digest = digest_add(digest, request_body(request));
    for (Topic *topic = LIST_FIRST(&hub->topics); topic; topic = LIST_NEXT(topic, link))
        if (topic->digest == digest && topic->key == key &&
            is_same_request(&topic->request, request))
            return topic;
    return check_room(hub, task, request, key) ? create(hub, task, request, digest, key) : NULL;
}

/* A client that writes and then watches must not be shown what was there before. */
void topic_join(Subscription *subscription) {
    Topic *topic = subscription->topic;
    bool is_running = topic->state == TOPIC_RUNNING;
    if (is_running ? topic->hub->notices != topic->notices_at_run : !topic->last.event)
        topic_make_due(topic);
    subscription->asked = topic->asked;
    LIST_INSERT_HEAD(&topic->subscriptions, subscription, link);
}

void topic_leave(Subscription *subscription) {
    Topic *topic = subscription->topic;
    LIST_REMOVE(subscription, link);
    if (!LIST_EMPTY(&topic->subscriptions))
        return;
    LIST_REMOVE(topic, link);
    topic->hub->topic_count--;
    if (topic->key)
        topic->key->topic_count--;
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

bool topic_has_news(const Subscription *subscription) {
    const Topic *topic = subscription->topic;
    return topic->last.event && topic->edition != subscription->edition &&
           topic->answered >= subscription->asked;
}
