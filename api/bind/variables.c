#include "api/bind/binder.h"

#include <ctype.h>

enum { LONGEST_NAME = 128 };

bool check_stored_name(Task *task, Text name, const Place *place) {
    bool is_good = name.length > 0 && name.length <= LONGEST_NAME;
    for (size_t i = 0; is_good && i < name.length; i++) {
        char c = name.bytes[i];
        is_good = isalnum((unsigned char)c) || c == '_' || (i > 0 && (c == '.' || c == '-'));
    }
    return is_good ||
           task_fail(task, ERROR_BAD_VALUE, place,
                     "\"%s\" cannot be a name: expected 1 to %d of A-Z a-z 0-9 _ . - that "
                     "start with neither . nor -",
                     text_label(name).text, LONGEST_NAME);
}

Variable *bind_variable_name(Binder *binder, Text name, const Place *place) {
    const char *copy = check_stored_name(binder->task, name, place)
                           ? task_copy_string(binder->task, name.bytes, name.length)
                           : NULL;
    return copy ? transaction_variable(binder->transaction, copy, place) : NULL;
}

bool bind_variable(Binder *binder, Part name, Part slice, Edge *edge) {
    Text given, spec = {0};
    if (!part_string(name, "variable", &given))
        return false;
    if (slice.span && slice.span->rank == 0 && !part_is_string(slice))
        spec = span_text(slice.span); /* a bare index */
    else if (part_is_present(slice) && !part_string(slice, "slice", &spec))
        return false;
    Variable *variable = bind_variable_name(binder, given, name.place);
    edge->node = variable ? transaction_reading(binder->transaction, variable, spec, slice.place,
                                                edge->place)
                          : NULL;
    return edge->node != NULL;
}
