/* Tracing a program, and making its value the outputs of a graph. */
#include "api/names.h"
#include "api/program/host.h"
#include "api/program/numpy/ops.h"
#include "api/program/pandas/pandas.h"
#include "api/program/python/interpreter.h"

#include <stdio.h>

typedef struct NamedOutput {
    const char *name;
    TracedOutput traced;
} NamedOutput;

typedef struct Tracer {
    Scope scope;
    NamedOutput *outputs;
    size_t output_count;
    NameMap outputs_by_name;
} Tracer;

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

static bool add_output(Tracer *tracer, Value key, Value value) {
    Python *py = &tracer->scope.python;
    NamedOutput *output = &tracer->outputs[tracer->output_count++];
    if (!(output->name = output_name(py, key)))
        return false;
    Label name = text_label(text_of(output->name));
    if (name_map_find(&tracer->outputs_by_name, output->name))
        return python_fail(py, "two outputs are named \"%s\"", name.text);
    if (value.type == &dict_type || value.type == &none_type || value.type->call)
        return python_fail(
            py, "the output \"%s\" is a %s: expected an array, a table, a number, a str or a list",
            name.text, value.type->name);
    return output_of_value(py, value, &output->traced) &&
           python_spend(py, STEPS_FOR_OP * output->traced.count) &&
           name_map_add(py->task, &tracer->outputs_by_name, output->name, output);
}

static bool fail_unknown_output(Tracer *tracer, const char *name) {
    Suggestion suggestion = {.given = text_of(name)};
    Label names = {""};
    for (size_t i = 0; i < min_size(tracer->output_count, MAX_NAMES_COMPARED); i++) {
        suggestion_consider(&suggestion, tracer->outputs[i].name);
        label_append(&names, "%s\"%s\"", i ? ", " : "",
                     text_label(text_of(tracer->outputs[i].name)).text);
    }
    return task_fail(tracer->scope.python.task, ERROR_BAD_GRAPH, NULL,
                     "the program has no output \"%s\".%s It gives %s",
                     text_label(suggestion.given).text, suggestion_label(&suggestion).text,
                     *names.text ? names.text : "none");
}

/* An output or, as "OUTPUT.COLUMN", one column of a table. */
static bool find_output(Tracer *tracer, const char *name, NamedOutput *found) {
    const NamedOutput *whole = name_map_find(&tracer->outputs_by_name, name);
    if (whole) {
        *found = *whole;
        return true;
    }
    Python *py = &tracer->scope.python;
    for (whole = tracer->outputs; whole < tracer->outputs + tracer->output_count; whole++) {
        const char *column = whole->traced.is_table ? wanted_column(name, whole->name) : NULL;
        if (!python_spend(py, 1 + (column ? whole->traced.count : 0)))
            return false;
        for (size_t i = 0; column && i < whole->traced.count; i++) {
            *found = (NamedOutput){name, {false, &whole->traced.columns[i], 1}};
            if (strcmp(column, whole->traced.columns[i].name) == 0)
                return true;
        }
    }
    return fail_unknown_output(tracer, name);
}

static bool index_outputs(Tracer *tracer) {
    Task *task = tracer->scope.python.task;
    tracer->outputs_by_name = (NameMap){0};
    for (size_t i = 0; i < tracer->output_count && !task->failed; i++)
        name_map_add(task, &tracer->outputs_by_name, tracer->outputs[i].name, &tracer->outputs[i]);
    return !task->failed;
}

static bool keep_wanted(Tracer *tracer, const Wanted *wanted) {
    Python *py = &tracer->scope.python;
    if (wanted->among && !(keep_wanted(tracer, wanted->among) && index_outputs(tracer)))
        return false;
    NamedOutput *kept = task_allocate(py->task, wanted->count, sizeof *kept);
    for (size_t i = 0; kept && i < wanted->count; i++)
        if (!find_output(tracer, wanted->names[i], &kept[i]) ||
            !python_spend(py, STEPS_FOR_OP * kept[i].traced.count))
            return false;
    tracer->outputs = kept;
    tracer->output_count = wanted->count;
    return kept != NULL;
}

static bool writes_anything(const Program *program) {
    bool writes = false;
    for (size_t i = 0; i < program->variable_count; i++)
        writes |= program->variables[i].is_written;
    return writes;
}

