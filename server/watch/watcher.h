/* One client's server-sent events. While it has nothing to send, its connection is suspended. */
#pragma once

#include "server/auth/key.h"
#include "server/net/watchdog.h"
#include "server/watch/hub.h"

#include <microhttpd.h>

/* A watcher's interest in one topic. */
typedef struct Subscription {
    struct Watcher *watcher;
    struct Topic *topic;
    LIST_ENTRY(Subscription) link;
    uint64_t asked;   /* the topic's, on joining: its first event waits until that is answered */
    uint64_t edition; /* of the last event that it took */
} Subscription;

typedef struct Watcher {
    struct MHD_Connection *connection;
    Peer *peer;
    Task *task; /* the request's, which the watchdog abandons when the client leaves */
    Key *key;   /* or NULL */
    /* Its stream is for several runs, so each event has the position of its own as an id. */
    bool is_multiplexed;

    Hub *hub;       /* NULL unless it is open */
    Buffer *memory; /* owned: of the subscriptions */
    Subscription *subscriptions;
    size_t count, turn; /* the one that is asked first for news, so that none is starved */
    bool is_asleep, owes_heartbeat;
    double quiet_since;
    struct Watcher *next_woken;

    /* Its I/O thread's alone. */
    Buffer *event;
    char id[32];
    Text head, rest; /* unsent: of its id or a heartbeat, and then of the event */
    size_t sent;     /* in all */
} Watcher;

/* Subscribes a watcher that has its first five members to each request of Response.watched. */
bool watcher_open(Watcher *watcher, Hub *hub, const Request *watched);

/* The body of an open watcher's response. NULL if the system refuses the memory. */
struct MHD_Response *watcher_body(Watcher *watcher);

/* For an open watcher, once libmicrohttpd has done with its connection. */
void watcher_close(Watcher *watcher);

/* Waking takes two steps, so that the I/O threads do not find the lock held. With it, add each
 * watcher to a list, which takes only those that are asleep. Without it, resume the list. */
void watcher_wake(Watcher *watcher, Watcher **woken);
void watchers_resume(Watcher *woken);
