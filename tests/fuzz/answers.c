/* What every answer must satisfy. */
#include "tests/fuzz/answers.h"

#include "api/http/problem.h"
#include "core/drivers/signal/fft_cache.h"
#include "server/store/sqlite.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/draft.h"

#include <jansson.h>
#include <stdlib.h>

#define TIMEOUT 0.25
#define STORE_LIMIT MIB

static void check_problem(Response *response, Text body) {
    /* An offer quotes a file's cell whole, so it may have \u0000. */
    json_t *problem = json_loadb(body.bytes, body.length, JSON_ALLOW_NUL, NULL);
    int status;
    const char *title, *code, *detail, *pointer = "/";
    INSIST(json_unpack(problem, "{si ss ss ss s?s}", "status", &status, "title", &title, "code",
                       &code, "detail", &detail, "pointer", &pointer) == 0,
           "%s", body.bytes);
    INSIST(status == response->status && *detail && *pointer == '/', "%s", body.bytes);
    INSIST(status != 500, "%s", body.bytes);
    INSIST(strcmp(header_or_empty(response, "Content-Type"), "application/problem+json") == 0, "%s",
           body.bytes);
    json_decref(problem);
}

static void check_kserve_error(Response *response, Text body) {
    json_t *error = json_loadb(body.bytes, body.length, 0, NULL);
    const char *text;
    INSIST(json_unpack(error, "{ss!}", "error", &text) == 0 && *text, "%s", body.bytes);
    INSIST(response->status != 500, "%s", body.bytes);
    json_decref(error);
}

static void check_response(Response *response, const char *path) {
    Draft body = {0};
    draft_splice(&body, 0, 0, text_of(""));
    for (size_t i = 0; i < response->body.count; i++)
        if (response->body.pieces[i].length > 0)
            draft_splice(&body, body.length, 0, response->body.pieces[i]);
    for (const Field *header = response->headers;
         header < response->headers + response->header_count; header++)
        INSIST(!strpbrk(header->value.bytes, "\r\n"), "%s", header->name);
    const char *json_length = header_or_empty(response, JSON_LENGTH_HEADER);
    if (response->status >= 400)
        (is_kserve_path(path) ? check_kserve_error : check_problem)(response, draft_text(&body));
    else if (*json_length)
        INSIST(strtoul(json_length, NULL, 10) <= body.length &&
                   json_validity((Text){body.bytes, strtoul(json_length, NULL, 10)}) != INVALID,
               "%.2000s", body.bytes);
    else if (response->status == 204 || response->status == 304)
        INSIST(body.length == 0, "%s", body.bytes);
    else if (strcmp(header_or_empty(response, "Content-Type"), "application/json") == 0)
        INSIST(json_validity(draft_text(&body)) != INVALID, "%.2000s", body.bytes);
    free(body.bytes);
}

bool try_request(Storage *storage, Text request) {
    Exchange exchange;
    script_start(&exchange, storage);
    exchange.task.timeout = TIMEOUT;
    script_fill(&exchange, request);
    bool writes = script_answer(&exchange);
    check_response(&exchange.response, exchange.request.path);
    exchange_finish(&exchange);
    return writes;
}

void open_storage(Storage *storage) {
    INSIST(storage_open(storage, sqlite_store_open(&(StoreOptions){":memory:", STORE_LIMIT})),
           "no store");
}

void finish_input(Storage *storage, bool was_written) {
    if (was_written) {
        storage_close(storage);
        storage->store = NULL;
        return;
    }
    while (cache_evict(storage->cache) || fft_cache_evict() || object_cache_evict(storage->graphs))
        continue;
}
