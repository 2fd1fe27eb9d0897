#include "core/budget.h"
#include "core/clock.h"
#include "core/pages.h"
#include "server/listener.h"
#include "server/server.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { EXIT_BAD_SETTINGS = 2, IDLE_PAGE_SECONDS = 10 };

/* Call it before any thread starts, so that all inherit the mask. */
static int catch_signals(void) {
    sigset_t stopping;
    sigemptyset(&stopping);
    sigaddset(&stopping, SIGTERM);
    sigaddset(&stopping, SIGINT);
    sigprocmask(SIG_BLOCK, &stopping, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* a file at its size limit is a full disk */
    return signalfd(-1, &stopping, SFD_CLOEXEC);
}

static void serve_until_signalled(Server *server, int listening, int signals) {
    struct pollfd events[] = {{signals, POLLIN, 0}, {listening, POLLIN, 0}};
    while (poll(events, COUNT_OF(events), 1000) < 0 || !events[0].revents) {
        if (events[1].revents)
            server_accept(server, listening);
        pages_trim(0, clock_seconds() - IDLE_PAGE_SECONDS);
    }
}

static int serve(const Settings *settings, Listener *listener) {
    if (!listener->is_loopback && !settings->no_auth) {
        fprintf(stderr,
                "tensord: on %s, anyone who can reach this machine could use the server. "
                "Pass --no-auth if that is what you want.\n",
                settings->host);
        return EXIT_BAD_SETTINGS;
    }
    isa_in_use = settings->isa;
    budget_set_limit(settings->max_memory);
    json_object_seed(0);
    int signals = catch_signals();
    Server server;
    bool started = server_start(&server, settings) && signals >= 0;
    if (started) {
        fprintf(stderr, "listening on %s\n", listener->url.text);
        serve_until_signalled(&server, listener->socket, signals);
    }
    listener_close(listener);
    server_stop(&server);
    return started ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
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
