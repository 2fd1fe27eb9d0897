#include "api/program/host.h"

#include "api/names.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/views.h"
#include "api/program/pandas/pandas.h"
#include "api/program/python/interpreter.h"
#include "api/program/python/limits.h"
#include "api/program/scipy/scipy.h"

/* Inputs */

static Value scalar_value(Python *py, const Tensor *tensor) {
    if (tensor->dtype == DTYPE_BOOL)
        return bool_value(*(const uint8_t *)tensor->data);
    if (tensor->dtype == DTYPE_INT64)
        return int_value(*(const int64_t *)tensor->data);
    if (tensor->dtype == DTYPE_FLOAT64)
        return float_value(*(const double *)tensor->data);
    Text text = *(const Text *)tensor->data;
    text.bytes = task_copy_string(py->task, text.bytes, text.length);
    return text.bytes ? (Value){&str_type, .text = text} : NO_VALUE;
}

static Value input_array(Python *py, const Traced *traced) {
    return with_order(array_new(py, traced), true);
}

static Value table_value(Python *py, const Columns *table, size_t position,
                         const Location *location) {
    TracedColumn *columns = task_allocate(py->task, table->count, sizeof *columns);
    for (size_t i = 0; i < table->count && !py->task->failed; i++) {
        const Column *column = &table->items[i];
        columns[i] = (TracedColumn){
            column->name, column->timezone,
            trace_input(py->trace, &column->tensor, (InputId){position, i}, false, location)};
    }
    return py->task->failed ? NO_VALUE : frame_of_columns(py, columns, table->count);
}

/* NO_VALUE without a failure if it is not fed. */
static Value feed_value(Scope *scope, const FeedName *feed) {
    Python *py = &scope->python;
    size_t position = (size_t)(feed - scope->program->feeds);
    const Fed *fed = &scope->inputs->feeds[position];
    const Tensor *tensor = &fed->tensor;
    if (fed->table.count > 0)
        return table_value(py, &fed->table, position, feed->location);
    if (!tensor->dtype)
        return NO_VALUE;
    if (!feed_is_constant(tensor))
        return input_array(py, trace_input(py->trace, tensor, (InputId){position}, fed->is_literal,
                                           feed->location));
    return feed->scalar || tensor->dtype == DTYPE_STRING
               ? scalar_value(py, tensor)
               : input_array(py, trace_copy(py->trace, tensor, fed->is_literal, feed->location));
}

static Value group_attribute(Python *py, Value self, const char *name);
static Value group_item(Python *py, Value self, Value index);

/* A source, or a group of arrays in one. Its constant is its VariableMention. */
static const Type group_type = {"source", group_attribute, .item = group_item};

/* NO_VALUE without a failure if it does not exist. */
static Value variable_value(Scope *scope, const VariableMention *mention) {
    Python *py = &scope->python;
    size_t index = (size_t)(mention - scope->program->variables);
    const Variable *variable = scope->inputs->variables[index];
    Value *value = &scope->variables[index];
    if (variable && variable->mounted && !variable->item.before.version)
        return variable->mounted->is_group ? (Value){&group_type, .constant = mention}
                                           : refuse(py, "%s", variable->mounted->absence);
    if (is_given(*value) || !mention->is_read || !variable || !variable->item.before.version)
        return *value;
    const Head *head = &variable->head;
    InputId id = {scope->program->feed_count + index};
    return *value = head_is_table(head)
                        ? table_value(py, &head->columns, id.position, py->at)
                        : input_array(py, trace_input(py->trace, &head->tensor, id, false, py->at));
}

static Value group_member(Python *py, Value group, Text member) {
    Scope *scope = (Scope *)py;
    const char *owner = ((const VariableMention *)group.constant)->name;
    const char *name = dotted_name(py->task, owner, member);
    const VariableMention *mention =
        name ? name_map_find(&scope->program->variables_by_name, name) : NULL;
    Value value = mention ? variable_value(scope, mention) : NO_VALUE;
    return is_given(value) ? value
                           : refuse(py,
                                    "%s is a group of a source's arrays, and has no \"%s\" that is "
                                    "written out: name an array in full, as %s.NAME",
                                    owner, text_label(member).text, owner);
}

static Value group_attribute(Python *py, Value self, const char *name) {
    return group_member(py, self, text_of(name));
}

static Value group_item(Python *py, Value self, Value index) {
    Text name;
    return python_text(py, index, "an array's name", &name) ? group_member(py, self, name)
                                                            : NO_VALUE;
}

