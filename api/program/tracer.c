/* Executing a program for one set of inputs: what its free names mean, and what its value gives. */
#include "api/names.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/views.h"
#include "api/program/pandas/pandas.h"
#include "api/program/program.h"
#include "api/program/python/interpreter.h"

typedef struct Tracer {
    Python python; /* first, so that a Python * is a Tracer * */
    const Program *program;
    const ProgramInputs *inputs;
    Value *variables; /* each is made when it is first read */

    const char **names; /* of the outputs */
    const Traced **outputs;
    size_t output_count;
} Tracer;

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

/* NO_VALUE without a failure if it is not fed. */
static Value feed_value(Tracer *tracer, const FeedName *feed) {
    Python *py = &tracer->python;
    size_t position = (size_t)(feed - tracer->program->feeds);
    const Tensor *tensor = &tracer->inputs->feeds[position];
    bool is_literal = tracer->inputs->is_literal[position];
    if (!tensor->dtype)
        return NO_VALUE;
    if (!feed_is_constant(tensor))
        return input_array(py,
                           trace_input(py->trace, tensor, position, is_literal, feed->location));
    return feed->scalar || tensor->dtype == DTYPE_STRING
               ? scalar_value(py, tensor)
               : input_array(py, trace_copy(py->trace, tensor, is_literal, feed->location));
}

/* NO_VALUE without a failure if it does not exist. */
static Value variable_value(Tracer *tracer, const VariableMention *mention) {
    Python *py = &tracer->python;
    size_t index = (size_t)(mention - tracer->program->variables);
    const Variable *variable = tracer->inputs->variables[index];
    Value *value = &tracer->variables[index];
    if (!is_given(*value) && mention->is_read && variable && variable->item.before.version)
        *value = input_array(py, trace_input(py->trace, &variable->head.tensor,
                                             tracer->program->feed_count + index, false, py->at));
    return *value;
}

static Value read_variable(Python *py, Value self, Value index) {
    (void)self;
    Tracer *tracer = (Tracer *)py;
    Text text;
    const char *name = python_text(py, index, "a variable's name", &text)
                           ? task_copy_string(py->task, text.bytes, text.length)
                           : NULL;
    if (!name)
        return NO_VALUE;
    const VariableMention *mention =
        is_stored_name(text) ? table_find(&tracer->program->variables_by_name, name) : NULL;
    if (is_stored_name(text) && (!mention || !mention->is_read || mention->feed))
        return refuse(
            py, "a variable's name cannot be computed: write it out, as variables[\"%s\"]", name);
    Value value = mention ? variable_value(tracer, mention) : NO_VALUE;
    return is_given(value)
               ? value
               : refuse(py, "there is no variable \"%s\". GET /variables lists them all",
                        text_label(text).text);
}

static const Type variables_type = {"variables", .item = read_variable};

/* Modules */

static Value refuse_library(Python *py, Value self, const char *name) {
    return refuse(py,
                  "%s.%s is not offered: a program may use NumPy and td. GET /functions lists what "
                  "it may call",
                  (const char *)self.constant, text_label(text_of(name)).text);
}

static const Type absent_library_type = {"module", .attribute = refuse_library};

static const Value variables_object = {&variables_type};
static const Value scipy_module = {&absent_library_type, .constant = "scipy"};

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
    Tracer *tracer = (Tracer *)py;
    const Program *program = tracer->program;
    if (is_predefined(name))
        return *find_predefined(name);
    const FeedName *feed =
        program->script->ends_with_def ? NULL : table_find(&program->feeds_by_name, name);
    const VariableMention *mention = table_find(&program->variables_by_name, name);
    Value value = feed ? feed_value(tracer, feed) : NO_VALUE;
    return is_given(value) || !mention ? value : variable_value(tracer, mention);
}

