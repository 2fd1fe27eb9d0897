#include "server/watch/subscription.h"

#include "api/errors.h"
#include "core/base/digest.h"
#include "core/runtime/budget.h"

#include <stdlib.h>

/* One part in so many of the budget: for all topics' requests, and for those of a key with options.
 */
enum { REQUESTS_SHARE = 8, KEY_SHARE = 2 * REQUESTS_SHARE };

static size_t request_size(const Request *request) {
    size_t size = request_body(request).length;
    for (size_t i = 0; i < request->query.count; i++)
        size += strlen(request->query.items[i].name) + request->query.items[i].value.length;
    return size;
}

static bool is_same_request(const Request *a, const Request *b) {
    bool is_same = strcmp(a->path, b->path) == 0 && a->query.count == b->query.count;
    for (size_t i = 0; is_same && i < a->query.count; i++)
        is_same = strcmp(a->query.items[i].name, b->query.items[i].name) == 0 &&
                  text_equals(a->query.items[i].value, b->query.items[i].value);
    return is_same && text_equals(request_body(a), request_body(b));
}

static bool copy_request(Task *task, const Request *request, Request *copy) {
    *copy = (Request){"GET", task_duplicate(task, request->path)};
    for (size_t i = 0; !task->failed && i < request->query.count; i++) {
        Field field = request->query.items[i];
        field.value.bytes = task_copy_string(task, field.value.bytes, field.value.length);
        fields_add(task, &copy->query, task_duplicate(task, field.name), field.value);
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
        topic_retire(topic);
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
    topic_retire(topic);
}

bool topic_has_news(const Subscription *subscription) {
    const Topic *topic = subscription->topic;
    return topic->last.event && topic->edition != subscription->edition &&
           topic->answered >= subscription->asked;
}
