/* agg of a Rolling or an ExponentialMovingWindow: several statistics, as the columns of one frame.
 */
#include "api/program/pandas/window.h"
#include "api/program/python/objects.h"

enum { SELF };

typedef struct Gathered {
    Value names, series; /* lists */
} Gathered;

static Value call_named(Python *py, Value self, Value name) {
    if (!is_given(self) || name.type != &str_type)
        return refuse(py,
                      "agg takes a statistic's name such as 'mean', or a list or a dict of those");
    const char *method = task_copy_string(py->task, name.text.bytes, name.text.length);
    Owner owner = self.type == &ewm_type ? OWNER_EWM : OWNER_ROLLING;
    if (!method)
        return NO_VALUE;
    Value member = pandas_member(py, owner, self, method);
    return is_given(member) ? python_call(py, member, &(Arguments){0})
                            : refuse_pandas_member(py, owner, method);
}

/* Adds what `wanted`, a name or a list of them, gives for the windows of one Series. A result is
 * named by `column`, by the statistic, or by both if `is_nested`. */
static void gather(Python *py, Gathered *all, Value self, Value column, Value wanted,
                   bool is_nested) {
    const Sequence *list = sequence_of(wanted);
    for (size_t i = 0; i < (list ? list->count : 1) && !python_failed(py); i++) {
        Value name = list ? list->items[i] : wanted;
        list_append(py, all->series, call_named(py, self, name));
        list_append(py, all->names, is_nested ? TUPLE(py, column, name) : list ? name : column);
    }
}

static void gather_by_dict(Python *py, Gathered *all, Value self, Value dict) {
    const Sequence *keys = python_items(py, dict);
    bool is_nested = false;
    for (size_t i = 0; keys && i < keys->count; i++)
        is_nested |= sequence_of(dict_find(py, dict, keys->items[i])) != NULL;
    for (size_t i = 0; keys && i < keys->count; i++)
        gather(py, all, python_item(py, self, keys->items[i]), keys->items[i],
               dict_find(py, dict, keys->items[i]), is_nested);
}

static void gather_by_list(Python *py, Gathered *all, Value self, Value list) {
    const DataFrame *frame = frame_of(measured_columns(py, windows_of(self)));
    for (size_t i = 0; frame && i < frame->count; i++)
        gather(py, all, python_item(py, self, frame->columns[i].name), frame->columns[i].name, list,
               true);
}

static Value frame_of_gathered(Python *py, const Gathered *all) {
    if (python_failed(py))
        return NO_VALUE;
    const Sequence *series = sequence_of(all->series);
    NamedArray *columns = columns_allocate(py, series->count);
    if (!columns || series->count == 0 || !is_series(*series->items))
        return refuse(py, "agg needs a column, and a statistic of it");
    for (size_t i = 0; i < series->count; i++)
        columns[i] = (NamedArray){sequence_of(all->names)->items[i],
                                  series_column(series->items[i])->values};
    return dataframe_new(py, frame_of(*series->items)->index, columns, series->count);
}

static Value aggregate(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value wanted = arguments[SELF + 1];
    if (!sequence_of(wanted) && wanted.type != &dict_type)
        return call_named(py, arguments[SELF], wanted);
    RowWindows windows = *windows_of(arguments[SELF]);
    bool is_one = is_series(windows.along.frame);
    if (windows.on)
        return refuse(py, "agg of several statistics is not supported with on=: use set_index");
    if (is_one && wanted.type == &dict_type)
        return refuse(py, "agg takes a dict only for a DataFrame: give a list");
    windows.is_selected = false;
    Value self = {arguments[SELF].type, .object = &windows};
    Gathered all = {list_new(py, NULL, 0), list_new(py, NULL, 0)};
    if (is_one)
        gather(py, &all, self, NONE, wanted, false);
    else if (wanted.type == &dict_type)
        gather_by_dict(py, &all, self, wanted);
    else
        gather_by_list(py, &all, self, wanted);
    return frame_of_gathered(py, &all);
}

const Function window_aggregates[] = {
    {"agg", "self, func", aggregate},
    {"aggregate", "self, func", aggregate},
    {0},
};
