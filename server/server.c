#include "server/server.h"

#include "core/clock.h"
#include "server/call.h"
#include "server/store/sqlite.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MOST_IO_THREADS = 8,
    MOST_CONNECTIONS = 10000, /* for each I/O thread */
    IDLE_SECONDS = 75,        /* longer than the minute that proxies keep a connection for */
};

/* Headers must fit, and half is the most read at once. It is cleared after every request. */
#define CONNECTION_MEMORY (64 * KIB)

static struct MHD_Daemon *start_daemon(Server *server) {
    return MHD_start_daemon(MHD_USE_EPOLL_INTERNAL_THREAD | MHD_USE_NO_LISTEN_SOCKET |
                                MHD_ALLOW_SUSPEND_RESUME | MHD_USE_TURBO,
                            0, NULL, NULL, call_handle, server, MHD_OPTION_NOTIFY_COMPLETED,
                            call_complete, server, MHD_OPTION_CONNECTION_LIMIT,
                            (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
                            (unsigned)IDLE_SECONDS, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
                            CONNECTION_MEMORY, MHD_OPTION_THREAD_STACK_SIZE, POOL_STACK_SIZE,
                            MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1, MHD_OPTION_END);
}

static void allow_all_open_files(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

bool server_start(Server *server, const Settings *settings) {
    size_t wanted = min_size(settings->threads, MOST_IO_THREADS);
    allow_all_open_files();
    *server = (Server){.settings = settings};
    if (!storage_open(&server->storage, sqlite_store_open(settings->store, settings->max_store)))
        return false;
    Pool **pools = server->pools;
    bool is_ready = (pools[LANE_COMPUTE] = pool_create(settings->threads)) &&
                    (pools[LANE_STORE_READ] = pool_create(SQLITE_READERS)) &&
                    (pools[LANE_STORE_WRITE] = pool_create(1)) &&
                    (server->daemons = calloc(wanted, sizeof(struct MHD_Daemon *)));
    while (is_ready && server->daemon_count < wanted &&
           (server->daemons[server->daemon_count] = start_daemon(server)))
        server->daemon_count++;
    if (server->daemon_count < wanted)
        fprintf(stderr, "tensord: the system refused to start %zu threads\n",
                settings->threads + wanted);
    return server->daemon_count == wanted;
}

static void pause_briefly(void) {
    usleep(5000);
}

void server_accept(Server *server, int listening) {
    for (int i = 0; i < 64; i++) { /* and then the caller looks for signals */
        struct sockaddr_storage peer;
        socklen_t length = sizeof peer;
        int socket =
            accept4(listening, (struct sockaddr *)&peer, &length, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (socket < 0) {
            if (errno == EMFILE || errno == ENFILE) /* the connection stays queued: do not spin */
                pause_briefly();
            return;
        }
        /* In turn: left to race for connections, one thread can win them all. */
        struct MHD_Daemon *daemon = server->daemons[server->next_daemon++ % server->daemon_count];
        MHD_add_connection(daemon, socket, (struct sockaddr *)&peer, length);
    }
}

void server_stop(Server *server) {
    server->is_draining = true;
    for (double start = clock_seconds();
         server->requests > 0 && clock_seconds() - start < server->settings->timeout;)
        pause_briefly();
    /* libmicrohttpd aborts if it is stopped while a connection is suspended. */
    server->is_stopping = true;
    while (server->away > 0)
        pause_briefly();
    for (size_t i = 0; i < server->daemon_count; i++)
        MHD_stop_daemon(server->daemons[i]);
    for (Lane lane = LANE_COMPUTE; lane < LANE_COUNT; lane++)
        pool_destroy(server->pools[lane]);
    storage_close(&server->storage);
    free(server->daemons);
}
