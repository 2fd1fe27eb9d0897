/* The module's names, and finding a row among the families. */
#include "api/program/pandas/families.h"

#include "api/names.h"
#include "api/program/pandas/pandas.h"

#include <ctype.h>

enum { STEPS_PER_LOOKUP = 20 };

#define FAMILY_ROW(table, owners) {table, owners},
const PandasFamily pandas_families[] = {EACH_PANDAS_FAMILY(FAMILY_ROW){0}};

#define OWNER_NAME(constant, name) name,
const char *const pandas_owner_names[OWNER_COUNT] = {EACH_PANDAS_OWNER(OWNER_NAME)};

Value pandas_member(Python *py, Owner owner, Value self, const char *name) {
    if (!python_spend(py, STEPS_PER_LOOKUP))
        return NO_VALUE;
    for (const PandasFamily *family = pandas_families; family->rows; family++) {
        const Function *row =
            family->owners >> owner & 1 ? function_find(family->rows, name) : NULL;
        if (!row)
            continue;
        if (is_attribute_row(row))
            return row->body(py, row, &self);
        return owner == OWNER_MODULE ? function_value(row) : method_new(py, row, self);
    }
    return NO_VALUE;
}

/* What to write in place of everyday names whose results have no dtype here. */
static const struct {
    unsigned owners;
    const char *name, *advice;
} substitutes[] = {
    {OF_MODULE, "cut", "label the ranges with np.select, or number them with np.digitize"},
    {OF_MODULE, "qcut", "use np.digitize with the quantiles"},
    {OF_DT | OF_INDEX, "to_period", "use resample, or strftime('%Y-%m')"},
    {OF_DT | OF_INDEX, "isocalendar", "strftime('%G-%V') gives the year and the week"},
    {OF_DATAFRAME, "apply", "compute with whole columns, and choose with np.where"},
    {OF_DATAFRAME, "to_dict", "give the DataFrame itself, and ask for layout=records"},
    {OF_DATAFRAME, "to_json", "give the DataFrame itself, and ask for layout=records"},
};

Value refuse_pandas_member(Python *py, Owner owner, const char *name) {
    for (size_t i = 0; i < COUNT_OF(substitutes); i++)
        if (substitutes[i].owners >> owner & 1 && strcmp(substitutes[i].name, name) == 0)
            return refuse(py, "%s.%s is not supported: %s", pandas_owner_names[owner], name,
                          substitutes[i].advice);
    Suggestion suggestion = {text_of(name)};
    for (const PandasFamily *family = pandas_families; family->rows; family++)
        for (const Function *row = family->rows; family->owners >> owner & 1 && row->name; row++)
            suggestion_consider(&suggestion, row->name);
    return refuse(py, "%s.%s is not supported.%s GET /functions lists what is",
                  pandas_owner_names[owner], text_label(text_of(name)).text,
                  suggestion_label(&suggestion).text);
}

Value pandas_call(Python *py, Value self, const char *name, const Value *arguments, size_t count) {
    return python_call(py, python_attribute(py, self, name), &(Arguments){arguments, count});
}

Value python_list(Python *py, Value iterable) {
    const Sequence *items = python_items(py, iterable);
    return items ? list_new(py, items->items, items->count) : NO_VALUE;
}

/* A function that has functions of its own, whose rows have dotted names. */
static Value class_attribute(Python *py, Value self, const char *name) {
    Label dotted = {""};
    label_append(&dotted, "%s.%s", ((const Function *)self.constant)->name, name);
    return python_attribute(py, pandas_module, dotted.text);
}

static Value call_class(Python *py, Value self, const Arguments *arguments) {
    return function_call(py, self.constant, NO_VALUE, arguments);
}

static Value is_of_class(Python *py, Value value, Value class) {
    (void)py;
    return class.type->call == call_class && value.type != &pandas_nat_type
               ? bool_value(strcmp(value.type->name, ((const Function *)class.constant)->name) == 0)
               : NO_VALUE;
}

static const Type class_type = {"type", .attribute = class_attribute, .call = call_class,
                                .is_instance = is_of_class};

static Value module_attribute(Python *py, Value self, const char *name) {
    Value member = pandas_member(py, OWNER_MODULE, self, name);
    if (member.type == &function_type && isupper((uint8_t)name[0]) && !strchr(name, '.'))
        member.type = &class_type;
    return is_given(member) ? member : refuse_pandas_member(py, OWNER_MODULE, name);
}

static const Type module_type = {"module", .attribute = module_attribute};

const Value pandas_module = {&module_type};
