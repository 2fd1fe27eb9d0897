/* Watches every connection for what libmicrohttpd does not notice: a client that trickles, one that
 * has stopped reading, and one that has left while its request is being worked on. */
#pragma once

#include "core/runtime/task.h"

#include <pthread.h>
#include <sys/queue.h>

typedef enum Phase {
    PHASE_IDLE, /* until a request's headers are whole */
    PHASE_TRANSFER,
    PHASE_WORK,
    PHASE_STREAM, /* sending an event, or waiting for one while it has no bytes to move */
} Phase;

/* The other end of a connection. */
typedef struct Peer Peer;

typedef struct Watchdog {
    size_t min_rate; /* bytes a second */
    double timeout;
    pthread_mutex_t lock;
    LIST_HEAD(, Peer) peers;
    atomic_size_t count, slow_clients;
} Watchdog;

/* How hard pressed the server is. */
typedef struct Pressure {
    bool wants_memory;   /* then a transfer must also be on course to end within the timeout */
    bool is_stopping;    /* then an idle connection is closed, as is a stream that lingers */
    bool is_out_of_time; /* then every one is */
} Pressure;

void watchdog_start(Watchdog *watchdog, size_t min_rate, double timeout);

/* The socket must stay open until peer_close. NULL if the system refuses the memory. */
Peer *peer_open(Watchdog *watchdog, int socket);
void peer_close(Watchdog *watchdog, Peer *peer);

/* Whether bytes have come that nobody has read, from a client that was not cut off. */
bool peer_is_still_sending(Peer *peer);

/* `task` is the request's, and must last until the next call. `bytes` is how much it has to move.
 */
void peer_set(Peer *peer, Phase phase, Task *task, size_t bytes);

/* Call it about ten times a second, from one thread. */
void watchdog_patrol(Watchdog *watchdog, Pressure pressure);

/* Closes the connection that has been idle longest, to make room. False if none has been for long.
 */
bool watchdog_evict(Watchdog *watchdog);
