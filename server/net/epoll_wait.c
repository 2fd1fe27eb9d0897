/* Stands in for the C library's epoll_wait, to keep libmicrohttpd from hanging.
 *
 * Versions 0.9.75 and 1.0.1 take 128 events at a time. After a full batch they wait for more, with
 * no timeout, before they serve any. So a thread hangs when a multiple of 128 connections are
 * ready. Here the wait that follows a full batch does not block.
 *
 * Driving the daemon from a loop of our own would avoid that too. But in that mode 0.9.75 spins for
 * ever on a chunk header that fills its buffer, which any stranger can send. */
#include <stdbool.h>
#include <stddef.h>
#include <sys/epoll.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the header's are reserved
int epoll_wait(int epoll, struct epoll_event *events, int most, int milliseconds) {
    static _Thread_local bool was_full;
    int count = epoll_pwait(epoll, events, most, was_full ? 0 : milliseconds, NULL);
    was_full = count == most;
    return count;
}
