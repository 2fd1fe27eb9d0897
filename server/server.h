/* libmicrohttpd's I/O threads, and the pools that take long and blocking work off them. */
#pragma once

#include "api/exchange.h"
#include "core/pool.h"
#include "core/state/transaction.h"
#include "server/settings.h"

#include <microhttpd.h>

typedef struct Server {
    const Settings *settings;
    Storage storage;
    Pool *pools[LANE_COUNT];     /* for the lanes that have threads of their own */
    struct MHD_Daemon **daemons; /* each is one I/O thread */
    size_t daemon_count, next_daemon;

    atomic_size_t requests; /* from their headers until their last byte is sent */
    atomic_size_t away;     /* suspended, and in another thread's hands */
    atomic_bool is_draining, is_stopping;
} Server;

/* Prints why, if it fails. Call server_stop either way. */
bool server_start(Server *server, const Settings *settings);

/* Takes the connections that wait on a listening socket. */
void server_accept(Server *server, int listening);

/* Gives requests in flight until --timeout to finish, and closes every connection. */
void server_stop(Server *server);