static Value read_variable(Python *py, Value self, Value index) {
    (void)self;
    Scope *scope = (Scope *)py;
    Text text;
    const char *name = python_text(py, index, "a variable's name", &text)
                           ? task_copy_string(py->task, text.bytes, text.length)
                           : NULL;
    if (!name)
        return NO_VALUE;
    const VariableMention *mention =
        is_stored_name(text) ? name_map_find(&scope->program->variables_by_name, name) : NULL;
    if (is_stored_name(text) && (!mention || mention->literal != text.bytes))
        return refuse(
            py, "a variable's name cannot be computed: write it out, as variables[\"%s\"]", name);
    Value value = mention ? variable_value(scope, mention) : NO_VALUE;
    return is_given(value)
               ? value
               : refuse(py, "there is no variable \"%s\". GET /variables lists them all",
                        text_label(text).text);
}

static const Type variables_type = {"variables", .item = read_variable};

/* Modules */

static const Value variables_object = {&variables_type};

static const struct {
    const char *global, *module;
    const Value *value;
} predefined[] = {
    {"np", "numpy", &numpy_module},       {"td", "td", &td_module},
    {"pd", "pandas", &pandas_module},     {"scipy", "scipy", &scipy_module},
    {"variables", "", &variables_object},
};

static const Value *find_predefined(const char *name) {
    for (size_t i = 0; i < COUNT_OF(predefined); i++)
        if (strcmp(name, predefined[i].global) == 0)
            return predefined[i].value;
    return NULL;
}

bool is_predefined(const char *name) {
    return find_predefined(name) != NULL;
}

static Value find_global(Python *py, const char *name) {
    Scope *scope = (Scope *)py;
    const Program *program = scope->program;
    if (is_predefined(name))
        return *find_predefined(name);
    const FeedName *feed =
        program->script->ends_with_def ? NULL : name_map_find(&program->feeds_by_name, name);
    const VariableMention *mention = name_map_find(&program->variables_by_name, name);
    Value value = feed ? feed_value(scope, feed) : NO_VALUE;
    return is_given(value) || !mention ? value : variable_value(scope, mention);
}

static Value find_module(Python *py, const char *path) {
    Text part = {path, strcspn(path, ".")};
    Value module = NO_VALUE;
    for (size_t i = 0; i < COUNT_OF(predefined); i++)
        if (text_is(part, predefined[i].module))
            module = *predefined[i].value;
    while (is_given(module) && part.bytes[part.length] == '.') {
        part.bytes += part.length + 1;
        part.length = strcspn(part.bytes, ".");
        const char *name = task_copy_string(py->task, part.bytes, part.length);
        module = name ? python_attribute(py, module, name) : NO_VALUE;
    }
    return module;
}

static Value execute(Scope *scope) {
    static const Host host = {find_global, find_module};
    Python *py = &scope->python;
    const Program *program = scope->program;
    size_t parameters = program->script->ends_with_def ? program->feed_count : 0, count = 0;
    Value *values = task_allocate(py->task, parameters, sizeof *values);
    const char **keywords = task_allocate(py->task, parameters, sizeof *keywords);
    for (const FeedName *feed = program->feeds;
         feed < program->feeds + parameters && !py->task->failed; feed++) {
        py->at = feed->location;
        keywords[count] = feed->name;
        if (is_given(values[count] = feed_value(scope, feed)))
            count++;
        else if (!feed->has_default)
            task_record_error(py->task, ERROR_MISSING_ARGUMENT, feed->location,
                              "%s is not fed, and has no default: give it a value in \"feed\"",
                              text_label(text_of(feed->name)).text);
    }
    return py->task->failed ? NO_VALUE
                            : script_execute(py, program->script, &host,
                                             &(Arguments){values, count, keywords, count});
}

Value scope_execute(Scope *scope) {
    Python *py = &scope->python;
    const Program *program = scope->program;
    py->steps_left = MAX_PROGRAM_STEPS; /* for the parameters; the text then gets its own */
    if (!(py->trace = trace_start(py->task, scope->inputs->supply, scope->inputs->streams)) ||
        !(scope->variables = task_allocate(py->task, program->variable_count, sizeof(Value))))
        return NO_VALUE;
    for (size_t i = 0; i < program->variable_count; i++)
        if (program->variables[i].is_written &&
            !trace_allow_write(py->trace, scope->inputs->variables[i]))
            return NO_VALUE;
    return execute(scope);
}
