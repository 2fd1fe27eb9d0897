/* The stages that concern the request and the response as HTTP messages. */
#include "api/pipeline/stages.h"
#include "core/base/clock.h"

#define MAX_BRIEFLY_COMPRESSED (16 * KIB)

Lane if_unrouted(Exchange *exchange) {
    return lane_if(!exchange->match.route, LANE_ANY);
}

bool check_encodings(Exchange *exchange) {
    return check_codings(&exchange->task, &exchange->request, exchange->service->compression);
}

Lane if_compressed(Exchange *exchange) {
    return lane_if(!exchange->match.route && body_is_compressed(&exchange->request), LANE_COMPUTE);
}

bool expand(Exchange *exchange) {
    size_t limit = exchange->service->max_body;
    return expand_body(&exchange->task, &exchange->request, limit ? limit : SIZE_MAX);
}

bool route(Exchange *exchange) {
    return find_route(&exchange->task, exchange->service->routes, &exchange->request,
                      &exchange->response, &exchange->match);
}

Lane by_body(Exchange *exchange) {
    const Request *request = &exchange->request;
    return body_needs_full_parse(request) ? LANE_COMPUTE
                                          : lane_for_bytes(request_body(request).length);
}

bool open_route(Exchange *exchange) {
    const Route *matched = exchange->match.route;
    if (matched->bind)
        exchange->opened = clock_seconds();
    return !matched->open || matched->open(exchange);
}

Lane if_body_is_read(Exchange *exchange) {
    return lane_if(exchange->match.route->body != 0, LANE_ANY);
}

bool scan(Exchange *exchange) {
    const Request *request = &exchange->request;
    unsigned kinds = exchange->match.route->body;
    exchange->input.defers_files = (kinds & BODY_FEED) != 0;
    if ((kinds & BODY_CODE) && is_code(request))
        return input_scan_code(&exchange->task, request, &exchange->input);
    bool reads_form = (kinds & BODY_FORM) && is_form(request);
    return (reads_form ? input_scan_form : input_scan)(
        &exchange->task, request, exchange->service->max_body, &exchange->input);
}

static const Coding *coding_of(const Exchange *exchange) {
    return accepted_coding(&exchange->request, exchange->service->compression);
}

bool describe_encodings(Exchange *exchange) {
    return describe_codings(&exchange->task, &exchange->request, &exchange->response,
                            exchange->response.status == 304 ? coding_of(exchange) : NULL);
}

Lane if_worth_compressing(Exchange *exchange) {
    const Client *client = exchange->client;
    size_t length = rope_length(&exchange->response.body);
    Advice advice = compression_advice(&exchange->request, exchange->service->compression, length);
    if (advice == DO_NOT_COMPRESS || !coding_of(exchange) ||
        (advice == COMPRESS_UNLESS_NEAR && client && client->is_near && client->is_near(exchange)))
        return LANE_NONE;
    return length <= MAX_BRIEFLY_COMPRESSED ? LANE_ANY : LANE_COMPUTE;
}

bool compress(Exchange *exchange) {
    compress_answer(&exchange->task, &exchange->request, &exchange->response, coding_of(exchange));
    return true;
}
