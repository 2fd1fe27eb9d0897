/* A request's parameters. Clients send only scalars there, so a string may stand for more. */
#include "api/bind/values.h"
#include "api/codec/json/document.h"
#include "api/errors.h"
#include "api/kserve/inference.h"
#include "api/names.h"

/* What clients send for other servers' schedulers and codecs. */
static bool is_reserved(const char *name) {
    static const char *const names[] = {
        "priority",     "timeout",      "sequence_id", "sequence_start",
        "sequence_end", "content_type", NULL};
    return name_position(text_of(name), names) >= 0 || strncmp(name, "triton_", 7) == 0;
}

static bool add_member(Inference *inference, const Member *member) {
    if (strcmp(member->key, "binary_data_output") == 0)
        return read_flag(member->value, member->key, &inference->prefers_binary);
    if (is_reserved(member->key))
        return true;
    Parameter *parameter = &inference->parameters[inference->parameter_count++];
    *parameter = (Parameter){member->key, member->value.location, member->value};
    if (!value_is_string(member->value))
        return true;
    Text *text = &parameter->text;
    parameter->value = (JsonValue){0};
    return value_string(member->value, member->key, text) &&
           (text->bytes = task_copy_string(value_task(member->value), text->bytes, text->length));
}

bool read_parameters(Inference *inference, const Member *members, size_t count,
                     const Request *request) {
    Task *task = inference->binder->task;
    Negotiation *negotiation = inference->negotiation;
    /* Clients label the protocol's one format in many ways, so the headers have no say. */
    if (!negotiate(task, &(Request){request->method, request->path, request->query}, negotiation))
        return false;
    if (negotiation->answer != FORMAT_JSON || negotiation->style.layout >= LAYOUT_B64)
        return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                         "the query asks for a form that the protocol lacks: leave that out and, "
                         "for bytes, set binary_data_output in the request's \"parameters\"");
    negotiation->style.layout = LAYOUT_FLAT;

    Fields query = negotiation->arguments;
    const Location *parent = query.count ? location_key(task, NULL, "parameters") : NULL;
    if (!(inference->parameters = task_allocate(task, count + query.count, sizeof(Parameter))))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!add_member(inference, &members[i]))
            return false;
    for (size_t i = 0; i < query.count; i++) {
        Field field = query.items[i];
        inference->parameters[inference->parameter_count++] =
            (Parameter){field.name, location_key(task, parent, field.name), .text = field.value};
    }
    return true;
}

bool parameter_value(Task *task, const Parameter *parameter, bool is_text, JsonValue *value) {
    Text json;
    *value = parameter->value;
    if (value_is_present(*value))
        return true;
    if (parameter_json(task, parameter->text, is_text, &json) &&
        document_parse(task, json, "its text", parameter->location, value))
        return true;
    task->error.location = parameter->location; /* which a syntax error lacks */
    return false;
}
