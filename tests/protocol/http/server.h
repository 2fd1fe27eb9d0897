/* The real binary on a free loopback port, in a scratch folder, and a libcurl client of it. */
#pragma once

#include "tests/support/reply.h"

#include <curl/curl.h>
#include <sys/types.h>

/* A list that ends with NULL. */
#define STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct Launching {
    const char *const *flags;
    const char *const *variables; /* "NAME=value"; no other TENSORD_ variable is passed on */
    const char *file;             /* the contents of settings.json, in the folder */
    bool chooses_port;            /* else the first flag is --port 0 */
} Launching;

typedef struct Server {
    pid_t process;
    Label folder;
    int port;
    CURL *curl;         /* keeps its connection */
    size_t connections; /* made so far */
    size_t last_upload; /* bytes of the last body that were sent */
} Server;

/* Runs the binary until it exits. Gives its status, and all that it printed. */
int run_to_exit(Launching launching, Draft *output);

/* Ends the test unless the server starts. */
Server server_launch(Launching launching);

static inline Server server_with(const char *const *flags) {
    return server_launch((Launching){flags});
}

/* Sends SIGTERM, and checks that the exit is clean. */
void server_close(Server *server);

/* A line of /proc/PID/status, such as VmHWM, in bytes. */
size_t server_memory(const Server *server, const char *line);

/* A POST, or a GET if there is no body. The status is 0 if there was no answer. Options that the
 * caller has set on `curl` hold for this one request. */
Reply server_send(Server *server, const char *target, Text body, const char *const *headers);

static inline Reply server_post(Server *server, const char *target, const char *body) {
    return server_send(server, target, text_of(body), NULL);
}

/* Checks that an ordinary request gets its answer. */
#define CHECK_STILL_SERVES(server)                                                                 \
    CHECK_ANSWER(server_post(server, "/mean", "{\"input\": [1, 2]}"),                              \
                 "{\"dtype\":\"float64\",\"shape\":[],\"data\":1.5}")
