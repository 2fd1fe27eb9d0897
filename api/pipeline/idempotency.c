/* The record's token is a digest of the request. Its value is a line for the status, one for each
 * kept header, and then the body. */
#include "api/pipeline/idempotency.h"

#include "api/http/form_data.h"
#include "api/pipeline/answer.h"
#include "core/base/digest.h"

#include <stdlib.h>
#include <time.h>

#define MAX_KEPT_BODY MIB

enum { MAX_KEY_SIZE = 255 };

static const char *const kept_headers[] = {"ETag", "Content-Type", JSON_LENGTH_HEADER};

bool idempotency_declare(const Request *request, Transaction *transaction, Item **record) {
    Task *task = transaction->task;
    const char *key = request_header(request, "Idempotency-Key");
    *record = NULL;
    if (!key)
        return true;
    if (!*key || strlen(key) > MAX_KEY_SIZE || !utf8_is_valid(text_of(key)))
        return task_fail(task, ERROR_BAD_VALUE, NULL,
                         "Idempotency-Key has %zu bytes: expected text of 1 to %d, such as a UUID",
                         strlen(key), MAX_KEY_SIZE);
    if ((*record = transaction_item(transaction, RECORD_IDEMPOTENCY, key, NULL)))
        (*record)->is_written = true;
    return *record != NULL;
}

static uint64_t request_digest(Task *task, const Request *request) {
    uint64_t digest = digest_add(digest_add(0, text_of(request->method)), text_of(request->path));
    return body_digest(fields_digest(digest, request->query), task, request);
}

static Text take_line(Text *rest) {
    const char *end = memchr(rest->bytes, '\n', rest->length);
    Text line = {rest->bytes, end ? (size_t)(end - rest->bytes) : 0};
    size_t taken = end ? line.length + 1 : 0;
    *rest = (Text){rest->bytes + taken, rest->length - taken};
    return line;
}

bool idempotency_replay(Task *task, const Request *request, Response *response, Item *record,
                        bool *is_repeat) {
    record->after.version = time(NULL);
    record->after.token = request_digest(task, request);
    if (task->failed)
        return false;
    *is_repeat = record->before.version > record->after.version - IDEMPOTENCY_SECONDS;
    if (!*is_repeat)
        return true;
    if (record->before.token != record->after.token)
        return task_fail(
            task, ERROR_BAD_VALUE, NULL,
            "Idempotency-Key \"%s\" came with a different request in the last 24 hours: "
            "use a new key for each write",
            text_label(text_of(record->before.name)).text);
    Text rest = record->before.value, status = take_line(&rest);
    if (status.length != 3)
        return fail_damaged(task, record->before.name);
    response->status = (int)strtol(status.bytes, NULL, 10);
    for (size_t i = 0; i < COUNT_OF(kept_headers); i++) {
        Text value = take_line(&rest);
        if (value.length > 0 && !response_copy_header(task, response, kept_headers[i], value))
            return false;
    }
    response_set_header(response, "Idempotent-Replayed", "true");
    return rest.length == 0 || rope_append(task, &response->body, rest.bytes, rest.length);
}

/* What a repeat gets in place of an answer that is too long to keep. */
static bool list_writes(Task *task, Rope *rope, const Transaction *transaction) {
    bool done = rope_print(task, rope, "{\"variables\":[");
    const char *separator = "";
    for (const Item *item = transaction->items; done && item; item = item->next) {
        if (item->change != UNCHANGED && item->before.kind == RECORD_VARIABLE) {
            const Variable *variable = (const Variable *)item;
            done = rope_print(task, rope, separator) &&
                   encode_record(task, rope, &item->after,
                                 variable->is_written_as_table ? NULL : &variable->now);
            separator = ",";
        }
    }
    return done && rope_print(task, rope, "]}");
}

bool idempotency_save(const Response *response, const Transaction *transaction, Item *record) {
    Task *task = transaction->task;
    Response kept = *response;
    if (rope_length(&kept.body) > MAX_KEPT_BODY) {
        kept.body = (Rope){0};
        response_set_header(&kept, JSON_LENGTH_HEADER, "");
        response_set_header(&kept, "Content-Type", format_media_type(FORMAT_JSON));
        if (!list_writes(task, &kept.body, transaction))
            return false;
    }
    Label head = {""};
    label_append(&head, "%d\n", kept.status);
    for (size_t i = 0; i < COUNT_OF(kept_headers); i++) {
        const char *value = response_header(&kept, kept_headers[i]);
        label_append(&head, "%s\n", value ? value : "");
    }
    Rope value = {0};
    bool done = rope_print(task, &value, head.text);
    for (const Text *piece = kept.body.pieces; done && kept.body.count-- > 0; piece++)
        done = rope_append(task, &value, piece->bytes, piece->length);
    record->change = REPLACED;
    return done && rope_join(task, &value, &record->after.value);
}