static Value find_module(Python *py, const char *dotted_name) {
    Text part = {dotted_name, strcspn(dotted_name, ".")};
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

static Value execute(Tracer *tracer) {
    static const Host host = {find_global, find_module};
    Python *py = &tracer->python;
    const Program *program = tracer->program;
    size_t parameters = program->script->ends_with_def ? program->feed_count : 0, count = 0;
    Value *values = task_allocate(py->task, parameters, sizeof *values);
    const char **keywords = task_allocate(py->task, parameters, sizeof *keywords);
    for (const FeedName *feed = program->feeds;
         feed < program->feeds + parameters && !py->task->failed; feed++) {
        py->at = feed->location;
        keywords[count] = feed->name;
        if (is_given(values[count] = feed_value(tracer, feed)))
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

/* Outputs */

static const char *output_name(Python *py, Value key) {
    Label number = {""};
    if (key.type == &int_type && key.integer == (int64_t)key.integer)
        label_append(&number, "%" PRId64, (int64_t)key.integer);
    Text text = key.type == &str_type ? key.text : text_of(number.text);
    if ((key.type == &str_type || text.length > 0) && !memchr(text.bytes, '\0', text.length))
        return task_copy_string(py->task, text.bytes, text.length);
    refuse(py, "an output's name is a %s: expected a str with no NUL, or an int", key.type->name);
    return NULL;
}

static bool add_output(Tracer *tracer, Table *by_name, Value key, Value value) {
    Python *py = &tracer->python;
    const char *name = output_name(py, key);
    if (!name)
        return false;
    if (table_find(by_name, name))
        return python_fail(py, "two outputs are named \"%s\"", text_label(text_of(name)).text);
    if (value.type == &dict_type || value.type == &none_type || value.type->call)
        return python_fail(
            py, "the output \"%s\" is a %s: expected an array, a number, a str or a list",
            text_label(text_of(name)).text, value.type->name);
    const Traced **output = &tracer->outputs[tracer->output_count];
    tracer->names[tracer->output_count++] = name;
    return (*output = array_read(py, value)) && table_add(py->task, by_name, name, output);
}

static bool fail_unknown_output(Tracer *tracer, const char *name) {
    Suggestion suggestion = {.given = text_of(name)};
    Label names = {""};
    for (size_t i = 0; i < min_size(tracer->output_count, MAX_NAMES_COMPARED); i++) {
        suggestion_consider(&suggestion, tracer->names[i]);
        label_append(&names, "%s\"%s\"", i ? ", " : "", text_label(text_of(tracer->names[i])).text);
    }
    return task_fail(tracer->python.task, ERROR_BAD_GRAPH, NULL,
                     "the program has no output \"%s\".%s It gives %s",
                     text_label(suggestion.given).text, suggestion_label(&suggestion).text,
                     *names.text ? names.text : "none");
}

static bool keep_wanted(Tracer *tracer, const Table *by_name) {
    const Wanted *wanted = &tracer->inputs->wanted;
    const Traced **outputs = task_allocate(tracer->python.task, wanted->count, sizeof(Traced *));
    for (size_t i = 0; outputs && i < wanted->count; i++) {
        const Traced **output = table_find(by_name, wanted->names[i]);
        if (!output)
            return fail_unknown_output(tracer, wanted->names[i]);
        outputs[i] = *output;
    }
    tracer->names = wanted->names;
    tracer->outputs = outputs;
    tracer->output_count = wanted->count;
    return outputs != NULL;
}

static bool writes_anything(const Program *program) {
    bool writes = false;
    for (size_t i = 0; i < program->variable_count; i++)
        writes |= program->variables[i].is_written;
    return writes;
}

/* A dict names the outputs, a tuple numbers them, and anything else is the one `result`. */
static bool collect_outputs(Tracer *tracer, Value result) {
    Task *task = tracer->python.task;
    const Value *keys = &(Value){&str_type, .text = text_of("result")}, *values = &result;
    size_t count = result.type != &none_type || !writes_anything(tracer->program);
    if (result.type == &dict_type)
        dict_entries(result, &keys, &values, &count);
    if (result.type == &tuple_type) {
        keys = NULL;
        values = sequence_of(result)->items;
        count = sequence_of(result)->count;
    }
    Table by_name = {0};
    tracer->names = task_allocate(task, count, sizeof(char *));
    tracer->outputs = task_allocate(task, count, sizeof(Traced *));
    for (size_t i = 0; i < count && !task->failed && python_spend(&tracer->python, STEPS_FOR_OP);
         i++)
        add_output(tracer, &by_name, keys ? keys[i] : int_value(i), values[i]);
    return !task->failed && (!tracer->inputs->wanted.names || keep_wanted(tracer, &by_name));
}

static bool record(Tracer *tracer) {
    Python *py = &tracer->python;
    const Program *program = tracer->program;
    if (!(py->trace = trace_start(py->task)) ||
        !(tracer->variables = task_allocate(py->task, program->variable_count, sizeof(Value))))
        return false;
    for (size_t i = 0; i < program->variable_count; i++)
        if (program->variables[i].is_written &&
            !trace_allow_write(py->trace, tracer->inputs->variables[i]))
            return false;
    Value result = execute(tracer);
    return !py->task->failed && collect_outputs(tracer, result);
}

static bool copy_names(Task *task, const Tracer *tracer, Fetches *fetches) {
    fetches->names = task_allocate(task, fetches->count, sizeof(char *));
    for (size_t i = 0; i < fetches->count && !task->failed; i++)
        fetches->names[i] = task_copy_string(task, tracer->names[i], strlen(tracer->names[i]));
    return !task->failed;
}

/* All that executing takes is scratch, and only the graph is kept. */
bool program_trace(Task *task, const Program *program, const ProgramInputs *inputs,
                   TracedGraph *traced) {
    Tracer tracer = {{task}, program, inputs};
    Arena lasting = task_swap_arena(task, (Arena){0});
    bool done = record(&tracer);
    Arena scratch = task_swap_arena(task, lasting);
    done = done && trace_finish(tracer.python.trace, tracer.outputs, tracer.output_count, traced) &&
           copy_names(task, &tracer, &traced->graph.fetches);
    if (!done)
        settle_error(task, task->error.code == ERROR_BAD_GRAPH ? inputs->wanted.location
                                                               : tracer.python.at);
    arena_free(&scratch, task);
    return done;
}
