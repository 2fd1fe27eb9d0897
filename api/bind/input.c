#include "api/bind/input.h"

#include "api/bind/table_feeds.h"
#include "api/codec/common/charset.h"
#include "api/codec/common/header_value.h"
#include "api/codec/json/document.h"

static bool open_file(Task *task, const File *body, Input *input) {
    if (body->format != FORMAT_JSON)
        return (input->file = file_source(task, body, &input->negotiation.options)) != NULL;
    return check_could_be_json(task, body->bytes) &&
           (body->bytes.length == 0 ||
            document_parse(task, body->bytes, "the body", NULL, &input->json));
}

static bool open_uploads(Task *task, Negotiation *negotiation) {
    for (size_t i = 0; i < negotiation->form.file_count; i++) {
        FormFile *upload = &negotiation->form.files[i];
        const Location *location = location_key(task, NULL, upload->name);
        if (upload->file.format != FORMAT_JSON &&
            !(upload->source = file_source(task, &upload->file, &negotiation->options))) {
            task->error.location = task->error.location ? task->error.location : location;
            return false;
        }
    }
    return true;
}

bool input_scan(Task *task, const Request *request, size_t max_decoded, Input *input) {
    if (!negotiate(task, request, &input->negotiation))
        return false;
    input->negotiation.options.image.max_decoded = max_decoded;
    File body = body_file(&input->negotiation, request->body);
    if (!input->defers_files || (body.format == FORMAT_JSON && !may_be_table(&body)))
        return open_file(task, &body, input);
    input->deferred = body;
    return true;
}

bool input_scan_form(Task *task, const Request *request, size_t max_decoded, Input *input) {
    if (!negotiate_form(task, request, &input->negotiation))
        return false;
    input->negotiation.options.image.max_decoded = max_decoded;
    return input->defers_files || open_uploads(task, &input->negotiation);
}

bool input_open_tensors(Task *task, Input *input) {
    File body = input->deferred;
    input->deferred = (File){0};
    return body.bytes.bytes ? open_file(task, &body, input)
                            : open_uploads(task, &input->negotiation);
}

bool is_code(const Request *request) {
    return text_equals_in_any_case(header_kind(request_content_type(request)),
                                   text_of(CODE_MEDIA_TYPE));
}

bool input_scan_code(Task *task, const Request *request, Input *input) {
    input->code = request_body(request);
    return negotiate_text(task, request, &input->negotiation) &&
           charset_decode(task, input->negotiation.charset, &input->code);
}

bool input_members(const Input *input, Member **members, size_t *count) {
    JsonValue body = input->json;
    *members = NULL;
    *count = 0;
    if (!value_is_present(body))
        return true;
    if (value_is_object(body))
        return value_members(body, members, count);
    return task_fail(value_task(body), ERROR_MISSING_ARGUMENT, NULL,
                     "the body is %s: expected an object of named arguments",
                     value_label(body).text);
}
