/* Calls, and the functions that a text defines. */
#include "api/program/python/machine.h"

typedef struct Closure {
    const Syntax *function;
    Frame *frame;     /* where it was defined */
    Value defaults[]; /* for each parameter, perhaps NO_VALUE */
} Closure;

/* One call's arguments on their way into its frame. */
typedef struct Binder {
    Python *py;
    const Syntax *function;
    Value *slots;
    bool names_any; /* a keyword may name a positional-only parameter */
} Binder;

static bool fail_binding(const Binder *binder, const char *problem, const char *name) {
    return python_fail(binder->py, "TypeError: %s() %s '%s'",
                       text_label(text_of(binder->function->scope.name)).text, problem,
                       text_label(text_of(name)).text);
}

static bool bind_positional(const Binder *binder, const Value *values, size_t count) {
    const Syntax *function = binder->function;
    size_t taken = 0;
    Value *slot = binder->slots;
    for (const Syntax *node = function->first; node != function->last; node = node->next, slot++) {
        ParameterKind kind = node->parameter.kind;
        if (kind <= PARAMETER_ORDINARY && taken < count) {
            *slot = values[taken++];
        } else if (kind == PARAMETER_REST) {
            *slot = tuple_new(binder->py, taken < count ? values + taken : NULL, count - taken);
            taken = count;
        } else if (kind == PARAMETER_KEYWORD_REST) {
            *slot = dict_new(binder->py);
        }
    }
    return taken == count ||
           python_fail(binder->py, "TypeError: %s() takes %zu positional arguments, not %zu",
                       text_label(text_of(function->scope.name)).text, taken, count);
}

static bool bind_keyword(const Binder *binder, const char *keyword, Value value) {
    const Syntax *function = binder->function;
    Text name = text_of(keyword);
    Value *slot = binder->slots;
    for (const Syntax *node = function->first; node != function->last; node = node->next, slot++) {
        ParameterKind kind = node->parameter.kind;
        if (!spend_on_text(binder->py, name))
            return false;
        if (kind == PARAMETER_KEYWORD_REST)
            return dict_set(binder->py, *slot, text_value(name), value);
        if (kind == PARAMETER_REST || (kind == PARAMETER_POSITIONAL_ONLY && !binder->names_any) ||
            strcmp(node->parameter.symbol->name, keyword) != 0)
            continue;
        if (is_given(*slot))
            return fail_binding(binder, "got multiple values for argument", keyword);
        *slot = value;
        return true;
    }
    return fail_binding(binder, "got an unexpected keyword argument", keyword);
}

static bool bind(const Binder *binder, const Value *defaults, const Arguments *arguments) {
    size_t positional = arguments->count - arguments->keyword_count, i = 0;
    if (!bind_positional(binder, arguments->values, positional))
        return false;
    for (size_t k = 0; k < arguments->keyword_count; k++)
        if (!bind_keyword(binder, arguments->keywords[k], arguments->values[positional + k]))
            return false;
    for (const Syntax *node = binder->function->first; node != binder->function->last;
         node = node->next, i++)
        if (!is_given(binder->slots[i]) && !is_given(binder->slots[i] = defaults[i]))
            return fail_binding(binder, "is missing its argument", node->parameter.symbol->name);
    return python_spend(binder->py, i);
}

static Value run_closure(Binder binder, const Closure *closure, const Arguments *arguments) {
    Python *py = binder.py;
    Machine *machine = closure->frame->machine;
    const Syntax *function = binder.function = closure->function;
    if (machine->call_depth == MAX_CALL_DEPTH)
        return refuse(py, "RecursionError: calls are nested more than %d deep", MAX_CALL_DEPTH);
    Frame *frame = frame_open(closure->frame, &function->scope);
    if (!frame)
        return NO_VALUE;
    binder.slots = frame->slots;
    if (!bind(&binder, closure->defaults, arguments))
        return NO_VALUE;
    const Location *caller = py->at;
    machine->call_depth++;
    Flow flow = execute(frame, function->last);
    machine->call_depth--;
    py->at = caller;
    frame_close(frame, &function->scope);
    return flow == FLOW_RETURN ? machine->returned : flow == FLOW_NEXT ? NONE : NO_VALUE;
}

static Value call_closure(Python *py, Value self, const Arguments *arguments) {
    return run_closure((Binder){py}, self.object, arguments);
}

Value call_by_name(Python *py, Value closure, const Arguments *keywords) {
    return run_closure((Binder){py, .names_any = true}, closure.object, keywords);
}

