#include "server/http/cors.h"

#include <ctype.h>

enum { MAX_HEADER_LIST_LENGTH = 2048 }; /* its echo must fit in the connection's memory */

static bool is_list_of_names(const char *list) {
    for (const char *c = list; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("!#$%&'*+-.^_`|~, \t", *c))
            return false;
    return strlen(list) <= MAX_HEADER_LIST_LENGTH;
}

/* Every route gets the same answer, so that a wrong path or method gets an error that the page can
 * read. */
static bool answer_preflight(Exchange *exchange) {
    Response *response = &exchange->response;
    const char *names = request_header(&exchange->request, "Access-Control-Request-Headers");
    if (names && !is_list_of_names(names))
        return task_fail(&exchange->task, ERROR_BAD_FORMAT, NULL,
                         "Access-Control-Request-Headers is %s: expected header names and commas, "
                         "of up to %d characters in all",
                         text_label(text_of(names)).text, MAX_HEADER_LIST_LENGTH);
    response->status = 204;
    response_set_header(response, "Access-Control-Allow-Methods", "GET, HEAD, POST, PUT, DELETE");
    response_set_header(response, "Access-Control-Max-Age", "7200");
    response_set_header(response, "Vary", "Access-Control-Request-Headers");
    if (request_header(&exchange->request, "Access-Control-Request-Private-Network"))
        response_set_header(response, "Access-Control-Allow-Private-Network", "true");
    return !names || !*names ||
           response_copy_header(&exchange->task, response, "Access-Control-Allow-Headers",
                                text_of(names));
}

static const Route preflight_route = {"OPTIONS", .answer = answer_preflight};
const Match cors_preflight = {&preflight_route, .label = "preflight"};

/* In one header, since many clients read only the first of a name. */
static bool vary_by_origin(struct MHD_Response *response) {
    const char *others = MHD_get_response_header(response, "Vary");
    Label all = {""};
    label_append(&all, "%s%sOrigin", others ? others : "", others ? ", " : "");
    return (!others || MHD_del_response_header(response, "Vary", others)) &&
           MHD_add_response_header(response, "Vary", all.text);
}

bool cors_add_headers(const Access *access, const Request *request, struct MHD_Response *response) {
    if (access->origins.count == 0)
        return true;
    const char *origin = request_header(request, "Origin");
    const char *grant = origin ? origins_grant(&access->origins, origin) : NULL;
    return vary_by_origin(response) &&
           (!grant ||
            (MHD_add_response_header(response, "Access-Control-Allow-Origin", grant) &&
             MHD_add_response_header(response, "Access-Control-Expose-Headers",
                                     "ETag, Server-Timing, X-Request-Id, Retry-After, Allow, "
                                     "WWW-Authenticate, Idempotent-Replayed, "
                                     "Inference-Header-Content-Length")));
}
