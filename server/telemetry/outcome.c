#include "server/telemetry/outcome.h"

#include "core/base/clock.h"
#include "core/base/digest.h"

static bool is_valid_id(const char *id, size_t capacity) {
    size_t length = 0;
    while (id[length] >= ' ' && id[length] <= '~')
        length++;
    return length > 0 && length < capacity && !id[length];
}

/* Each thread counts from a random start. */
static void make_id(char *id) {
    static _Thread_local uint64_t next;
    next = (next ? next : random_token()) + 1;
    for (int i = 0; i < 16; i++)
        id[i] = "0123456789abcdef"[next >> (60 - 4 * i) & 15];
    id[16] = '\0';
}

static void copy_truncated(char *to, size_t capacity, const char *from) {
    *(char *)mempcpy(to, from, strnlen(from, capacity - 1)) = '\0';
}

void outcome_open(Outcome *outcome, const Exchange *exchange, const struct sockaddr *client) {
    const Request *request = &exchange->request;
    const char *id = request_header(request, "X-Request-Id");
    if (id && is_valid_id(id, sizeof outcome->id))
        copy_truncated(outcome->id, sizeof outcome->id, id);
    else
        make_id(outcome->id);
    copy_truncated(outcome->method, sizeof outcome->method, request->method);
    copy_truncated(outcome->path, sizeof outcome->path, request->path);
    memcpy(&outcome->client, client,
           client->sa_family == AF_INET6 ? sizeof outcome->client.ipv6
                                         : sizeof outcome->client.ipv4);
    outcome->started = exchange->task.started;
}

void outcome_close(Outcome *outcome, const Exchange *exchange, bool was_sent) {
    const Error *error = &exchange->task.error;
    outcome->route = exchange->match.label ? exchange->match.label : "none";
    outcome->status = was_sent ? exchange->response.status : STATUS_CLIENT_LEFT;
    outcome->error = was_sent ? error->code : ERROR_ABANDONED;
    outcome->detail = outcome->status >= 500 ? error->detail : NULL;
    if (strcmp(outcome->method, "HEAD") == 0)
        outcome->bytes_out = 0;
    outcome->seconds = clock_seconds() - outcome->started;
}
