/* Widening a stored column: giving it another dtype, which holds each of its values as it is. */
#include "core/drivers/common/convert.h"
#include "core/state/stored_table.h"

#include <assert.h>

static bool are_both(DType a, DType b, DTypeSet set) {
    return dtype_in(a, set) && dtype_in(b, set);
}

/* Between integers and floats, and between units of time, the values have the last word. */
static bool may_widen(const Column *column, DType to) {
    DType from = column->tensor.dtype;
    const DTypeTraits *narrow = &dtype_traits[from], *wide = &dtype_traits[to];
    if (dtype_in(from, DTYPES_BOOL | DTYPES_INTEGER) && dtype_in(to, DTYPES_NUMBER))
        return dtype_in(to, DTYPES_FLOAT) ||
               (wide->lowest <= narrow->lowest && wide->highest >= narrow->highest);
    if (are_both(from, to, DTYPES_FLOAT))
        return wide->size > narrow->size;
    return (are_both(from, to, DTYPES_DATETIME) || are_both(from, to, DTYPES_TIMEDELTA)) &&
           to > from;
}

bool table_widened_layout(Task *task, const Variable *table, const Columns *dtypes,
                          const Location *location, Columns *layout) {
    if (!columns_copy_layout(task, &table->head.columns, layout))
        return false;
    for (const Column *wanted = dtypes->items; wanted < dtypes->items + dtypes->count; wanted++) {
        const Variable *found = table_find_column(table, wanted->name);
        if (!found)
            return fail_no_column(task, table, wanted->name, location);
        Column *column = &layout->items[found - table->columns.items];
        DType from = column->tensor.dtype, to = wanted->tensor.dtype;
        if (to != from && !may_widen(column, to))
            return task_fail(task, ERROR_BAD_DTYPE, location,
                             "the column \"%s\" is %s, and an append can only widen it, which %s "
                             "would not. Leave it out of dtypes, or PUT the table again",
                             text_label(text_of(column->name)).text, dtype_name(from),
                             dtype_name(to));
        column->tensor.dtype = to;
    }
    return true;
}

static bool check_unchanged(Task *task, const char *name, const Tensor *stored,
                            const Tensor *widened) {
    Tensor back = tensor_share(widened);
    bool is_converted = convert_tensor(task, &back, stored->dtype);
    bool is_same = is_converted && memcmp(back.data, stored->data, tensor_bytes(stored)) == 0;
    tensor_release(&back);
    return is_same || task_fail(task, ERROR_BAD_VALUE, NULL,
                                "the column \"%s\" has values that %s would change: widen it to "
                                "string, or PUT the table again",
                                text_label(text_of(name)).text, dtype_name(widened->dtype));
}

bool column_widen(Task *task, const char *name, const Tensor *stored, DType dtype,
                  Tensor *widened) {
    assert(stored->data);
    *widened = tensor_share(stored);
    return convert_tensor(task, widened, dtype) &&
           (dtype_in(stored->dtype, DTYPES_FLOAT) || check_unchanged(task, name, stored, widened));
}
