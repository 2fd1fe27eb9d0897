/* An object's form is told by one key. The rest must belong to that form. */
#include "api/bind/binder.h"
#include "api/bind/scoped.h"
#include "api/bind/values.h"
#include "api/codec/json/document.h"
#include "api/names.h"

enum { MAX_FORM_KEYS = 4 };

typedef struct Form {
    const char *title;
    const char *keys[MAX_FORM_KEYS + 1]; /* the telling one first */
    bool (*bind)(Binder *binder, const JsonValue *values, Edge *edge);
    bool is_plain; /* it holds its own elements */
} Form;

static bool bind_typed_form(Binder *binder, const JsonValue *values, Edge *edge) {
    return bind_literal(binder, values[0], values[1], values[2], edge);
}

static bool bind_bytes_form(Binder *binder, const JsonValue *values, Edge *edge) {
    return bind_bytes(binder, values[0], values[1], values[2], edge);
}

static bool bind_sparse_form(Binder *binder, const JsonValue *values, Edge *edge) {
    return bind_sparse(binder, values[0], values[1], values[2], values[3], edge);
}

static bool bind_variable_form(Binder *binder, const JsonValue *values, Edge *edge) {
    return bind_variable(binder, values[0], values[2], values[1], edge);
}

static bool bind_reference_form(Binder *binder, const JsonValue *values, Edge *edge) {
    return bind_reference(binder, values[0], values[1], edge);
}

static const Form forms[] = {
    {"a reference", {"ref", "output"}, bind_reference_form},
    {"a variable", {"variable", "slice", "column"}, bind_variable_form},
    {"a typed tensor", {"data", "dtype", "shape"}, bind_typed_form, .is_plain = true},
    {"a b64 tensor", {"b64", "dtype", "shape"}, bind_bytes_form, .is_plain = true},
    {"a sparse tensor",
     {"dense_shape", "indices", "values", "dtype"},
     bind_sparse_form,
     .is_plain = true},
};

static Member *find_member(Member *members, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (name_is(text_of(members[i].key), name))
            return &members[i];
    return NULL;
}

static bool bind_operation(Binder *binder, Member *name, JsonArguments *arguments, Edge *edge) {
    Text given;
    const Op *op;
    if (!check_scoped_form(binder, "an op", arguments->location) ||
        !value_string(name->value, "op", &given) ||
        !find_op(binder->task, given, name->value.location, &op))
        return false;
    size_t after = (size_t)(arguments->members + --arguments->member_count - name);
    memmove(name, name + 1, after * sizeof *name);
    return bind_call(binder, op, arguments, edge);
}

/* No key tells the form. But with nonfinite=null a scalar NaN is answered as {"dtype": ...,
 * "shape": [], "data": null}, and every answer is a valid input. */
static bool bind_formless(Binder *binder, JsonValue object, const Member *members, size_t count,
                          Edge *edge) {
    enum { DTYPE, SHAPE };
    static const char *const keys[] = {"dtype",    "shape",  "data",   "b64",    "op",
                                       "variable", "slice",  "ref",    "output", "dense_shape",
                                       "indices",  "values", "column", NULL};
    Task *task = binder->task;
    JsonValue values[COUNT_OF(keys)] = {0}, nan;
    if (!match_members(task, members, count, "an object without \"op\"", keys, values))
        return false;
    if (count == 2 && value_is_present(values[DTYPE]) && value_is_present(values[SHAPE]) &&
        value_has_key(object, "data"))
        return document_parse(task, text_of("null"), "data",
                              location_key(task, object.location, "data"), &nan) &&
               bind_literal(binder, nan, values[DTYPE], values[SHAPE], edge);
    return task_fail(task, ERROR_MISSING_ARGUMENT, object.location,
                     "an object that stands for a tensor needs \"data\", \"b64\", \"dense_shape\", "
                     "\"op\", \"variable\" or \"ref\"");
}

bool binder_start(Binder *binder, Task *task, Graph *graph, const Definition *base) {
    *binder = (Binder){task, .graph = graph};
    bool is_started = builder_start(&binder->builder, task, base);
    *graph = (Graph){binder->builder.definition};
    return is_started;
}

bool bind_only_fetch(Binder *binder, Edge edge) {
    Graph *graph = binder->graph;
    Edge *fetch = task_allocate_raw(binder->task, sizeof *fetch);
    if (!fetch)
        return false;
    *fetch = edge;
    graph->fetches = (Fetches){fetch, .count = 1};
    graph->purpose = node_writes(edge.node) ? PURPOSE_WRITE : PURPOSE_RUN;
    return builder_finish(&binder->builder) != NULL;
}

/* It recurses through bind_call, no deeper than MAX_NESTING. */
bool bind_tensor(Binder *binder, JsonValue json, Edge *edge) {
    *edge = (Edge){.location = json.location};
    if (!value_is_object(json))
        return bind_literal(binder, json, (JsonValue){0}, (JsonValue){0}, edge);
    Member *members, *name;
    size_t count;
    if (!value_members(json, &members, &count))
        return false;
    if ((name = find_member(members, count, "op")))
        return bind_operation(
            binder, name, &(JsonArguments){json.location, members, .member_count = count}, edge);
    for (const Form *form = forms; form < forms + COUNT_OF(forms); form++) {
        JsonValue values[MAX_FORM_KEYS] = {0};
        if (find_member(members, count, form->keys[0]))
            return (form->is_plain || check_scoped_form(binder, form->title, json.location)) &&
                   match_members(binder->task, members, count, form->title, form->keys, values) &&
                   form->bind(binder, values, edge);
    }
    return bind_formless(binder, json, members, count, edge);
}
