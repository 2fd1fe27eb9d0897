/* The module's names, and finding a row among the families. */
#include "api/program/pandas/families.h"

#include "api/names.h"
#include "api/program/pandas/pandas.h"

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

Value refuse_pandas_member(Python *py, Owner owner, const char *name) {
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

static Value module_attribute(Python *py, Value self, const char *name) {
    Value member = pandas_member(py, OWNER_MODULE, self, name);
    return is_given(member) ? member : refuse_pandas_member(py, OWNER_MODULE, name);
}

static const Type module_type = {"module", .attribute = module_attribute};

const Value pandas_module = {&module_type};
