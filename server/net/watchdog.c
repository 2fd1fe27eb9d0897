/* It ends a connection by shutting its socket down. The I/O thread then sees that, and cleans up as
 * it would after any client. */
#include "server/net/watchdog.h"

#include "core/base/clock.h"

#include <linux/tcp.h>
#include <math.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

/* In seconds. */
#define MAX_IDLE 75.0   /* more than the minute for which proxies keep a connection */
#define BRIEF_IDLE 0.25 /* enough for a request that is on its way to arrive */
#define RATE_WINDOW 5.0
#define LAST_EVENT 1.0 /* that an event may have taken, once the server is stopping */

struct Peer {
    LIST_ENTRY(Peer) link;
    int socket;

    pthread_mutex_t lock; /* over the rest */
    Phase phase;
    Task *task;
    size_t bytes;
    bool is_cut;

    /* The patrol's. A change of phase only clears `seen_at`, so that a request pays for no clock.
     */
    double seen_at, window_start;
    uint64_t moved;  /* at the start of the window */
    bool had_left;   /* at the last patrol */
    double asked_at; /* whether a stream's client has left */
};

void watchdog_start(Watchdog *watchdog, size_t min_rate, double timeout) {
    *watchdog = (Watchdog){min_rate, timeout, PTHREAD_MUTEX_INITIALIZER};
}

Peer *peer_open(Watchdog *watchdog, int socket) {
    Peer *peer = malloc(sizeof *peer);
    if (!peer)
        return NULL;
    *peer = (Peer){.socket = socket, .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_mutex_lock(&watchdog->lock);
    LIST_INSERT_HEAD(&watchdog->peers, peer, link);
    watchdog->count++;
    pthread_mutex_unlock(&watchdog->lock);
    return peer;
}

void peer_close(Watchdog *watchdog, Peer *peer) {
    pthread_mutex_lock(&watchdog->lock);
    LIST_REMOVE(peer, link);
    watchdog->count--;
    pthread_mutex_unlock(&watchdog->lock);
    pthread_mutex_destroy(&peer->lock);
    free(peer);
}

void peer_set(Peer *peer, Phase phase, Task *task, size_t bytes) {
    pthread_mutex_lock(&peer->lock);
    peer->phase = phase;
    peer->task = task;
    peer->bytes = bytes;
    peer->seen_at = 0;
    pthread_mutex_unlock(&peer->lock);
}

static void cut(Peer *peer) {
    if (peer->phase != PHASE_IDLE) /* have the kernel drop what it still holds for the client */
        setsockopt(peer->socket, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0},
                   sizeof(struct linger));
    shutdown(peer->socket, SHUT_RDWR);
    peer->is_cut = true;
}

static bool has_unread_bytes(const Peer *peer) {
    int unread = 0;
    return ioctl(peer->socket, FIONREAD, &unread) == 0 && unread > 0;
}

bool peer_is_still_sending(Peer *peer) {
    pthread_mutex_lock(&peer->lock);
    bool is_sending = !peer->is_cut && has_unread_bytes(peer);
    pthread_mutex_unlock(&peer->lock);
    return is_sending;
}

/* True once the client has been seen twice to have closed its side. */
static bool has_left(Peer *peer, bool is_excused) {
    struct pollfd event = {peer->socket, POLLRDHUP, 0};
    bool had_left = peer->had_left;
    peer->had_left =
        poll(&event, 1, 0) == 1 && (!is_excused || event.revents & (POLLERR | POLLHUP));
    return had_left && peer->had_left;
}

/* In both directions, as the other end has it: bytes that only reached our own kernel do not count.
 */
