/* The module's names: an index of every family's rows, and the constants. */
#include "api/program/numpy/numpy.h"

#include "api/names.h"
#include "api/program/numpy/bracketed.h"
#include "api/program/numpy/complexes.h"
#include "api/program/numpy/dtypes.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>

/* A function, the start of other functions' dotted names, or both. */
typedef struct Member {
    Function offered; /* first: the row as programs get it, whose body is call_member */
    Text name;
    const Function *function;
    bool has_members;
} Member;

enum { SLOT_COUNT = 2048 };

#define FAMILY_TABLE(name) name##_functions,
static const Function *const families[] = {EACH_NUMPY_FAMILY(FAMILY_TABLE)};

static Member slots[SLOT_COUNT];
static pthread_once_t indexed = PTHREAD_ONCE_INIT;

/* The member of that name, or else the empty slot where it belongs. */
static Member *slot_of(Text name) {
    uint32_t hash = 0;
    for (size_t i = 0; i < name.length; i++)
        hash = hash * 31 + (uint8_t)name.bytes[i];
    while (slots[hash % SLOT_COUNT].name.bytes && !text_equals(slots[hash % SLOT_COUNT].name, name))
        hash++;
    return &slots[hash % SLOT_COUNT];
}

static Member *add_member(Text name) {
    Member *member = slot_of(name);
    member->name = name;
    return member;
}

static Value call_member(Python *py, const Function *offered, const Value *arguments) {
    return call_through_gate(py, ((const Member *)offered)->function, arguments);
}

static void index_families(void) {
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        for (const Function *row = families[i]; row->name; row++) {
            Member *member = add_member(text_of(row->name));
            count++;
            assert(!member->function && count < SLOT_COUNT / 2);
            member->function = row;
            member->offered = *row;
            member->offered.body = call_member;
            for (const char *dot = row->name; (dot = strchr(dot, '.')); dot++)
                add_member((Text){row->name, (size_t)(dot - row->name)})->has_members = true;
        }
    }
    (void)count;
}

/* `owner` is empty for the module itself. NULL if there is no such member. */
static const Member *find_member(Text owner, const char *name) {
    pthread_once(&indexed, index_families);
    Label dotted;
    if (owner.length > 0) {
        snprintf(dotted.text, sizeof dotted.text, "%.*s.%s", (int)owner.length, owner.bytes, name);
        name = dotted.text;
    }
    const Member *member = slot_of(text_of(name));
    return member->name.bytes ? member : NULL;
}

bool is_numpy_function(const Function *function) {
    const Member *member = find_member((Text){0}, function->name);
    return member && &member->offered == function;
}

/* The position of `*rest` among the parameters, or SIZE_MAX. */
static size_t position_of_rest(const char *parameters) {
    const char *star = strchr(parameters, '*');
    if (!star || star[1] == ',')
        return SIZE_MAX;
    size_t position = 0;
    for (const char *at = parameters; at < star; at++)
        position += *at == ',' && at[-1] != '/';
    return position;
}

Value numpy_call(Python *py, const char *name, const Value *arguments, size_t count) {
    if (py->task->failed)
        return NO_VALUE;
    const Member *member = find_member((Text){0}, name);
    if (!member || !member->function)
        return refuse(py, "this needs np.%s, which is not supported", name);
    const Function *function = member->function;
    size_t rest = position_of_rest(function->parameters), named = min_size(count, rest);
    assert(named <= MAX_PARAMETERS_OF_FUNCTION);
    Value bound[MAX_PARAMETERS_OF_FUNCTION] = {0};
    memcpy(bound, arguments, named * sizeof *bound);
    if (rest != SIZE_MAX &&
        !is_given(bound[rest] = tuple_new(py, arguments + named, count - named)))
        return NO_VALUE;
    return call_through_gate(py, function, bound);
}

static void consider_members(Suggestion *suggestion, Text owner, bool with_methods) {
    size_t skip = owner.length + (owner.length > 0);
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        for (const Function *row = families[i]; row->name; row++) {
            if (skip == 0 || (strncmp(row->name, owner.bytes, owner.length) == 0 &&
                              row->name[owner.length] == '.'))
                suggestion_consider(suggestion, row->name + skip);
            else if (with_methods && row->is_method)
                suggestion_consider(suggestion, row->name);
        }
    }
}

/* What users of xarray and pandas look for in an array. */
static const char *const labelled_attributes[] = {
    "attrs", "coords",   "dims",    "dt",  "groupby", "iloc",     "isel",
    "loc",   "resample", "rolling", "sel", "values",  "weighted", NULL};

Value numpy_method(Python *py, Value array, const char *name) {
    Text owner = text_of("ndarray");
    const Member *own = find_member(owner, name), *shared = find_member((Text){0}, name);
    const Function *function = shared ? shared->function : NULL;
    if (own || (function && function->is_method))
        return method_new(py, &(own ? own : shared)->offered, array);
    if (function)
        return refuse(py, "an array has no method \"%s\": call np.%s", name, name);
    if (name_position(text_of(name), labelled_attributes) >= 0)
        return refuse(py,
                      "an array has no attribute \"%s\": it is NumPy's, and has no labels. Pick by "
                      "position or by a mask, as in x[:, lat > 0], or make a pd.Series of it",
                      name);
    Suggestion suggestion = {text_of(name)};
    consider_members(&suggestion, owner, true);
    return refuse(py, "an array has no attribute \"%s\" that is supported.%s",
                  text_label(text_of(name)).text, suggestion_label(&suggestion).text);
}

