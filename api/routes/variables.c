#include "api/bind/values.h"
#include "api/names.h"
#include "api/routes/routes.h"
#include "api/routes/stored.h"
#include "api/bind/uploads.h"
#include "core/ops/state.h"

/* The one query parameter that the route takes, or NULL. */
static bool find_only_parameter(Computation *computation, const char *name, const Field **found) {
    Task *task = computation->binder.task;
    Fields query = computation->negotiation.arguments;
    *found = NULL;
    for (size_t i = 0; i < query.count; i++) {
        const Field *field = &query.items[i];
        const Location *location = location_key(task, NULL, field->name);
        if (!name_is(text_of(field->name), name))
            return fail_unknown_parameter(task, field->name, "the query",
                                          (const char *const[]){name, NULL});
        if (*found)
            return task_fail(task, ERROR_BAD_VALUE, location,
                             "%s is in the query twice: give it once", name);
        *found = field;
    }
    return true;
}

bool get_variable(Exchange *exchange) {
    Task *task = &exchange->task;
    Computation *computation = open_subject(exchange, RECORD_VARIABLE);
    const Field *slice;
    if (!computation || !find_only_parameter(computation, "slice", &slice))
        return false;
    computation->tagging = TAG_BY_SUBJECT;
    Node *node = transaction_reading(&computation->transaction, (Variable *)computation->subject,
                                     slice && slice->value.length ? slice->value : (Text){0},
                                     location_key(task, NULL, "slice"), NULL);
    return node && computation_answer_edge(exchange, (Edge){node});
}

bool put_variable(Exchange *exchange) {
    Task *task = &exchange->task;
    Computation *computation = open_subject_with_uploads(exchange, RECORD_VARIABLE);
    const Field *dtype;
    if (!computation || !find_only_parameter(computation, "dtype", &dtype))
        return false;
    Edge *value = &computation->body_tensor;
    if (!bind_only_upload(computation, value))
        return false;
    if (!value->node && (!value_is_present(computation->body) || value_is_null(computation->body)))
        return task_fail(task, ERROR_MISSING_ARGUMENT, NULL, "%s",
                         is_form(&exchange->request)
                             ? "the form has no file: expected one"
                             : "the body is empty: expected a tensor, such as [1, 2, 3]");
    Node *node = node_of_op(task, &replace_op, NULL);
    if (!node || (!value->node && !bind_tensor(&computation->binder, computation->body, value)) ||
        (dtype && !find_dtype(task, dtype->value, location_key(task, NULL, dtype->name),
                              &node->requested_dtype)))
        return false;
    node->variable = (Variable *)computation->subject;
    node->bindings[op_first_tensor(&replace_op)] = (Binding){{.count = 1}, value};
    return computation_answer_edge(exchange, (Edge){node});
}

bool delete_variable(Exchange *exchange) {
    return delete_subject(exchange, RECORD_VARIABLE);
}

bool get_variables(Exchange *exchange) {
    return list_subjects(exchange, RECORD_VARIABLE);
}
