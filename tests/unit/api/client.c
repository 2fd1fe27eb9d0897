#include "tests/unit/api/client.h"

#include "api/routes/routes.h"

#include <stdlib.h>

static void fill_request(Exchange *exchange, const Sending *sending, char *target) {
    Request *request = &exchange->request;
    Task *task = &exchange->task;
    request->method = sending->method ? sending->method : "POST";
    request->path = strsep(&target, "?");
    for (char *value; (value = strsep(&target, "&"));) {
        const char *name = strsep(&value, "=");
        fields_add(task, &request->query, name, text_of(value ? value : ""));
    }
    if (sending->header)
        fields_add(task, &request->headers, sending->header, text_of(sending->value));
    if (sending->body && (request->body = buffer_new(task, strlen(sending->body))))
        memcpy(request->body->bytes, sending->body, request->body->size);
}

static void copy_response(Reply *reply, const Response *response) {
    reply->status = response->status;
    for (size_t i = 0; i < response->header_count; i++)
        draft_print(&reply->headers, "%s: %s\r\n", response->headers[i].name,
                    response->headers[i].value.bytes);
    for (size_t i = 0; i < response->body.count; i++)
        draft_splice(&reply->body, reply->body.length, 0, response->body.pieces[i]);
}

Reply send_request(Sending sending) {
    Exchange exchange;
    Service service = {all_routes, .pools[LANE_COMPUTE] = sending.pool};
    exchange_start(&exchange, &service, NULL);
    exchange.task.timeout = sending.timeout;
    char *target = strdup(sending.target);
    fill_request(&exchange, &sending, target);
    Reply reply = {0};
    for (Lane lane = LANE_ANY; (lane = exchange_advance(&exchange, lane)) != LANE_NONE;)
        draft_print(&reply.headers, "X-Lane: %s\r\n", lane == LANE_COMPUTE ? "compute" : "other");
    copy_response(&reply, &exchange.response);
    exchange_finish(&exchange);
    free(target);
    return reply;
}
