#include "api/openapi/descriptions.h"

#include "api/pipeline/answer.h"

json_t *describe_dtypes(DTypeSet set) {
    json_t *list = json_array();
    for (DType dtype = DTYPE_BOOL; dtype < DTYPE_COUNT; dtype++)
        if (dtype_in(dtype, set))
            list = list_with(list, json_string(dtype_name(dtype)));
    return list;
}

json_t *describe_choices(const Argument *argument) {
    json_t *choices = argument->choices ? json_array() : NULL;
    for (const char *const *choice = argument->choices; choice && *choice; choice++)
        choices = list_with(choices, json_string(*choice));
    return choices;
}

json_t *describe_default(const Argument *argument) {
    Default fallback = argument->fallback;
    if (!fallback.is_set || fallback.text)
        return fallback.text ? json_string(fallback.text) : NULL;
    if (argument->kind == ARG_FLAG)
        return json_boolean(fallback.number != 0);
    json_int_t whole = (json_int_t)fallback.number;
    return (double)whole == fallback.number ? json_integer(whole) : json_real(fallback.number);
}
