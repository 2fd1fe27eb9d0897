#include "server/watch/watcher.h"

#include "core/base/clock.h"
#include "server/net/connection.h"
#include "server/watch/topic.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

enum {
    BLOCK = 16 * KIB,      /* handed over at once, where the response is not chunked */
    MAX_UNSENT = 16 * KIB, /* in the kernel, which would otherwise take megabytes of backlog */
    SPARED_SHARE = 8,      /* one in so many connections is kept from watchers */
};

/* A watcher is never idle, so it is never closed to make room for a probe. */
static bool check_room(const Hub *hub, Task *task) {
    size_t connections = hub->settings->max_connections;
    size_t most = connections - divide_up(connections, SPARED_SHARE);
    return hub->watcher_count < most ||
           task_fail(task, ERROR_OVERLOADED, NULL,
                     "%zu watches are open, which is the most that %zu connections allow "
                     "(--max-connections): try again shortly",
                     most, connections);
}

bool watcher_open(Watcher *watcher, Hub *hub, const Request *watched) {
    watcher->quiet_since = clock_seconds();
    pthread_mutex_lock(&hub->lock);
    watcher->topic = check_room(hub, watcher->task)
                         ? topic_for(hub, watcher->task, watched, watcher->key)
                         : NULL;
    if (watcher->topic) {
        topic_join(watcher->topic, watcher);
        hub->watcher_count++;
    }
    pthread_mutex_unlock(&hub->lock);
    return watcher->topic != NULL;
}

void watcher_close(Watcher *watcher) {
    Hub *hub = watcher->topic->hub;
    pthread_mutex_lock(&hub->lock);
    event_release(hub, &watcher->event);
    topic_leave(watcher->topic, watcher);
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
        Hub *hub = watcher->topic->hub;
        woken = watcher->next_woken;
        MHD_resume_connection(watcher->connection); /* after which the watcher may be gone */
        hub->busy--;
    }
}

/* Finds the next thing to send, or else suspends the connection. False if the watcher is over. */
static bool refill(Watcher *watcher) {
    Topic *topic = watcher->topic;
    Hub *hub = topic->hub;
    pthread_mutex_lock(&hub->lock);
    event_release(hub, &watcher->event);
    bool goes_on = !hub->is_closed && !watcher->task->is_abandoned;
    if (goes_on && topic_has_news(topic, watcher)) {
        watcher->edition = topic->edition;
        watcher->event = buffer_retain(topic->last.event);
        watcher->unsent = (Text){watcher->event->bytes, watcher->event->size};
    } else if (goes_on && watcher->owes_heartbeat) {
        watcher->unsent = text_of(": heartbeat\n\n");
    } else if (goes_on) {
        watcher->is_asleep = true;
        watcher->quiet_since = clock_seconds();
        hub->busy++;
        MHD_suspend_connection(watcher->connection); /* before any other thread can resume it */
    }
    watcher->owes_heartbeat = false;
    pthread_mutex_unlock(&hub->lock);
    size_t bytes = goes_on ? watcher->unsent.length : 1; /* the stream's end must be sent too */
    peer_set(watcher->peer, PHASE_STREAM, watcher->task, bytes);
    return goes_on;
}

/* libmicrohttpd calls it only once the kernel has taken all that came before. */
static ssize_t read_events(void *context, uint64_t position, char *out, size_t wanted) {
    (void)position;
    Watcher *watcher = context;
    if (watcher->unsent.length == 0 && !refill(watcher))
        return MHD_CONTENT_READER_END_OF_STREAM;
    size_t length = min_size(wanted, watcher->unsent.length);
    if (length == 0)
        return 0;
    memcpy(out, watcher->unsent.bytes, length);
    watcher->unsent = (Text){watcher->unsent.bytes + length, watcher->unsent.length - length};
    watcher->sent += length;
    return (ssize_t)length;
}

struct MHD_Response *watcher_body(Watcher *watcher) {
    setsockopt(connection_socket(watcher->connection), IPPROTO_TCP, TCP_NOTSENT_LOWAT,
               &(int){MAX_UNSENT}, sizeof(int));
    return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK, read_events, watcher, NULL);
}