static Value closure_attribute(Python *py, Value self, const char *name) {
    (void)py;
    const Closure *closure = self.object;
    return strcmp(name, "__name__") == 0 ? str_value(closure->function->scope.name) : NO_VALUE;
}

static const Type closure_type = {"function", .attribute = closure_attribute, .call = call_closure,
                                  .is_builtin = true};

Value evaluate_function(Frame *frame, const Syntax *function) {
    size_t count = child_count(function) - 1, i = 0;
    Closure *closure =
        python_allocate(frame->machine->py, 1, sizeof *closure + count * sizeof(Value));
    if (!closure)
        return NO_VALUE;
    *closure = (Closure){function, frame};
    frame_capture(frame);
    for (const Syntax *node = function->first; node != function->last; node = node->next)
        closure->defaults[i++] = node->first ? evaluate(frame, node->first) : NO_VALUE;
    return python_failed(frame->machine->py) ? NO_VALUE : (Value){&closure_type, .object = closure};
}

/* The arguments of a call that is being evaluated. */
typedef struct Call {
    Gathered values;
    const char **keywords, *room[6];
    size_t keyword_count, capacity;
} Call;

static bool add_keyword(Python *py, Call *call, const char *keyword, Value value) {
    for (size_t i = 0; i < call->keyword_count; i++)
        if (!spend_on_text(py, text_of(keyword)) || strcmp(call->keywords[i], keyword) == 0)
            return python_fail(py, "TypeError: the keyword argument '%s' is repeated",
                               text_label(text_of(keyword)).text);
    if (call->keyword_count == call->capacity) {
        const char **larger = python_allocate(py, call->capacity *= 2, sizeof *larger);
        if (!larger)
            return false;
        call->keywords = memcpy(larger, call->keywords, call->keyword_count * sizeof *larger);
    }
    call->keywords[call->keyword_count++] = keyword;
    return list_append(py, gathered_list(&call->values), value);
}

static bool add_keywords(Python *py, Call *call, Value dict) {
    Cursor cursor;
    if (dict.type != &dict_type || !cursor_start(py, &cursor, dict))
        return python_fail(py, "TypeError: what follows ** must be a dict");
    for (Value key; is_given(key = cursor_next(py, &cursor));) {
        if (key.type != &str_type || memchr(key.text.bytes, 0, key.text.length))
            return python_fail(py, "TypeError: keywords must be strings, with no NUL");
        Writer keyword = {py};
        write_str(&keyword, key);
        write_character(&keyword, 0);
        if (python_failed(py) || !add_keyword(py, call, keyword.bytes, dict_find(py, dict, key)))
            return false;
    }
    return !python_failed(py);
}

static bool gather_arguments(Frame *frame, const Syntax *first, Call *call) {
    call->keywords = call->room;
    call->keyword_count = 0;
    call->capacity = COUNT_OF(call->room);
    if (!gather(frame, first, &call->values))
        return false;
    for (const Syntax *node = first; node; node = node->next) {
        if (node->kind != SYNTAX_KEYWORD && node->kind != SYNTAX_DOUBLE_STARRED)
            continue;
        Value value = evaluate(frame, node->first);
        Python *py = at_node(frame, node);
        if (node->kind == SYNTAX_KEYWORD ? !add_keyword(py, call, node->word, value)
                                         : !add_keywords(py, call, value))
            return false;
    }
    return true;
}

/* A method that is called at once needs no object to bind it: then this gives its owner. */
static Value evaluate_callee(Frame *frame, const Syntax *node, const Function **method) {
    *method = NULL;
    if (node->kind != SYNTAX_ATTRIBUTE)
        return evaluate(frame, node);
    Value owner = evaluate(frame, node->first);
    if (is_given(owner) && owner.type->methods)
        *method = function_find(owner.type->methods, node->word);
    return *method ? owner : python_attribute(at_node(frame, node), owner, node->word);
}

Value evaluate_call(Frame *frame, const Syntax *node) {
    const Function *method;
    Value callee = evaluate_callee(frame, node->first, &method);
    Call call;
    if (!is_given(callee) || !gather_arguments(frame, node->first->next, &call))
        return NO_VALUE;
    Arguments arguments = {call.values.list.items, call.values.list.count, call.keywords,
                           call.keyword_count};
    Python *py = at_node(frame, node);
    return method ? function_call(py, method, callee, &arguments)
                  : python_call(py, callee, &arguments);
}
