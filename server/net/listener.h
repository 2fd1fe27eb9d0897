/* The listening socket. The main thread accepts, and deals connections out to the I/O threads. */
#pragma once

#include "core/base/text.h"

typedef struct Listener {
    int socket;
    bool is_loopback;
    Label address; /* host:port */
} Listener;

/* Prints why, if it fails. */
bool listener_open(Listener *listener, const char *host, size_t port);
void listener_close(Listener *listener);