/* Whether the last expression is itself a call of `append` or `scatter_update`. That is there for
 * its write: the result is the whole variable, which may be vast. */
static bool ends_with_partial_write(const Python *py, Value result) {
    const Step *step = is_array(result) ? ((const Array *)result.object)->traced->step : NULL;
    return step && step->op && step->op->writes == WRITES_PART && step->location == py->at;
}

/* A dict names the outputs, a tuple numbers them, and anything else is the one `result`. */
static bool collect_outputs(Tracer *tracer, Value result) {
    Task *task = tracer->scope.python.task;
    const Value *keys = &(Value){&str_type, .text = text_of("result")}, *values = &result;
    size_t count = result.type == &none_type
                       ? !writes_anything(tracer->scope.program)
                       : !ends_with_partial_write(&tracer->scope.python, result);
    if (result.type == &dict_type)
        dict_entries(result, &keys, &values, &count);
    if (result.type == &tuple_type) {
        keys = NULL;
        values = sequence_of(result)->items;
        count = sequence_of(result)->count;
    }
    tracer->outputs = task_allocate(task, count, sizeof *tracer->outputs);
    for (size_t i = 0; i < count && !task->failed; i++)
        add_output(tracer, keys ? keys[i] : int_value(i), values[i]);
    const Wanted *wanted = &tracer->scope.inputs->wanted;
    return !task->failed && (!wanted->names || keep_wanted(tracer, wanted));
}

static const char *column_fetch_name(Task *task, const char *output, const char *column) {
    size_t size = strlen(output) + strlen(column) + sizeof ".";
    char *name = task_allocate_raw(task, size);
    if (name)
        snprintf(name, size, "%s.%s", output, column);
    return name;
}

/* Fills in `copy`, and the next of the graph's tensors and names. */
static void copy_output(Task *task, const NamedOutput *output, ProgramOutput *copy,
                        const Traced **tensors, const char **names) {
    const TracedOutput *traced = &output->traced;
    *copy = (ProgramOutput){task_duplicate(task, output->name),
                            traced->is_table,
                            {task_allocate(task, traced->count, sizeof(Column)), traced->count}};
    for (size_t i = 0; i < traced->count && !task->failed; i++) {
        const TracedColumn *column = &traced->columns[i];
        copy->columns.items[i] =
            (Column){traced->is_table ? task_duplicate(task, column->name) : copy->name,
                     task_duplicate(task, column->timezone)};
        tensors[i] = column->traced;
        names[i] =
            traced->is_table ? column_fetch_name(task, output->name, column->name) : copy->name;
    }
}

static bool make_graph(Tracer *tracer, TracedProgram *result) {
    Task *task = tracer->scope.python.task;
    size_t count = 0;
    for (size_t i = 0; i < tracer->output_count; i++)
        count += tracer->outputs[i].traced.count;
    const Traced **tensors = task_allocate(task, count, sizeof(Traced *));
    const char **names = task_allocate(task, count, sizeof(char *));
    result->outputs = task_allocate(task, tracer->output_count, sizeof *result->outputs);
    result->output_count = tracer->output_count;
    for (size_t i = 0, at = 0; i < tracer->output_count && !task->failed;
         at += tracer->outputs[i++].traced.count)
        copy_output(task, &tracer->outputs[i], &result->outputs[i], tensors + at, names + at);
    if (task->failed || !trace_finish(tracer->scope.python.trace, tensors, count, &result->traced))
        return false;
    result->traced.graph.fetches.names = names;
    return true;
}

/* All that executing takes is scratch, and only the graph is kept. */
bool program_trace(Task *task, const Program *program, const ProgramInputs *inputs,
                   TracedProgram *result) {
    Tracer tracer = {{{task}, program, inputs}};
    Arena lasting = task_swap_arena(task, (Arena){0});
    Value value = scope_execute(&tracer.scope);
    bool done = !task->failed && collect_outputs(&tracer, value);
    Arena scratch = task_swap_arena(task, lasting);
    done = done && make_graph(&tracer, result);
    if (!done)
        settle_error(task, task->error.code == ERROR_BAD_GRAPH ? inputs->wanted.location
                                                               : tracer.scope.python.at);
    arena_free(&scratch, task);
    return done;
}
