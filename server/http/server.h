/* libmicrohttpd's I/O threads, the pools that take long and blocking work off them, and the guards
 * around both. The main thread accepts connections and keeps the time. */
#pragma once

#include "core/runtime/pool.h"
#include "core/state/transaction.h"
#include "server/auth/access.h"
#include "server/http/admission.h"
#include "server/net/linger.h"
#include "server/net/watchdog.h"
#include "server/sources/mount/sources.h"
#include "server/watch/hub.h"

#include <microhttpd.h>

enum { MAX_IO_THREADS = 8 };

typedef struct Server {
    Service service; /* first, so that a Service * is a Server * */
    const Settings *settings;
    Access access;
    Storage storage;
    Sources sources;
    Admission admission;
    Watchdog watchdog;
    Linger linger;
    Hub hub;

    struct MHD_Daemon *daemons[MAX_IO_THREADS]; /* each is one I/O thread */
    size_t daemon_count, next_daemon;

    atomic_size_t requests;  /* from their headers until their last byte is sent */
    atomic_size_t suspended; /* connections, but for the hub's */
    atomic_size_t refused_connections;
    atomic_bool was_overloaded; /* since the last tick */
    atomic_bool is_stopping;
    double overloaded_at;
} Server;

/* The server is all zeros but for its open `access`. Prints why, if it fails. Call server_stop
 * either way. */
bool server_start(Server *server, const Settings *settings);

/* Takes the connections that wait on a listening socket. */
void server_accept(Server *server, int listening);

/* Call it every SERVER_TICK seconds. */
void server_tick(Server *server, Pressure pressure);
#define SERVER_TICK 0.1

/* reload.c: reads the key files and the certificate again, and logs how that went. */
void server_reload(Server *server);

/* Closes every connection, whatever it is doing. */
void server_stop(Server *server);
