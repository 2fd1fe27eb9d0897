/* One client's server-sent events. While it has nothing to send, its connection is suspended. */
#pragma once

#include "server/auth/key.h"
#include "server/net/watchdog.h"
#include "server/watch/hub.h"

#include <microhttpd.h>

typedef struct Watcher {
    struct MHD_Connection *connection;
    Peer *peer;
    Task *task; /* the request's, which the watchdog abandons when the client leaves */
    Key *key;   /* or NULL */

    struct Topic *topic; /* NULL unless it is open */
    LIST_ENTRY(Watcher) link;
    uint64_t asked;   /* the topic's, on joining: its first event waits until that is answered */
    uint64_t edition; /* of the last event that it took */
    bool is_asleep, owes_heartbeat;
    double quiet_since;
    struct Watcher *next_woken;

    /* Its I/O thread's alone. */
    Buffer *event;
    Text unsent; /* of that, or of a heartbeat */
    size_t sent; /* in all */
} Watcher;

/* Subscribes a watcher that has its first four members. */
bool watcher_open(Watcher *watcher, Hub *hub, const Request *watched);

/* The body of an open watcher's response. NULL if the system refuses the memory. */
struct MHD_Response *watcher_body(Watcher *watcher);

/* For an open watcher, once libmicrohttpd has done with its connection. */
void watcher_close(Watcher *watcher);

/* Waking takes two steps, so that the I/O threads do not find the lock held. With it, add each
 * watcher to a list, which takes only those that are asleep. Without it, resume the list. */
void watcher_wake(Watcher *watcher, Watcher **woken);
void watchers_resume(Watcher *woken);
