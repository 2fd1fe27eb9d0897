#include "api/exchange.h"

#include "api/problem.h"
#include "api/router.h"

#include <assert.h>
#include <stdlib.h>
#include <strings.h>

void exchange_start(Exchange *exchange, Pool *pool) {
    *exchange = (Exchange){.response.status = 200, .next = route_request, .lane = LANE_ANY};
    task_start(&exchange->task, pool, 0);
}

static void end(Exchange *exchange) {
    if (exchange->on_end)
        exchange->on_end(exchange);
    exchange->on_end = NULL;
    buffer_release(exchange->request.body);
    exchange->request.body = NULL;
}

Lane exchange_advance(Exchange *exchange, Lane here) {
    while (exchange->next && !exchange->task.failed) {
        if (exchange->lane != LANE_ANY && exchange->lane != here)
            return exchange->lane;
        Step *step = exchange->next;
        exchange->next = NULL;
        if (!step(exchange))
            task_record_error(&exchange->task, ERROR_INTERNAL, NULL, "a step failed for no reason");
    }
    end(exchange);
    if (exchange->task.failed)
        respond_with_problem(exchange);
    return LANE_DONE;
}

void exchange_finish(Exchange *exchange) {
    end(exchange);
    free(exchange->problem);
    task_finish(&exchange->task);
}

bool fields_add(Task *task, Fields *fields, const char *name, Text value) {
    Field *items = task_grow(task, fields->items, fields->count, &fields->capacity, sizeof *items);
    if (!items)
        return false;
    items[fields->count++] = (Field){name, value};
    fields->items = items;
    return true;
}

const char *request_header(const Request *request, const char *name) {
    for (size_t i = 0; i < request->headers.count; i++)
        if (strcasecmp(request->headers.items[i].name, name) == 0)
            return request->headers.items[i].value.bytes;
    return NULL;
}

void response_set_header(Response *response, const char *name, const char *value) {
    size_t at = 0;
    while (at < response->header_count && strcmp(response->headers[at].name, name) != 0)
        at++;
    assert(at < MAX_RESPONSE_HEADERS);
    response->headers[at] = (Field){name, text_of(value)};
    response->header_count = max_size(response->header_count, at + 1);
}