static const struct {
    const char *name;
    Value value;
} constants[] = {
    {"pi", {&float_type, .real = M_PI}},
    {"e", {&float_type, .real = M_E}},
    {"euler_gamma", {&float_type, .real = 0.5772156649015329}},
    {"inf", {&float_type, .real = INFINITY}},
    {"nan", {&float_type, .real = NAN}},
    {"newaxis", {&none_type}},
    {"r_", {&joiner_type}},
    {"c_", {&joiner_type, .integer = true}},
    {"s_", {&index_maker_type}},
};

static Value constant_named(Python *py, const char *name) {
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (strcmp(name, constants[i].name) == 0)
            return constants[i].value;
    bool is_true = strcmp(name, "True_") == 0;
    return is_true || strcmp(name, "False_") == 0 ? array_cast(py, bool_value(is_true), DTYPE_BOOL)
                                                  : scalar_type_named(name);
}

/* For a name that people often write, a spelling that works. NULL for any other. */
static const char *substitute_for(const char *name) {
    static const struct {
        const char *names[5], *advice;
    } substitutes[] = {
        {{"random"},
         "Feed the numbers, or draw others with td.random_uniform([3, 2], seed=1) or "
         "td.random_normal([3, 2], seed=1)"},
        {{"load", "loadtxt", "genfromtxt", "fromfile"},
         "A program reads no files: feed the array, or store it as a variable"},
        {{"vectorize", "frompyfunc"},
         "Choose by element with np.where, or write np.array([f(item) for item in a])"},
        {{"apply_along_axis"}, "Give a reduction axis=, or write np.array([f(row) for row in a])"},
        {{"mgrid", "ogrid", "indices", "fromfunction"},
         "Use np.meshgrid(np.arange(m), np.arange(n), indexing='ij')"},
        {{"piecewise"}, "Use np.select(conditions, choices)"},
        {{"putmask", "place"}, "Write a[mask] = value"},
        {{"block"}, "Use np.vstack([np.hstack(row) for row in blocks])"},
        {{"int", "float"}, "Use np.int64 or np.float64"},
    };
    for (size_t i = 0; i < COUNT_OF(substitutes); i++)
        if (name_position(text_of(name), substitutes[i].names) >= 0)
            return substitutes[i].advice;
    return NULL;
}

static Value refuse_member(Python *py, Text owner, const char *name) {
    const char *substitute = owner.length == 0 ? substitute_for(name) : NULL;
    if (substitute)
        return refuse(py, "np.%s is not supported. %s", name, substitute);
    Suggestion suggestion = {text_of(name)};
    consider_members(&suggestion, owner, false);
    for (size_t i = 0; owner.length == 0 && i < COUNT_OF(constants); i++)
        suggestion_consider(&suggestion, constants[i].name);
    for (DType dtype = DTYPE_BOOL; owner.length == 0 && dtype < DTYPE_COUNT; dtype++)
        if (is_given(scalar_type_named(dtype_name(dtype))))
            suggestion_consider(&suggestion, dtype_name(dtype));
    return refuse(py, "np.%.*s%s%s is not supported.%s", (int)owner.length, owner.bytes,
                  owner.length > 0 ? "." : "", text_label(text_of(name)).text,
                  suggestion_label(&suggestion).text);
}

static const Type module_type, ufunc_type;

static Value member_attribute(Python *py, Value self, const char *name) {
    Text owner = ((const Member *)self.constant)->name;
    const Member *member = find_member(owner, name);
    if (member && !member->has_members)
        return function_value(&member->offered);
    if (member)
        return (Value){member->function ? &ufunc_type : &module_type, .constant = member};
    Value constant = owner.length == 0 ? constant_named(py, name) : NO_VALUE;
    return is_given(constant) ? constant : refuse_member(py, owner, name);
}

static Value call_ufunc(Python *py, Value self, const Arguments *arguments) {
    return python_call(py, function_value(&((const Member *)self.constant)->offered), arguments);
}

/* np.ndarray is the owner of the methods' rows. */
static Value is_ndarray(Python *py, Value value, Value class) {
    (void)py;
    if (class.type != &module_type || !text_is(((const Member *)class.constant)->name, "ndarray"))
        return NO_VALUE;
    return bool_value(is_array(value) && !array_is_scalar(value));
}

static const Type module_type = {"module", .attribute = member_attribute,
                                 .is_instance = is_ndarray};
static const Type ufunc_type = {"numpy.ufunc", .attribute = member_attribute, .call = call_ufunc};

static const Member root = {.name = {"", 0}, .has_members = true};
const Value numpy_module = {&module_type, .constant = &root};
