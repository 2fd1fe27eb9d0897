#include "api/bind/input.h"

#include "api/codec/common/charset.h"
#include "api/codec/common/header_value.h"
#include "api/codec/json/document.h"

bool input_scan(Task *task, const Request *request, size_t max_decoded, Input *input) {
    Negotiation *negotiation = &input->negotiation;
    if (!negotiate(task, request, negotiation))
        return false;
    negotiation->options.image.max_decoded = max_decoded;
    if (negotiation->body != FORMAT_JSON)
        return (input->file = body_source(task, negotiation, request->body)) != NULL;
    Text body = request_body(request);
    return check_could_be_json(task, body) &&
           (body.length == 0 || document_parse(task, body, "the body", NULL, &input->json));
}

bool input_scan_form(Task *task, const Request *request, size_t max_decoded, Input *input) {
    Negotiation *negotiation = &input->negotiation;
    if (!negotiate_form(task, request, negotiation))
        return false;
    negotiation->options.image.max_decoded = max_decoded;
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
