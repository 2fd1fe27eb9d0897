#include "server/http/upload.h"

#include "server/net/connection.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/socket.h>

#define MAX_DROPPED GIB /* past --max-body */
#define BATCH MIB

static bool check_length(const Upload *upload, Task *task, size_t length) {
    return length <= upload->max_body ||
           task_fail(task, ERROR_TOO_LARGE, NULL, "the body passes the limit of %s (--max-body)",
                     size_label(upload->max_body).text);
}

/* A proxy could disagree with libmicrohttpd on where such a body ends. */
static bool check_framing(Task *task, const Request *request) {
    size_t framings = 0;
    for (size_t i = 0; i < request->headers.count; i++) {
        const Field *header = &request->headers.items[i];
        bool is_encoding = strcasecmp(header->name, "Transfer-Encoding") == 0;
        if (is_encoding && strcasecmp(header->value.bytes, "chunked") != 0)
            return task_fail(task, ERROR_BAD_FORMAT, NULL,
                             "Transfer-Encoding is %s: expected chunked",
                             text_label(header->value).text);
        framings += is_encoding || strcasecmp(header->name, "Content-Length") == 0;
    }
    return framings <= 1 ||
           task_fail(task, ERROR_BAD_FORMAT, NULL,
                     "the body's length is given twice: expected one Content-Length, or chunked");
}

bool upload_open(Upload *upload, Exchange *exchange, size_t max_body) {
    const char *declared = request_header(&exchange->request, "Content-Length");
    *upload = (Upload){max_body, declared ? strtoull(declared, NULL, 10) : 0};
    upload->is_framed =
        !exchange->task.failed && check_framing(&exchange->task, &exchange->request);
    return upload->is_framed;
}

bool upload_check_length(const Upload *upload, Task *task) {
    return check_length(upload, task, upload->declared);
}

bool upload_can_be_dropped(const Upload *upload, const Request *request) {
    bool is_waiting = request_header(request, "Expect") != NULL; /* it has sent nothing yet */
    return upload->is_framed && !is_waiting && upload->declared <= upload->max_body + MAX_DROPPED;
}

static bool make_room(const Upload *upload, Task *task, Buffer **body) {
    if (!check_length(upload, task, upload->received))
        return false;
    if (!*body)
        return (*body = buffer_new(task, upload->received)) != NULL;
    return upload->received <= (*body)->size || buffer_grow(*body, upload->received);
}

bool upload_take(Upload *upload, Exchange *exchange, Text piece) {
    Buffer **body = &exchange->request.body;
    upload->received += piece.length;
    if (!exchange->task.failed && make_room(upload, &exchange->task, body)) {
        memcpy((char *)(*body)->bytes + upload->received - piece.length, piece.bytes, piece.length);
        return true;
    }
    buffer_release(*body);
    *body = NULL;
    return upload->received <= upload->max_body + MAX_DROPPED;
}

/* Waking for every packet costs both ends more than the copying does. Batching stops well before
 * the end, since TLS may have read ahead, so a whole batch is always owed. Linux also widens the
 * receive window to hold one. */
void upload_batch(Upload *upload, struct MHD_Connection *connection) {
    bool should_batch = upload->declared > upload->received + 2 * BATCH;
    if (should_batch == upload->is_batched)
        return;
    upload->is_batched = should_batch;
    int least = should_batch ? (int)BATCH : 1;
    setsockopt(connection_socket(connection), SOL_SOCKET, SO_RCVLOWAT, &least, sizeof least);
}
