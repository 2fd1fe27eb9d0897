#include "api/pipeline/exchange.h"

#include "api/http/compression.h"
#include "api/http/problem.h"
#include "api/jansson_memory.h"
#include "core/base/digest.h"

#include <assert.h>
#include <stdlib.h>

void exchange_start(Exchange *exchange, Pool *pool) {
    *exchange = (Exchange){.response.status = 200,
                           .next = receive_request,
                           .closing = compress_answer,
                           .lane = LANE_ANY};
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
    jansson_memory_reset();
    while (exchange->next && !exchange->task.failed) {
        if (exchange->lane != LANE_ANY && exchange->lane != here)
            return exchange->lane;
        Step *step = exchange->next;
        exchange->next = NULL;
        if (!step(exchange))
            task_record_error(&exchange->task, ERROR_INTERNAL, NULL, "a step failed for no reason");
        if (exchange->is_parking) {
            exchange->is_parking = false;
            if (--exchange->holds > 0) /* whoever lets go last carries on */
                return LANE_PARKED;
        }
        if (!exchange->next && exchange->closing) {
            end(exchange); /* early, so that `closing` can have the route's memory */
            exchange_then(exchange, LANE_ANY, exchange->closing);
            exchange->closing = NULL;
        }
    }
    end(exchange);
    if (exchange->task.failed)
        respond_with_problem(exchange);
    return LANE_DONE;
}

bool exchange_may_write(Exchange *exchange) {
    return !exchange->is_read_only ||
           task_fail(&exchange->task, ERROR_FORBIDDEN, NULL,
                     "the request would write a variable or a graph, and its key may only read");
}

void exchange_park(Exchange *exchange) {
    exchange->is_parking = true;
    exchange->holds = 2;
}

void exchange_wake(void *parked) {
    Exchange *exchange = parked;
    if (--exchange->holds == 0)
        exchange->resume(exchange);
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

uint64_t fields_digest(uint64_t digest, Fields fields) {
    for (size_t i = 0; i < fields.count; i++)
        digest =
            digest_add(digest_add(digest, text_of(fields.items[i].name)), fields.items[i].value);
    return digest;
}

const char *fields_find(Fields fields, const char *name) {
    for (size_t i = 0; i < fields.count; i++)
        if (field_is_named(&fields.items[i], name))
            return fields.items[i].value.bytes;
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

bool response_copy_header(Exchange *exchange, const char *name, Text value) {
    const char *copy = task_copy_string(&exchange->task, value.bytes, value.length);
    if (copy)
        response_set_header(&exchange->response, name, copy);
    return copy != NULL;
}