static uint64_t bytes_moved(const Peer *peer) {
    struct tcp_info info = {0};
    getsockopt(peer->socket, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    return info.tcpi_bytes_acked + info.tcpi_bytes_received;
}

static bool is_too_slow(const Watchdog *watchdog, Peer *peer, Pressure pressure, double now) {
    double elapsed = now - peer->window_start, rate = (double)watchdog->min_rate;
    /* A page may pause for a while, and is waited for unless its event's memory is wanted. */
    bool may_pause = peer->phase == PHASE_STREAM && !pressure.wants_memory;
    if (peer->seen_at < now && elapsed < (may_pause ? MAX_IDLE : RATE_WINDOW))
        return false;
    if (pressure.wants_memory)
        rate = fmax(rate, (double)peer->bytes / watchdog->timeout);
    uint64_t before = peer->moved;
    peer->moved = bytes_moved(peer);
    peer->window_start = now;
    /* A sandbox that keeps no count gives 0, where the headers alone would count for something. */
    return peer->seen_at < now && peer->moved > 0 &&
           (double)(peer->moved - before) < rate * elapsed;
}

static bool is_done_idling(Peer *peer, Pressure pressure, double now) {
    double age = now - peer->seen_at;
    if (age > MAX_IDLE)
        return true;
    if (pressure.is_stopping)
        return age > BRIEF_IDLE && !has_unread_bytes(peer);
    /* There may be thousands of these, so each is asked only now and then whether it has left. */
    if (age > 2 * BRIEF_IDLE && !peer->had_left && now - peer->window_start < RATE_WINDOW)
        return false;
    peer->window_start = now;
    return has_left(peer, false) && !has_unread_bytes(peer);
}

/* There may be thousands of these too. One that is suspended does not see its socket shut down, so
 * it is told. */
static void inspect_stream(Watchdog *watchdog, Peer *peer, Pressure pressure, double now) {
    if (peer->is_cut)
        return;
    if (peer->bytes > 0 && is_too_slow(watchdog, peer, pressure, now)) {
        watchdog->slow_clients++;
        cut(peer);
    } else if (peer->bytes > 0 && pressure.is_stopping && now - peer->seen_at > LAST_EVENT) {
        cut(peer);
    } else if (now - peer->asked_at > 2 * BRIEF_IDLE) {
        peer->asked_at = now;
        if (poll(&(struct pollfd){peer->socket, POLLRDHUP, 0}, 1, 0) == 1)
            cut(peer);
    }
    if (peer->is_cut)
        peer->task->is_abandoned = true;
}

/* epoll misses a close that comes with the last bytes of an unfinished request, so each phase looks
 * for one. */
static void inspect(Watchdog *watchdog, Peer *peer, Pressure pressure, double now) {
    if (peer->seen_at == 0) {
        peer->seen_at = now;
        peer->had_left = false;
    }
    if (peer->phase == PHASE_IDLE) {
        if (is_done_idling(peer, pressure, now))
            cut(peer);
    } else if (peer->phase == PHASE_WORK) {
        if (has_left(peer, false) || pressure.is_out_of_time)
            peer->task->is_abandoned = true;
    } else if (peer->phase == PHASE_STREAM) {
        inspect_stream(watchdog, peer, pressure, now);
    } else if (is_too_slow(watchdog, peer, pressure, now)) {
        watchdog->slow_clients++;
        cut(peer);
    } else if (has_left(peer, !peer->task || has_unread_bytes(peer))) {
        cut(peer);
    }
    if (pressure.is_out_of_time)
        cut(peer);
}

void watchdog_patrol(Watchdog *watchdog, Pressure pressure) {
    double now = clock_seconds();
    pthread_mutex_lock(&watchdog->lock);
    for (Peer *peer = LIST_FIRST(&watchdog->peers); peer; peer = LIST_NEXT(peer, link)) {
        pthread_mutex_lock(&peer->lock);
        inspect(watchdog, peer, pressure, now);
        pthread_mutex_unlock(&peer->lock);
    }
    pthread_mutex_unlock(&watchdog->lock);
}

bool watchdog_evict(Watchdog *watchdog) {
    Peer *oldest = NULL;
    double since = clock_seconds() - BRIEF_IDLE;
    pthread_mutex_lock(&watchdog->lock);
    for (Peer *peer = LIST_FIRST(&watchdog->peers); peer; peer = LIST_NEXT(peer, link)) {
        pthread_mutex_lock(&peer->lock);
        if (peer->phase == PHASE_IDLE && !peer->is_cut && peer->seen_at > 0 &&
            peer->seen_at <= since) {
            oldest = peer;
            since = peer->seen_at;
        }
        pthread_mutex_unlock(&peer->lock);
    }
    bool is_evicted = false;
    if (oldest) {
        pthread_mutex_lock(&oldest->lock);
        is_evicted = oldest->seen_at == since; /* it has not begun a request meanwhile */
        if (is_evicted)
            cut(oldest);
        pthread_mutex_unlock(&oldest->lock);
    }
    pthread_mutex_unlock(&watchdog->lock);
    return is_evicted;
}
