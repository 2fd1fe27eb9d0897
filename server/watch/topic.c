#include "server/watch/topic.h"

#include "core/base/clock.h"
#include "core/base/digest.h"
#include "server/http/server.h"

#include <math.h>
#include <stdlib.h>

/* In seconds. */
#define FIRST_BACKOFF 0.25
#define MAX_BACKOFF 8.0

static Topic *topic_of(Run *run) {
    return (Topic *)((char *)run - offsetof(Topic, run));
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
    task_finish(&topic->memory);
    free(topic);
}

static void give_turns(Hub *hub) {
    for (Turns *turns = hub->turns; turns < hub->turns + WEIGHT_COUNT; turns++) {
        for (Topic *topic; !hub->is_closed && turns->free && (topic = TAILQ_FIRST(&turns->waiting));
             turns->free--) {
            TAILQ_REMOVE(&turns->waiting, topic, turn);
            topic->state = TOPIC_RUNNING;
            topic->run_started = clock_seconds();
            topic->begun = topic->asked;
            topic->notices_at_run = hub->notices;
            topic->run.etag = topic->last.event ? topic->last.etag : (Label){""};
            hub->server->suspended++;
            run_start(&topic->run);
        }
    }
}

void topic_make_due(Topic *topic) {
    topic->asked++;
    topic->retry_at = 0;
    if (topic->state != TOPIC_RESTING)
        return;
    topic->state = TOPIC_WAITING;
    TAILQ_INSERT_TAIL(&topic->hub->turns[topic->weight].waiting, topic, turn);
    give_turns(topic->hub);
}

static void change_turn(Topic *topic, Weight weight) {
    Hub *hub = topic->hub;
    if (hub->turns[weight].free == 0)
        return;
    hub->turns[weight].free--;
    hub->turns[topic->weight].free++;
    topic->weight = weight;
    give_turns(hub);
}

void topic_review_weight(Topic *topic, double now) {
    if (topic->state == TOPIC_RUNNING && topic->weight == WEIGHT_HEAVY &&
        now - topic->run_started > LONG_RUN)
        change_turn(topic, WEIGHT_LONG);
}

/* A run that proves heavy changes its turn for one of those, if it can have it now. It may not wait
 * for one, with its variables loaded. */
static bool may_compute(Run *run) {
    Topic *topic = topic_of(run);
    pthread_mutex_lock(&topic->hub->lock);
    if (topic->weight == WEIGHT_LIGHT)
        change_turn(topic, WEIGHT_HEAVY);
    bool has_turn = topic->weight != WEIGHT_LIGHT;
    pthread_mutex_unlock(&topic->hub->lock);
    return has_turn;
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
    plan_retry(topic, report.is_passing);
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

static void end_run(Run *run, Report *report) {
    Topic *topic = topic_of(run);
    Hub *hub = topic->hub;
    Watcher *woken = NULL;
    pthread_mutex_lock(&hub->lock);
    hub->turns[topic->weight].free++;
    topic->state = TOPIC_RESTING;
    topic->weight = !report || run->has_computed ? WEIGHT_HEAVY : WEIGHT_LIGHT;
    if (run->has_computed && clock_seconds() - topic->run_started > LONG_RUN)
        topic->weight = WEIGHT_LONG;
    if (report) {
        hub->runs++;
        adopt(topic, *report);
    }
    for (Watcher *watcher = LIST_FIRST(&topic->watchers); watcher;
         watcher = LIST_NEXT(watcher, link))
        if (topic_has_news(topic, watcher))
            watcher_rouse(watcher, &woken);
    if (LIST_EMPTY(&topic->watchers))
        destroy(topic);
    else if (topic->answered < topic->asked)
        topic_make_due(topic);
    give_turns(hub);
    pthread_mutex_unlock(&hub->lock);
    watchers_resume(woken);
    hub->server->suspended--;
}

static bool is_same_request(const Request *a, const Request *b) {
    bool is_same = strcmp(a->path, b->path) == 0 && a->query.count == b->query.count;
    for (size_t i = 0; is_same && i < a->query.count; i++)
        is_same = strcmp(a->query.items[i].name, b->query.items[i].name) == 0 &&
                  text_equals(a->query.items[i].value, b->query.items[i].value);
    return is_same;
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

static Topic *create(Hub *hub, Task *task, const Request *request, uint64_t digest) {
    Topic *topic = malloc(sizeof *topic);
    if (!topic) {
        fail_out_of_memory(task);
        return NULL;
    }
    *topic = (Topic){hub, .memory.allowance = ALLOWANCE, .digest = digest,
                     .run = {hub->server, &topic->request, {""}, may_compute, end_run}};
    if (!copy_request(&topic->memory, request, &topic->request)) {
        task_record_error(task, topic->memory.error.code, NULL, "%s", topic->memory.error.detail);
        destroy(topic);
        return NULL;
    }
    LIST_INSERT_HEAD(&hub->topics, topic, link);
    hub->topic_count++;
    topic_make_due(topic);
    return topic;
}

Topic *topic_for(Hub *hub, Task *task, const Request *request) {
    uint64_t digest = fields_digest(digest_add(0, text_of(request->path)), request->query);
    for (Topic *topic = LIST_FIRST(&hub->topics); topic; topic = LIST_NEXT(topic, link))
        if (topic->digest == digest && is_same_request(&topic->request, request))
            return topic;
    return create(hub, task, request, digest);
}

/* A client that writes and then watches must not be shown what was there before. */
void topic_join(Topic *topic, Watcher *watcher) {
    bool is_running = topic->state == TOPIC_RUNNING;
    if (is_running ? topic->hub->notices != topic->notices_at_run : !topic->last.event)
        topic_make_due(topic);
    watcher->asked = topic->asked;
    LIST_INSERT_HEAD(&topic->watchers, watcher, link);
}

void topic_leave(Topic *topic, Watcher *watcher) {
    LIST_REMOVE(watcher, link);
    if (!LIST_EMPTY(&topic->watchers))
        return;
    LIST_REMOVE(topic, link);
    topic->hub->topic_count--;
    if (topic->state == TOPIC_WAITING)
        TAILQ_REMOVE(&topic->hub->turns[topic->weight].waiting, topic, turn);
    if (topic->state == TOPIC_RUNNING)
        topic->run.exchange.task.is_abandoned = true; /* and end_run destroys it */
    else
        destroy(topic);
}

bool topic_has_news(const Topic *topic, const Watcher *watcher) {
    return topic->last.event && topic->edition != watcher->edition &&
           topic->answered >= watcher->asked;
}
