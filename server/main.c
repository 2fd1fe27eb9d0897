#include "core/base/clock.h"
#include "core/runtime/budget.h"
#include "core/runtime/heap.h"
#include "server/http/server.h"
#include "server/net/listener.h"
#include "server/store/copy.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { EXIT_BAD_SETTINGS = 2, SECONDS_TO_SEND = 5 };

/* Call it before any thread starts, so that all inherit the mask. A blocked signal reaches even
 * PID 1. */
static int catch_signals(void) {
    sigset_t caught;
    sigemptyset(&caught);
    sigaddset(&caught, SIGTERM);
    sigaddset(&caught, SIGINT);
    sigaddset(&caught, SIGHUP);
    sigprocmask(SIG_BLOCK, &caught, NULL);
    signal(SIGPIPE, SIG_IGN);
    return signalfd(-1, &caught, SFD_CLOEXEC);
}

/* Accepts connections and runs the server's timers. With the listener closed, it stops once no
 * connection remains. False if a signal to stop cut it short. */
static bool serve_for(double seconds, Server *server, const Listener *listener, int signals) {
    struct pollfd events[] = {{signals, POLLIN, 0}, {listener->socket, POLLIN, 0}};
    bool is_stopping = listener->socket < 0;
    double end = clock_seconds() + seconds, ticked = 0;
    do {
        poll(events, COUNT_OF(events), (int)(1000 * SERVER_TICK) / (is_stopping ? 10 : 1));
        struct signalfd_siginfo signal;
        if (events[0].revents && read(signals, &signal, sizeof signal) > 0) {
            if (signal.ssi_signo != SIGHUP)
                return false;
            server_reload(server);
        }
        if (events[1].revents)
            server_accept(server, listener->socket);
        if (clock_seconds() - ticked >= SERVER_TICK) {
            ticked = clock_seconds();
            server_tick(server, (Pressure){.is_stopping = is_stopping});
        }
    } while (clock_seconds() < end && (!is_stopping || server->watchdog.count > 0));
    return true;
}

/* Serves on through --shutdown-delay, then stops accepting and lets open requests finish. A further
 * signal ends the wait. */
static void drain(Server *server, Listener *listener, int signals) {
    const Settings *settings = server->settings;
    server->service.is_draining = true;
    if (settings->shutdown_delay > 0 &&
        !serve_for(settings->shutdown_delay, server, listener, signals))
        return;
    for (int i = 0; i < 64; i++) /* closing would reset the connections that are queued */
        server_accept(server, listener->socket);
    listener_close(listener);
    serve_for(settings->timeout + SECONDS_TO_SEND, server, listener, signals);
}

static int serve(const Settings *settings, Listener *listener) {
    static Server server;
    if (!access_open(&server.access, settings, listener->is_loopback)) {
        keys_close(&server.access.keys);
        return EXIT_BAD_SETTINGS;
    }
    isa_in_use = settings->isa;
    budget_set_limit(settings->max_memory);
    heap_keep_freed_memory();
    json_object_seed(0);
    int signals = catch_signals();
    bool started = server_start(&server, settings) && signals >= 0;
    if (started) {
        fprintf(stderr, "listening on %s://%s\n", settings->tls_cert ? "https" : "http",
                listener->address.text);
        serve_for(INFINITY, &server, listener, signals);
        drain(&server, listener, signals);
    }
    server_stop(&server);
    return started ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int copy(int count, char **locations) {
    if (count == 2 && *locations[0] != '-' && *locations[1] != '-')
        return store_copy(locations[0], locations[1]) ? EXIT_SUCCESS : EXIT_FAILURE;
    fputs("Usage: tensord copy FROM TO\n\n"
          "Copies a store into an empty one. Each is an SQLite file or a postgresql:// URL.\n",
          stderr);
    return EXIT_BAD_SETTINGS;
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); /* a file at its size limit is a full disk */
    if (argc > 1 && strcmp(argv[1], "copy") == 0)
        return copy(argc - 2, argv + 2);
    Settings settings;
    Listener listener;
    Launch launch = settings_load(&settings, argc, argv);
    int status = launch == LAUNCH_DONE ? EXIT_SUCCESS : EXIT_BAD_SETTINGS;
    if (launch == LAUNCH_SERVE) {
        status = listener_open(&listener, settings.host, settings.port)
                     ? serve(&settings, &listener)
                     : EXIT_FAILURE;
        listener_close(&listener);
    }
    settings_release(&settings);
    return status;
}
