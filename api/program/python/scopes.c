/* Python's scoping, settled before anything runs. A name that a function assigns anywhere is local
 * to all of it. Any other belongs to the nearest function around it that does, or else is global.
 */
#include "api/program/python/objects.h"
#include "api/program/python/syntax.h"

#include <assert.h>

/* A scope whose names are being resolved. */
typedef struct OpenScope {
    Scope *scope;
    size_t depth; /* 0 for the top level */
    bool is_comprehension;
    struct Binding *bindings;
} OpenScope;

typedef struct Binding {
    Symbol *symbol;
    const OpenScope *owner;
    size_t slot;
    struct Binding *shadowed, *next;
} Binding;

typedef struct Resolver {
    Task *task;
    Script *script;
} Resolver;

static bool is_declared(const OpenScope *open, const Symbol *symbol) {
    return symbol->binding && symbol->binding->owner == open;
}

static void declare(Resolver *resolver, OpenScope *open, Symbol *symbol) {
    Binding *binding =
        is_declared(open, symbol) ? NULL : task_allocate_raw(resolver->task, sizeof *binding);
    if (!binding)
        return;
    *binding = (Binding){symbol, open, open->scope->slot_count++, symbol->binding, open->bindings};
    symbol->binding = open->bindings = binding;
}

/* Declares what a node assigns in the scope where it stands. That includes the defaults of its
 * functions and any `:=` in its comprehensions. */
static void declare_assigned(Resolver *resolver, OpenScope *open, const Syntax *node) {
    assert(node);
    if (node->is_target)
        declare(resolver, open, node->name.symbol);
    for (const Syntax *child = node->first; child; child = child->next) {
        bool is_body = node->kind == SYNTAX_FUNCTION && child == node->last;
        bool is_loop_target = node->kind == SYNTAX_FOR_CLAUSE && child == node->first->next;
        if (!is_body && !is_loop_target)
            declare_assigned(resolver, open, child);
    }
}

static OpenScope open_scope(Resolver *resolver, Syntax *node, const OpenScope *outer) {
    node->scope.number = resolver->script->scope_count++;
    return (OpenScope){&node->scope, outer->depth + 1, is_comprehension(node)};
}

static void close_scope(const OpenScope *open) {
    for (const Binding *binding = open->bindings; binding; binding = binding->next)
        binding->symbol->binding = binding->shadowed;
}

static void resolve_name(Resolver *resolver, const OpenScope *open, Syntax *node) {
    Symbol *symbol = node->name.symbol;
    if (symbol->binding) {
        node->name.hops = open->depth - symbol->binding->owner->depth;
        node->name.slot = symbol->binding->slot;
        return;
    }
    if (!symbol->is_global) {
        symbol->is_global = true;
        symbol->slot = resolver->script->global_count++;
        symbol->builtin = builtin_find(symbol->name);
        symbol->next_global = resolver->script->globals;
        resolver->script->globals = symbol;
    }
    symbol->is_rebound |= node->is_target;
    node->name.is_global = true;
    node->name.slot = symbol->slot;
}

static void resolve(Resolver *resolver, const OpenScope *open, Syntax *node);

static void resolve_function(Resolver *resolver, const OpenScope *outer, Syntax *function) {
    for (Syntax *parameter = function->first; parameter != function->last;
         parameter = parameter->next)
        resolve(resolver, outer, parameter);
    OpenScope open = open_scope(resolver, function, outer);
    for (const Syntax *parameter = function->first; parameter != function->last;
         parameter = parameter->next) {
        Symbol *symbol = parameter->parameter.symbol;
        if (is_declared(&open, symbol))
            task_fail(resolver->task, ERROR_BAD_PROGRAM, &parameter->location,
                      "SyntaxError: duplicate parameter '%s'",
                      text_label(text_of(symbol->name)).text);
        declare(resolver, &open, symbol);
    }
    declare_assigned(resolver, &open, function->last);
    resolve(resolver, &open, function->last);
    close_scope(&open);
}

/* Only its first iterable is evaluated outside it. */
static void resolve_comprehension(Resolver *resolver, const OpenScope *outer, Syntax *node) {
    Syntax *first_iterable = node->first->first;
    resolve(resolver, outer, first_iterable);
    OpenScope open = open_scope(resolver, node, outer);
    for (const Syntax *clause = node->first; clause != node->last; clause = clause->next)
        declare_assigned(resolver, &open, clause->first->next);
    for (Syntax *part = first_iterable->next; part; part = part->next)
        resolve(resolver, &open, part);
    for (Syntax *child = node->first->next; child; child = child->next)
        resolve(resolver, &open, child);
    close_scope(&open);
}

static void resolve(Resolver *resolver, const OpenScope *open, Syntax *node) {
    if (node->kind == SYNTAX_WALRUS) {
        const Binding *binding = node->last->name.symbol->binding;
        if (binding && binding->owner->is_comprehension)
            task_fail(resolver->task, ERROR_BAD_PROGRAM, &node->location,
                      "SyntaxError: `:=` cannot rebind a comprehension's variable");
    }
    if (node->kind == SYNTAX_NAME)
        resolve_name(resolver, open, node);
    else if (node->kind == SYNTAX_FUNCTION)
        resolve_function(resolver, open, node);
    else if (is_comprehension(node))
        resolve_comprehension(resolver, open, node);
    else
        for (Syntax *child = node->first; child; child = child->next)
            resolve(resolver, open, child);
}

bool resolve_names(Task *task, Script *script, Syntax *block) {
    resolve(&(Resolver){task, script}, &(OpenScope){0}, block);
    return task_continues(task);
}
