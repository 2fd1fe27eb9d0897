#include "server/watch/report.h"

#include "core/base/digest.h"

#include <stdlib.h>

static uint64_t name_digest(RecordKind kind, const char *name) {
    return digest_add(kind, text_of(name));
}

static int compare_digests(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

bool report_has_input(const Report *report, RecordKind kind, const char *name) {
    const Buffer *inputs = report->inputs;
    return !name ||
           (inputs && bsearch(&(uint64_t){name_digest(kind, name)}, inputs->bytes,
                              inputs->size / sizeof(uint64_t), sizeof(uint64_t), compare_digests));
}

bool report_has_same_inputs(const Report *report, const Report *other) {
    const Buffer *a = report->inputs, *b = other->inputs;
    return a && b && text_equals((Text){a->bytes, a->size}, (Text){b->bytes, b->size});
}

/* A buffer that outlives its task. */
static Buffer *lasting_buffer(Task *task, size_t size) {
    Buffer *buffer = buffer_new(task, size);
    buffer_disown(buffer);
    return buffer;
}

/* JSON has no line break in it, so one data line holds it all. */
static Buffer *make_event(Task *task, const char *name, const Rope *json) {
    Label start = {""};
    label_append(&start, "event: %s\ndata: ", name);
    Text head = text_of(start.text), tail = text_of("\n\n");
    Buffer *event = lasting_buffer(task, head.length + rope_length(json) + tail.length);
    if (!event)
        return NULL;
    char *out = mempcpy(event->bytes, head.bytes, head.length);
    for (size_t i = 0; i < json->count; i++)
        if (json->pieces[i].length > 0)
            out = mempcpy(out, json->pieces[i].bytes, json->pieces[i].length);
    memcpy(out, tail.bytes, tail.length);
    return event;
}

typedef struct Inputs {
    uint64_t *names; /* NULL while they are only counted */
    size_t count;
    uint64_t state;
} Inputs;

static void add_input(void *context, const Record *record) {
    Inputs *inputs = context;
    if (inputs->names)
        inputs->names[inputs->count] = name_digest(record->kind, record->name);
    inputs->count++;
    inputs->state =
        digest_add(inputs->state, (Text){(const char *)&record->token, sizeof record->token});
}

static bool report_inputs(Task *task, const Exchange *exchange, Report *report) {
    Inputs counted = {0};
    exchange_visit_inputs(exchange, add_input, &counted);
    report->state = counted.state;
    if (!(report->inputs = lasting_buffer(task, counted.count * sizeof *counted.names)))
        return false;
    exchange_visit_inputs(exchange, add_input, &(Inputs){report->inputs->bytes});
    qsort(report->inputs->bytes, counted.count, sizeof *counted.names, compare_digests);
    return true;
}

static bool report_result(Exchange *exchange, Report *report) {
    Response *response = &exchange->response;
    if (response->status != 304 &&
        !(report->event = make_event(&exchange->task, "result", &response->body)))
        return false;
    const char *etag = response_header(response, "ETag");
    label_append(&report->etag, "%s", etag ? etag : "");
    return true;
}

Report report_make(Exchange *exchange) {
    Report report = {0};
    Task spare = {.allowance =
                      exchange->task.allowance}; /* so that a full budget can be reported too */
    report.is_transient = !report_inputs(&spare, exchange, &report);
    if (!exchange->task.failed) {
        if (report_result(exchange, &report))
            return report;
        exchange_advance(exchange, LANE_ANY); /* which makes that failure the response */
    }
    report.error = exchange->task.error.code;
    report.event = make_event(&spare, "problem", &exchange->response.body);
    report.is_transient |= exchange->response.status >= 500 || !report.event;
    return report;
}
