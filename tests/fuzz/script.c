#include "tests/fuzz/script.h"

#include "api/routes/routes.h"

#include <stdlib.h>

#define UPLOAD_PIECE (100 * KIB)

Text take_until(Text *rest, const char *separator) {
    const char *end = memmem(rest->bytes, rest->length, separator, strlen(separator));
    Text taken = {rest->bytes, end ? (size_t)(end - rest->bytes) : rest->length};
    size_t skipped = taken.length + (end ? strlen(separator) : 0);
    *rest = (Text){rest->bytes + skipped, rest->length - skipped};
    return taken;
}

/* Each string is a copy of its own, so that the sanitiser sees a read past its end. */
static const char *terminated(Task *task, Text text) {
    return task_copy_string(task, text.bytes, text.length);
}

static void add_field(Task *task, Fields *fields, Text field, const char *separator) {
    const char *name = terminated(task, take_until(&field, separator));
    const char *value = terminated(task, field);
    if (name && value)
        fields_add(task, fields, name, (Text){value, field.length});
}

/* In pieces, as from a client that declares no length. */
static void upload(Task *task, Request *request, Text body) {
    if (body.length == 0 || !(request->body = buffer_new(task, 0)))
        return;
    for (size_t at = 0; at < body.length; at += UPLOAD_PIECE) {
        size_t length = min_size(UPLOAD_PIECE, body.length - at);
        if (!buffer_grow(request->body, at + length))
            return;
        memcpy((char *)request->body->bytes + at, body.bytes + at, length);
    }
}

void script_start(Exchange *exchange, Storage *storage) {
    static Service service = {all_routes};
    service.storage = storage;
    exchange_start(exchange, &service, NULL);
}

void script_fill(Exchange *exchange, Text request) {
    Task *task = &exchange->task;
    Text line = take_until(&request, "\n");
    exchange->request.method = terminated(task, take_until(&line, " "));
    exchange->request.path = terminated(task, take_until(&line, "?"));
    while (line.length > 0)
        add_field(task, &exchange->request.query, take_until(&line, "&"), "=");
    while ((line = take_until(&request, "\n")).length > 0)
        add_field(task, &exchange->request.headers, line, ": ");
    upload(task, &exchange->request, request);
}

bool script_answer(Exchange *exchange) {
    bool writes = false;
    for (Lane lane = LANE_ANY; (lane = exchange_advance(exchange, lane)) != LANE_NONE;) {
        if (lane == LANE_PARKED) /* on a lock that an earlier request never released */
            abort();
        writes |= lane == LANE_STORE_WRITE;
    }
    return writes;
}

const char *header_or_empty(Response *response, const char *name) {
    const char *value = response_header(response, name);
    return value ? value : "";
}
