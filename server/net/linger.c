#include "server/net/linger.h"

#include "core/base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#define LINGER_SECONDS 2.0
#define MAX_DROPPED_AT_ONCE (16 * MIB)

void linger_add(Linger *linger, int socket) {
    shutdown(socket, SHUT_WR);
    pthread_mutex_lock(&linger->lock);
    int duplicate = linger->count < MAX_LINGERING ? fcntl(socket, F_DUPFD_CLOEXEC, 0) : -1;
    if (duplicate >= 0) {
        linger->items[linger->count].socket = duplicate;
        linger->items[linger->count++].until = clock_seconds() + LINGER_SECONDS;
    }
    pthread_mutex_unlock(&linger->lock);
}

/* False once the client has closed its side. */
static bool drop_input(int socket) {
    char scratch[64 * KIB];
    ssize_t got = 1;
    for (size_t dropped = 0; got > 0 && dropped < MAX_DROPPED_AT_ONCE; dropped += sizeof scratch)
        got = recv(socket, scratch, sizeof scratch, MSG_DONTWAIT);
    return got > 0 || (got < 0 && errno == EAGAIN);
}

void linger_drain(Linger *linger, double now) {
    pthread_mutex_lock(&linger->lock);
    for (size_t i = linger->count; i-- > 0;) {
        if (drop_input(linger->items[i].socket) && now < linger->items[i].until)
            continue;
        close(linger->items[i].socket);
        linger->items[i] = linger->items[--linger->count];
    }
    pthread_mutex_unlock(&linger->lock);
}
