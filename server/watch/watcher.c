#include "server/watch/watcher.h"

#include "core/base/clock.h"
#include "server/net/connection.h"
#include "server/watch/subscription.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>

enum {
    BLOCK = 16 * KIB,      /* handed over at once, where the response is not chunked */
    MAX_UNSENT = 16 * KIB, /* in the kernel, which would otherwise take megabytes of backlog */
};

static bool check_room(const Hub *hub, Task *task) {
    return hub->watcher_count < hub->max_watchers ||
           task_fail(task, ERROR_OVERLOADED, NULL,
                     "%zu watches are open, which is the most that %zu connections allow "
                     "(--max-connections): try again shortly",
                     hub->max_watchers, hub->settings->max_connections);
}

/* These two need the hub's lock. */
static bool subscribe(Watcher *watcher, Hub *hub, const Request *request) {
    Topic *topic = topic_for(hub, watcher->task, request, watcher->key);
    if (!topic)
        return false;
    Subscription *subscription = &watcher->subscriptions[watcher->count++];
    *subscription = (Subscription){watcher, topic};
    topic_join(subscription);
    return true;
}

static void unsubscribe_all(Watcher *watcher) {
    while (watcher->count > 0)
        topic_leave(&watcher->subscriptions[--watcher->count]);
    buffer_release(watcher->memory);
}

bool watcher_open(Watcher *watcher, Hub *hub, const Request *watched) {
    size_t count = 0;
    while (watched[count].path)
        count++;
    if (!(watcher->memory = buffer_new(watcher->task, count * sizeof(Subscription))))
        return false;
    buffer_disown(watcher->memory);
    watcher->subscriptions = watcher->memory->bytes;
    watcher->quiet_since = clock_seconds();

    pthread_mutex_lock(&hub->lock);
    bool is_open = check_room(hub, watcher->task);
    for (size_t i = 0; is_open && i < count; i++)
        is_open = subscribe(watcher, hub, &watched[i]);
    if (is_open) {
        watcher->hub = hub;
        hub->watcher_count++;
    } else {
        unsubscribe_all(watcher);
    }
    pthread_mutex_unlock(&hub->lock);
    return is_open;
}

void watcher_close(Watcher *watcher) {
    Hub *hub = watcher->hub;
    pthread_mutex_lock(&hub->lock);
    event_release(hub, &watcher->event);
    unsubscribe_all(watcher);
    hub->watcher_count--;
    pthread_mutex_unlock(&hub->lock);
}

void watcher_wake(Watcher *watcher, Watcher **woken) {
    if (!watcher->is_asleep)
        return;
    watcher->is_asleep = false;
    watcher->next_woken = *woken;
    *woken = watcher;
}

void watchers_resume(Watcher *woken) {
    while (woken) {
        Watcher *watcher = woken;
        Hub *hub = watcher->hub;
        woken = watcher->next_woken;
        MHD_resume_connection(watcher->connection); /* after which the watcher may be gone */
        hub->busy--;
    }
}

/* Takes the next event that a topic has for it. It needs the hub's lock. */
static bool take_news(Watcher *watcher) {
    for (size_t tried = 0; tried < watcher->count; tried++) {
        size_t position = watcher->turn++ % watcher->count;
        Subscription *subscription = &watcher->subscriptions[position];
        if (!topic_has_news(subscription))
            continue;
        subscription->edition = subscription->topic->edition;
        watcher->event = buffer_retain(subscription->topic->last.event);
        watcher->rest = (Text){watcher->event->bytes, watcher->event->size};
        if (watcher->is_multiplexed)
            snprintf(watcher->id, sizeof watcher->id, "id: %zu\n", position);
        watcher->head = text_of(watcher->id);
        return true;
    }
    return false;
}

/* Finds the next thing to send, or else suspends the connection. False if the watcher is over. */
static bool refill(Watcher *watcher) {
    Hub *hub = watcher->hub;
    pthread_mutex_lock(&hub->lock);
    event_release(hub, &watcher->event);
    bool goes_on = !hub->is_closed && !watcher->task->is_abandoned;
    bool is_quiet = goes_on && !take_news(watcher);
    if (is_quiet && watcher->owes_heartbeat) {
        watcher->head = text_of(": heartbeat\n\n");
    } else if (is_quiet) {
        watcher->is_asleep = true;
        watcher->quiet_since = clock_seconds();
        hub->busy++;
        MHD_suspend_connection(watcher->connection); /* before any other thread can resume it */
    }
    watcher->owes_heartbeat = false;
    pthread_mutex_unlock(&hub->lock);
    /* The stream's end must be sent too. */
    size_t bytes = goes_on ? watcher->head.length + watcher->rest.length : 1;
    peer_set(watcher->peer, PHASE_STREAM, watcher->task, bytes);
    return goes_on;
}

/* Moves as much as there is room for, and gives how much that was. */
static size_t drain(Text *text, char *out, size_t room) {
    size_t length = min_size(room, text->length);
    if (length > 0) {
        memcpy(out, text->bytes, length);
        *text = (Text){text->bytes + length, text->length - length};
    }
    return length;
}

/* libmicrohttpd calls it only once the kernel has taken all that came before. */
static ssize_t read_events(void *context, uint64_t position, char *out, size_t wanted) {
    (void)position;
    Watcher *watcher = context;
    if (watcher->head.length + watcher->rest.length == 0 && !refill(watcher))
        return MHD_CONTENT_READER_END_OF_STREAM;
    size_t length = drain(&watcher->head, out, wanted);
    length += drain(&watcher->rest, out + length, wanted - length);
    watcher->sent += length;
    return (ssize_t)length;
}

struct MHD_Response *watcher_body(Watcher *watcher) {
    setsockopt(connection_socket(watcher->connection), IPPROTO_TCP, TCP_NOTSENT_LOWAT,
               &(int){MAX_UNSENT}, sizeof(int));
    return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK, read_events, watcher, NULL);
}
