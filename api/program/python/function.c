/* Calling a library's function: its row's `parameters` say where each argument goes. */
#include "api/program/python/str.h"

#include <assert.h>

enum { STEPS_PER_CALL = 4 };

typedef struct Formal {
    Text name;
    bool is_required, is_unsupported, takes_keyword;
} Formal;

/* What `parameters` says. */
typedef struct Signature {
    Formal formals[MAX_PARAMETERS_OF_FUNCTION];
    size_t count, positional_count;
    size_t rest, keyword_rest; /* the positions of `*rest` and `**rest`, or SIZE_MAX */
} Signature;

/* The start of the next parameter, past any default. */
static const char *skip_parameter(const char *at) {
    for (int depth = 0; *at && (*at != ',' || depth > 0); at++)
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    while (*at == ',' || *at == ' ')
        at++;
    return at;
}

static void read_signature(const char *at, Signature *signature) {
    signature->count = signature->positional_count = 0;
    signature->rest = signature->keyword_rest = SIZE_MAX;
    for (bool is_positional = true; *at; at = skip_parameter(at)) {
        if (*at == '/') {
            for (size_t i = 0; i < signature->count; i++)
                signature->formals[i].takes_keyword = false;
            continue;
        }
        size_t stars = 0;
        for (; *at == '*'; at++)
            stars++;
        is_positional &= stars == 0;
        Text name = {at, strcspn(at, ",=!")};
        if (name.length == 0)
            continue;
        at += name.length;
        if (stars)
            *(stars == 1 ? &signature->rest : &signature->keyword_rest) = signature->count;
        assert(signature->count < MAX_PARAMETERS_OF_FUNCTION);
        signature->formals[signature->count++] =
            (Formal){name, !stars && *at != '=' && *at != '!', *at == '!', !stars};
        signature->positional_count += is_positional;
    }
}

static bool fail_unknown_keyword(Python *py, const Function *function, const Signature *signature,
                                 const char *keyword) {
    Label supported = {""};
    for (size_t i = 0; i < signature->count; i++) {
        const Formal *formal = &signature->formals[i];
        if (formal->takes_keyword && !formal->is_unsupported)
            label_append(&supported, "%s%.*s", supported.text[0] ? ", " : "",
                         (int)formal->name.length, formal->name.bytes);
    }
    return python_fail(py, "%s() does not support the keyword '%s'. It takes %s", function->name,
                       text_label(text_of(keyword)).text,
                       supported.text[0] ? supported.text : "no keywords");
}

static bool bind_keyword(Python *py, const Function *function, const Signature *signature,
                         const char *keyword, Value value, Value *bound) {
    Text name = text_of(keyword);
    for (size_t i = 0; i < signature->count; i++) {
        if (!signature->formals[i].takes_keyword || !text_equals(signature->formals[i].name, name))
            continue;
        if (is_given(bound[i]))
            return python_fail(py, "TypeError: %s() got multiple values for argument '%s'",
                               function->name, keyword);
        bound[i] = value;
        return true;
    }
    if (signature->keyword_rest == SIZE_MAX)
        return fail_unknown_keyword(py, function, signature, keyword);
    return dict_set(py, bound[signature->keyword_rest], text_value(name), value);
}

static bool bind_positional(Python *py, const Function *function, const Signature *signature,
                            Value self, const Arguments *arguments, Value *bound) {
    size_t first = is_given(self), count = arguments->count - arguments->keyword_count;
    if (first > signature->positional_count)
        return python_fail(py, "%s() is not supported as a method", function->name);
    size_t room = signature->positional_count - first, taken = min_size(count, room);
    bound[0] = self;
    for (size_t i = 0; i < taken; i++)
        bound[first + i] = arguments->values[i];
    if (signature->rest != SIZE_MAX) {
        bound[signature->rest] =
            tuple_new(py, count > taken ? arguments->values + taken : NULL, count - taken);
        return is_given(bound[signature->rest]);
    }
    return count == taken ||
           python_fail(py, "TypeError: %s(%s) takes at most %zu positional arguments, not %zu",
                       function->name, function->parameters, room, count);
}

static bool check_bound(Python *py, const Function *function, const Signature *signature,
                        const Value *bound) {
    for (size_t i = 0; i < signature->count; i++) {
        const Formal *formal = &signature->formals[i];
        if (formal->is_required && !is_given(bound[i]))
            return python_fail(py, "TypeError: %s() is missing its argument '%s'", function->name,
                               text_label(formal->name).text);
        if (formal->is_unsupported && is_some(bound[i]))
            return python_fail(py, "%s() does not support the argument '%s'", function->name,
                               text_label(formal->name).text);
    }
    return true;
}

/* Not inlined, so that the signature is off the stack while the body runs. */
__attribute__((noinline)) static bool bind(Python *py, const Function *function, Value self,
                                           const Arguments *arguments, Value *bound) {
    Signature signature;
    read_signature(function->parameters, &signature);
    if (!bind_positional(py, function, &signature, self, arguments, bound))
        return false;
    if (signature.keyword_rest != SIZE_MAX)
        bound[signature.keyword_rest] = dict_new(py);
    size_t first = arguments->count - arguments->keyword_count;
    for (size_t i = 0; i < arguments->keyword_count; i++)
        if (!bind_keyword(py, function, &signature, arguments->keywords[i],
                          arguments->values[first + i], bound))
            return false;
    return check_bound(py, function, &signature, bound) && !python_failed(py);
}

Value function_call(Python *py, const Function *function, Value self, const Arguments *arguments) {
    Value bound[MAX_PARAMETERS_OF_FUNCTION] = {0};
    if (!python_spend(py, STEPS_PER_CALL) || !bind(py, function, self, arguments, bound))
        return NO_VALUE;
    for (size_t i = 0; i < MAX_PARAMETERS_OF_FUNCTION; i++) {
        if (!is_given(bound[i]) || !bound[i].type->override)
            continue;
        Value result = bound[i].type->override(py, function, bound);
        if (is_given(result) || python_failed(py))
            return result;
    }
    return function->body(py, function, bound);
}

const Function *function_find(const Function *table, const char *name) {
    for (; table->name; table++)
        if (table->name[0] == name[0] && strcmp(table->name, name) == 0)
            return table;
    return NULL;
}

static Value call_function(Python *py, Value self, const Arguments *arguments) {
    return function_call(py, self.constant, NO_VALUE, arguments);
}

const Type function_type = {"builtin_function", .call = call_function, .is_builtin = true};

typedef struct Method {
    const Function *function;
    Value self;
} Method;

static Value call_method(Python *py, Value self, const Arguments *arguments) {
    const Method *method = self.object;
    return function_call(py, method->function, method->self, arguments);
}

static const Type method_type = {"method", .call = call_method, .is_builtin = true};

Value method_new(Python *py, const Function *function, Value self) {
    return is_given(self) ? object_new(py, &method_type, &(Method){function, self}, sizeof(Method))
                          : NO_VALUE;
}
