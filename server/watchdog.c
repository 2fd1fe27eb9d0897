/* It ends a connection by shutting its socket down. The I/O thread then sees that, and cleans up as
 * it would after any client. */
#include "server/watchdog.h"

#include "core/clock.h"

#include <linux/tcp.h>
#include <math.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

/* In seconds. */
#define LONGEST_IDLE 75.0 /* more than the minute for which proxies keep a connection */
#define BRIEF_IDLE 0.25   /* enough for a request that is on its way to arrive */
#define RATE_WINDOW 5.0

struct Watch {
    LIST_ENTRY(Watch) link;
    int socket;

    pthread_mutex_t lock; /* over the rest */
    Phase phase;
    Task *task;
    size_t bytes;
    bool is_cut;

    /* The patrol's. A change of phase only clears `seen_at`, so that a request pays for no clock.
     */
    double seen_at, window_start;
    uint64_t moved; /* at the start of the window */
    bool had_left;  /* at the last patrol */
};

void watchdog_start(Watchdog *watchdog, size_t min_rate, double timeout) {
    *watchdog = (Watchdog){min_rate, timeout, PTHREAD_MUTEX_INITIALIZER};
}

Watch *watch_open(Watchdog *watchdog, int socket) {
    Watch *watch = malloc(sizeof *watch);
    if (!watch)
        return NULL;
    *watch = (Watch){.socket = socket, .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_mutex_lock(&watchdog->lock);
    LIST_INSERT_HEAD(&watchdog->watches, watch, link);
    watchdog->count++;
    pthread_mutex_unlock(&watchdog->lock);
    return watch;
}

void watch_close(Watchdog *watchdog, Watch *watch) {
    pthread_mutex_lock(&watchdog->lock);
    LIST_REMOVE(watch, link);
    watchdog->count--;
    pthread_mutex_unlock(&watchdog->lock);
    pthread_mutex_destroy(&watch->lock);
    free(watch);
}

void watch_set(Watch *watch, Phase phase, Task *task, size_t bytes) {
    pthread_mutex_lock(&watch->lock);
    watch->phase = phase;
    watch->task = task;
    watch->bytes = bytes;
    watch->seen_at = 0;
    pthread_mutex_unlock(&watch->lock);
}

static void cut(Watch *watch) {
    if (watch->phase != PHASE_IDLE) /* have the kernel drop what it still holds for the client */
        setsockopt(watch->socket, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0},
                   sizeof(struct linger));
    shutdown(watch->socket, SHUT_RDWR);
    watch->is_cut = true;
}

static bool has_unread_bytes(const Watch *watch) {
    int unread = 0;
    return ioctl(watch->socket, FIONREAD, &unread) == 0 && unread > 0;
}

/* True once the client has been seen twice to have closed its side. */
static bool has_left(Watch *watch, bool is_excused) {
    struct pollfd event = {watch->socket, POLLRDHUP, 0};
    bool had_left = watch->had_left;
    watch->had_left =
        poll(&event, 1, 0) == 1 && (!is_excused || event.revents & (POLLERR | POLLHUP));
    return had_left && watch->had_left;
}

/* In both directions, as the other end has it: bytes that only reached our own kernel do not count.
 */
static uint64_t bytes_moved(const Watch *watch) {
    struct tcp_info info = {0};
    getsockopt(watch->socket, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    return info.tcpi_bytes_acked + info.tcpi_bytes_received;
}

static bool is_too_slow(const Watchdog *watchdog, Watch *watch, Pressure pressure, double now) {
    double elapsed = now - watch->window_start, rate = (double)watchdog->min_rate;
    if (watch->seen_at < now && elapsed < RATE_WINDOW)
        return false;
    if (pressure.wants_memory)
        rate = fmax(rate, (double)watch->bytes / watchdog->timeout);
    uint64_t before = watch->moved;
    watch->moved = bytes_moved(watch);
    watch->window_start = now;
    /* A sandbox that keeps no count gives 0, where the headers alone would count for something. */
    return watch->seen_at < now && watch->moved > 0 &&
           (double)(watch->moved - before) < rate * elapsed;
}

static bool is_done_idling(Watch *watch, Pressure pressure, double now) {
    double age = now - watch->seen_at;
    if (age > LONGEST_IDLE)
        return true;
    if (pressure.is_stopping)
        return age > BRIEF_IDLE && !has_unread_bytes(watch);
    /* There may be thousands of these, so each is asked only now and then whether it has left. */
    if (age > 2 * BRIEF_IDLE && !watch->had_left && now - watch->window_start < RATE_WINDOW)
        return false;
    watch->window_start = now;
    return has_left(watch, false) && !has_unread_bytes(watch);
}

/* epoll misses a close that comes with the last bytes of an unfinished request, so each phase looks
 * for one. */
static void inspect(Watchdog *watchdog, Watch *watch, Pressure pressure, double now) {
    if (watch->seen_at == 0) {
        watch->seen_at = now;
        watch->had_left = false;
    }
    if (watch->phase == PHASE_IDLE) {
        if (is_done_idling(watch, pressure, now))
            cut(watch);
    } else if (watch->phase == PHASE_WORK) {
        if (has_left(watch, false) || pressure.is_out_of_time)
            watch->task->is_abandoned = true;
    } else if (is_too_slow(watchdog, watch, pressure, now)) {
        watchdog->slow_clients++;
        cut(watch);
    } else if (has_left(watch, !watch->task || has_unread_bytes(watch))) {
        cut(watch);
    }
    if (pressure.is_out_of_time)
        cut(watch);
}

void watchdog_patrol(Watchdog *watchdog, Pressure pressure) {
    double now = clock_seconds();
    pthread_mutex_lock(&watchdog->lock);
    for (Watch *watch = LIST_FIRST(&watchdog->watches); watch; watch = LIST_NEXT(watch, link)) {
        pthread_mutex_lock(&watch->lock);
        inspect(watchdog, watch, pressure, now);
        pthread_mutex_unlock(&watch->lock);
    }
    pthread_mutex_unlock(&watchdog->lock);
}

bool watchdog_evict(Watchdog *watchdog) {
    Watch *oldest = NULL;
    double since = clock_seconds() - BRIEF_IDLE;
    pthread_mutex_lock(&watchdog->lock);
    for (Watch *watch = LIST_FIRST(&watchdog->watches); watch; watch = LIST_NEXT(watch, link)) {
        pthread_mutex_lock(&watch->lock);
        if (watch->phase == PHASE_IDLE && !watch->is_cut && watch->seen_at > 0 &&
            watch->seen_at <= since) {
            oldest = watch;
            since = watch->seen_at;
        }
        pthread_mutex_unlock(&watch->lock);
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
