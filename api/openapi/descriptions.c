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
    return argument->fallback ? json_loads(argument->fallback, JSON_DECODE_ANY, NULL) : NULL;
}
