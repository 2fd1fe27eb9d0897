/* Widening a stored column: giving it another dtype, which holds each of its values as it is. */
#include "core/drivers/common/convert.h"
#include "core/drivers/string/print_texts.h"
#include "core/drivers/time/texts.h"
#include "core/state/stored_table.h"

#include <assert.h>
#include <math.h>

static bool are_both(DType a, DType b, DTypeSet set) {
    return dtype_in(a, set) && dtype_in(b, set);
}

/* Between integers and floats, and between units of time, the values have the last word. */
static bool may_widen(DType from, DType to) {
    const DTypeTraits *narrow = &dtype_traits[from], *wide = &dtype_traits[to];
    if (to == DTYPE_STRING)
        return dtype_in(from, DTYPES_BOOL | DTYPES_NUMBER | DTYPES_TIME);
    if (dtype_in(from, DTYPES_BOOL | DTYPES_INTEGER) && dtype_in(to, DTYPES_NUMBER))
        return dtype_in(to, DTYPES_FLOAT) ||
               (wide->lowest <= narrow->lowest && wide->highest >= narrow->highest);
    if (are_both(from, to, DTYPES_FLOAT))
        return wide->size > narrow->size;
    return are_both(from, to, DTYPES_DATETIME) || are_both(from, to, DTYPES_TIMEDELTA);
}

bool table_widened_layout(Task *task, const Variable *table, const Columns *dtypes,
                          const Location *location, Columns *layout) {
    if (!columns_copy_layout(task, &table->head.columns, layout))
        return false;
    for (size_t i = 0; i < dtypes->count; i++) {
        const Column *wanted = &dtypes->items[i];
        const Variable *found = table_find_column(table, wanted->name);
        if (!found)
            return fail_no_column(task, table, wanted->name, location);
        Column *column = &layout->items[found - table->columns.items];
        DType from = column->tensor.dtype, to = wanted->tensor.dtype;
        if (to != from && !may_widen(from, to))
            return task_fail(task, ERROR_BAD_DTYPE, location,
                             "the column \"%s\" is %s, and %s is no wider. To narrow a column, PUT "
                             "the table again",
                             text_label(text_of(column->name)).text, dtype_name(from),
                             dtype_name(to));
        column->timezone = to == DTYPE_STRING ? NULL : column->timezone;
        column->tensor.dtype = to;
    }
    return true;
}

/* The largest integer may round up to a float, and saturate on its way back. */
static bool has_rounded_past_highest(const Tensor *stored, const Tensor *widened) {
    if (!dtype_in(stored->dtype, DTYPES_INTEGER))
        return false;
    double limit = (double)dtype_traits[stored->dtype].highest + 1;
    for (size_t i = 0, count = tensor_count(widened); i < count; i++)
        if (tensor_real(widened, i) >= limit)
            return true;
    return false;
}

static bool check_unchanged(Task *task, const char *name, const Tensor *stored,
                            const Tensor *widened) {
    Tensor back = tensor_share(widened);
    bool is_same =
        convert_tensor(task, &back, stored->dtype) &&
        memcmp(back.data, stored->data, tensor_bytes(stored)) == 0 &&
        !(dtype_in(widened->dtype, DTYPES_FLOAT) && has_rounded_past_highest(stored, widened));
    tensor_release(&back);
    return is_same ||
           task_fail(
               task, ERROR_BAD_VALUE, NULL,
               "the column \"%s\" has values that %s would change: widen it to string instead",
               text_label(text_of(name)).text, dtype_name(widened->dtype));
}

static bool print_column(Task *task, const Column *column, Tensor *texts) {
    if (!column->timezone)
        return elements_to_texts(task, &column->tensor, texts);
    Zone zone;
    return zone_find(task, text_of(column->timezone), NULL, &zone) &&
           times_to_texts(task, &(TimeTexts){&column->tensor, .zone = &zone, .output = texts});
}

/* What is missing stays so. */
static bool widen_to_text(Task *task, const Column *column, Tensor *texts) {
    const Tensor *stored = &column->tensor;
    *texts = (Tensor){DTYPE_STRING, stored->shape};
    if (!tensor_allocate(task, texts) || !print_column(task, column, texts))
        return false;
    bool is_time = dtype_in(stored->dtype, DTYPES_TIME);
    for (size_t i = 0, count = tensor_count(stored); i < count; i++)
        if (is_time ? tensor_index(stored, i) == NAT : isnan(tensor_real(stored, i)))
            ((Text *)texts->data)[i].length = 0;
    return true;
}

bool column_widen(Task *task, const Column *column, DType dtype, Tensor *widened) {
    const Tensor *stored = &column->tensor;
    assert(stored->data);
    if (dtype == DTYPE_STRING)
        return widen_to_text(task, column, widened);
    *widened = tensor_share(stored);
    return convert_tensor(task, widened, dtype) &&
           (dtype_in(stored->dtype, DTYPES_FLOAT) ||
            check_unchanged(task, column->name, stored, widened));
}
