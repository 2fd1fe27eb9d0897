#include "core/state/mounted.h"

#include "core/base/digest.h"
#include "core/state/variable.h"

/* The token is new each time, so nothing that is cached by it outlives the request. */
bool mounted_open(Task *task, Variable *variable) {
    Record *record = &variable->item.before;
    const Tensor *array = &variable->mounted->array;
    if (record->version)
        return task_fail(
            task, ERROR_BAD_SOURCE, variable->item.location,
            "\"%s\" is a stored variable, but here that name belongs to a source: read "
            "it from a server without the source, or have the source renamed",
            record->name);
    if (!array->dtype)
        return true;
    record->version = 1;
    record->token = random_token();
    variable->head = (Head){tensor_described(array)};
    variable->head.tensor.lazy = array->lazy;
    return array->lazy || tensor_allocate_zeros(task, &variable->head.tensor);
}
