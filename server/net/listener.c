#include "server/net/listener.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <unistd.h>

static bool listen_at(Listener *listener, const struct addrinfo *address) {
    int on = 1, fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return false;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0) {
        listener->socket = fd;
        return true;
    }
    int cause = errno;
    close(fd);
    errno = cause;
    return false;
}

static void describe(Listener *listener) {
    struct sockaddr_storage address = {0};
    socklen_t length = sizeof address;
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    getsockname(listener->socket, (struct sockaddr *)&address, &length);
    getnameinfo((struct sockaddr *)&address, length, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    listener->is_loopback = strncmp(host, "127.", 4) == 0 || strcmp(host, "::1") == 0;
    bool is_ipv6 = address.ss_family == AF_INET6;
    label_append(&listener->address, "%s%s%s:%s", is_ipv6 ? "[" : "", host, is_ipv6 ? "]" : "",
                 port);
}

bool listener_open(Listener *listener, const char *host, size_t port) {
    *listener = (Listener){.socket = -1};
    char service[24];
    snprintf(service, sizeof service, "%zu", port);
    struct addrinfo *found = NULL;
    int failure =
        getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    for (struct addrinfo *address = found; address && !listen_at(listener, address);)
        address = address->ai_next;
    if (listener->socket < 0)
        fprintf(stderr, "tensord: cannot listen on %s, port %zu: %s\n", host, port,
                failure ? gai_strerror(failure) : strerror(errno));
    else
        describe(listener);
    if (found)
        freeaddrinfo(found);
    return listener->socket >= 0;
}

void listener_close(Listener *listener) {
    if (listener->socket >= 0)
        close(listener->socket);
    listener->socket = -1;
}
