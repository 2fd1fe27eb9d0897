/* Closing a socket on a client that is still sending resets the connection, and the client may then
 * never read why it was refused. So such a socket lingers, and what arrives on it is dropped. */
#pragma once

#include "core/base/base.h"

#include <pthread.h>

enum { MAX_LINGERING = 32 }; /* past which a socket just closes */

/* Starts as {PTHREAD_MUTEX_INITIALIZER}. */
typedef struct Linger {
    pthread_mutex_t lock;
    struct {
        int socket;
        double until;
    } items[MAX_LINGERING];
    size_t count;
} Linger;

/* Ends the sending side, and keeps a duplicate of the socket. The caller still closes its own. */
void linger_add(Linger *linger, int socket);

/* Drops what has arrived, and closes the sockets that are done by `now`. Call it often. */
void linger_drain(Linger *linger, double now);
