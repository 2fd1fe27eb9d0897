/* Finding modules: `math`, those that only annotations need, and else the host's. */
#include "api/program/python/machine.h"

enum { STEPS_PER_IMPORT = 10 };

static const char *const typing_modules[] = {"__future__", "typing", "typing_extensions",
                                             "numpy.typing", "collections.abc"};

/* Whatever comes from those modules is a hint. It can be named and subscripted, as a type alias
 * does, and no more. */
static Value hint_attribute(Python *py, Value self, const char *name) {
    (void)py;
    return strcmp(name, "TYPE_CHECKING") == 0 ? bool_value(false) : self;
}

static Value hint_item(Python *py, Value self, Value index) {
    (void)py, (void)index;
    return self;
}

static Value hint_condition(Python *py, Value self) {
    (void)self;
    return refuse(py, "a type hint is supported only in annotations");
}

static const Type hint_type = {"type hint", .attribute = hint_attribute, .item = hint_item,
                               .condition = hint_condition};

static Value find_module(const Machine *machine, const char *name) {
    if (strcmp(name, "math") == 0)
        return math_module;
    for (size_t i = 0; i < COUNT_OF(typing_modules); i++)
        if (strcmp(name, typing_modules[i]) == 0)
            return (Value){&hint_type};
    return machine->host->module(machine->py, name);
}

Value evaluate_module(Frame *frame, const Syntax *module) {
    Python *py = frame->machine->py;
    Value found =
        python_spend(py, STEPS_PER_IMPORT) ? find_module(frame->machine, module->word) : NO_VALUE;
    if (is_given(found))
        return found;
    return refuse(py,
                  "the module '%s' is not supported: GET /functions lists what a program may call",
                  text_label(text_of(module->word)).text);
}
