#include "api/bind/binder.h"
#include "api/names.h"

bool check_stored_name(Task *task, Text name, const Location *location) {
    return is_stored_name(name) ||
           task_fail(task, ERROR_BAD_VALUE, location,
                     "\"%s\" cannot be a name: expected 1 to %d of A-Z a-z 0-9 _ . - that "
                     "start with neither . nor -",
                     text_label(name).text, MAX_NAME_LENGTH);
}

const VariableName *bind_variable_name(Binder *binder, Text name, const Location *location) {
    const char *copy = check_stored_name(binder->task, name, location)
                           ? task_copy_string(binder->task, name.bytes, name.length)
                           : NULL;
    return copy ? builder_variable(&binder->builder, copy, location) : NULL;
}

bool bind_column_name(JsonValue column, const char **name) {
    Task *task = value_task(column);
    Text given;
    if (!value_string(column, "column", &given))
        return false;
    if (memchr(given.bytes, '\0', given.length))
        return task_fail(task, ERROR_BAD_VALUE, column.location, "no column's name holds a NUL");
    return (*name = task_copy_string(task, given.bytes, given.length)) != NULL;
}

bool bind_variable(Binder *binder, JsonValue name, JsonValue column, JsonValue slice, Edge *edge) {
    Text given;
    VariableRead part = {.slice_location = slice.location};
    if (!value_string(name, "variable", &given) ||
        (value_is_present(column) && !bind_column_name(column, &part.column)))
        return false;
    if (slice.span && slice.span->rank == 0 && !value_is_string(slice))
        part.slice = span_text(slice.span); /* a bare index */
    else if (value_is_present(slice) && !value_string(slice, "slice", &part.slice))
        return false;
    const VariableName *variable = bind_variable_name(binder, given, name.location);
    edge->node =
        variable ? builder_add_read(&binder->builder, variable, part, edge->location) : NULL;
    return edge->node != NULL;
}
