#include "api/bind/uploads.h"
#include "api/bind/values.h"
#include "api/names.h"
#include "api/pipeline/answer.h"
#include "api/routes/routes.h"
#include "api/routes/stored.h"
#include "core/ops/state.h"

static const VariableName *name_subject(Exchange *exchange) {
    return exchange_start_graph(exchange)
               ? builder_variable(&exchange->binder.builder, exchange->match.name, NULL)
               : NULL;
}

static bool bind_read(Exchange *exchange) {
    const VariableName *variable = name_subject(exchange);
    const Field *slice;
    if (!variable || !find_parameters(exchange, (const char *const[]){"slice", NULL}, &slice))
        return false;
    exchange->tagging = TAG_BY_SUBJECT;
    VariableRead part = {.slice = slice && slice->value.length ? slice->value : (Text){0},
                         .slice_location = location_key(&exchange->task, NULL, "slice")};
    Node *node = builder_add_read(&exchange->binder.builder, variable, part, NULL);
    return node && bind_only_fetch(&exchange->binder, (Edge){node});
}

/* It is the body, or the one file of a form. */
static bool bind_value(Exchange *exchange, Edge *value) {
    Binder *binder = &exchange->binder;
    const Input *input = &exchange->input;
    *value = (Edge){0};
    if (input->file)
        return (value->node = builder_add_source(&binder->builder, input->file, NULL)) != NULL;
    if (input->negotiation.form.file_count > 0)
        return bind_only_upload(binder, &input->negotiation.form, value);
    if (value_is_present(input->json) && !value_is_null(input->json))
        return bind_tensor(binder, input->json, value);
    return task_fail(&exchange->task, ERROR_MISSING_ARGUMENT, NULL, "%s",
                     is_form(&exchange->request)
                         ? "the form has no file: expected one"
                         : "the body is empty: expected a tensor, such as [1, 2, 3]");
}

static bool bind_replacement(Exchange *exchange) {
    Task *task = &exchange->task;
    Builder *builder = &exchange->binder.builder;
    const VariableName *variable = name_subject(exchange);
    const Field *dtype;
    Edge value;
    if (!variable || !find_parameters(exchange, (const char *const[]){"dtype", NULL}, &dtype) ||
        !bind_value(exchange, &value))
        return false;
    size_t argument = (size_t)op_first_tensor(&replace_op);
    Node *node = builder_add_op(builder, &replace_op, NULL);
    if (!node || !builder_connect(builder, node, argument, value))
        return false;
    node->variable = variable;
    return (!dtype || find_dtype(task, dtype->value, location_key(task, NULL, dtype->name),
                                 &node->requested_dtype)) &&
           bind_only_fetch(&exchange->binder, (Edge){node});
}

static bool bind_listing(Exchange *exchange) {
    exchange->mount_use.lists = true;
    return true;
}

static bool answer_variables(Exchange *exchange) {
    return answer_listing(exchange, LIST_VARIABLES);
}

const Route variable_routes[] = {
    {"GET", "/variables", "listVariables", .bind = bind_listing, .answer = answer_variables,
     .answer_lane = LANE_STORE_READ},
    {"GET", "/variables/*", "getVariable", .open = open_variable, .body = BODY_ONE,
     .bind = bind_read, .answer = answer_graph},
    {"PUT", "/variables/*", "putVariable", .open = open_variable, .body = BODY_ONE | BODY_FORM,
     .bind = bind_replacement, .answer = answer_graph},
    {"DELETE", "/variables/*", "deleteVariable", .open = open_variable, .body = BODY_ONE,
     .bind = bind_deletion, .answer = answer_deletion},
    {0},
};
