/* A program's syntax tree. Every node has the same form, and its children stand in the order in
 * which they are evaluated, so a pass names only the kinds that are special to it. */
#pragma once

#include "api/program/python/function.h"
#include "api/program/python/interpreter.h"

/* The comments list the children. */
typedef enum SyntaxKind {
    SYNTAX_CONSTANT,
    SYNTAX_NAME,
    SYNTAX_TUPLE,       /* items, which may be starred */
    SYNTAX_LIST,        /* as a tuple's */
    SYNTAX_DICT,        /* pairs, or double-starred dicts */
    SYNTAX_FSTRING,     /* constants and fields */
    SYNTAX_FIELD,       /* value, and perhaps an f-string for its format */
    SYNTAX_UNARY,       /* operand */
    SYNTAX_NOT,         /* operand */
    SYNTAX_BINARY,      /* left, right */
    SYNTAX_AND,         /* left, right */
    SYNTAX_OR,          /* left, right */
    SYNTAX_COMPARISON,  /* the first operand, and a relation for each of the others */
    SYNTAX_CONDITIONAL, /* test, value if true, value if false */
    SYNTAX_WALRUS,      /* value, name */
    SYNTAX_ATTRIBUTE,   /* value */
    SYNTAX_SUBSCRIPT,   /* value, index */
    SYNTAX_SLICE,       /* start, stop, step */
    SYNTAX_CALL,        /* callable, positional arguments, keywords */
    SYNTAX_FUNCTION,    /* parameters, body; a lambda's body is a return */
    SYNTAX_MODULE,      /* what `import` gives */

    /* These have clauses, and then an element or a pair. */
    SYNTAX_GENERATOR,
    SYNTAX_LIST_COMPREHENSION,
    SYNTAX_DICT_COMPREHENSION,

    /* Parts of expressions. */
    SYNTAX_STARRED,        /* iterable */
    SYNTAX_DOUBLE_STARRED, /* dict */
    SYNTAX_KEYWORD,        /* value */
    SYNTAX_PAIR,           /* key, value */
    SYNTAX_RELATION,       /* right operand; it has an operator */
    SYNTAX_IN,             /* right operand */
    SYNTAX_IS,             /* right operand */
    SYNTAX_PARAMETER,      /* perhaps a default */
    SYNTAX_FOR_CLAUSE,     /* iterable, target, conditions */

    /* Statements, as any expression may be too. `def` and `import` are assignments. */
    SYNTAX_BLOCK,     /* statements */
    SYNTAX_ASSIGN,    /* value, targets */
    SYNTAX_AUGMENTED, /* target, value */
    SYNTAX_DELETE,    /* target */
    SYNTAX_IF,        /* a test and a block for each branch, and perhaps the block of `else` */
    SYNTAX_FOR,       /* iterable, target, body, and perhaps the block of `else` */
    SYNTAX_WHILE,     /* test, body, and perhaps the block of `else` */
    SYNTAX_WITH,      /* contexts, body */
    SYNTAX_BREAK,
    SYNTAX_CONTINUE,
    SYNTAX_PASS,   /* perhaps a name that is only annotated */
    SYNTAX_RETURN, /* value */
    SYNTAX_ASSERT, /* test, and perhaps a message */
    SYNTAX_RAISE,  /* perhaps a message */
} SyntaxKind;

typedef enum ParameterKind {
    PARAMETER_POSITIONAL_ONLY,
    PARAMETER_ORDINARY,
    PARAMETER_REST,
    PARAMETER_KEYWORD_ONLY,
    PARAMETER_KEYWORD_REST,
} ParameterKind;

/* One for each distinct identifier of a text. */
typedef struct Symbol {
    const char *name;
    struct Binding *binding; /* while names are resolved, the innermost local of this name */

    /* If it is ever a global. */
    bool is_global;
    bool is_rebound; /* the text assigns it somewhere */
    size_t slot;
    const Function *builtin;
    const struct Symbol *next_global;
} Symbol;

/* The local variables of a function or a comprehension. Parameters have the first slots. */
typedef struct Scope {
    const char *name;
    size_t number, slot_count;
} Scope;

typedef struct Syntax {
    SyntaxKind kind;
    uint16_t height;
    bool is_target;  /* a name that is assigned or deleted */
    bool is_negated; /* `not in` and `is not` */
    Location location;
    struct Syntax *first, *last, *next; /* its children, and its sibling */
    union {
        Value constant;
        Operator operation;
        char conversion;  /* of a field */
        const char *word; /* an attribute, a keyword, a module or an exception */
        Scope scope;
        struct {
            Symbol *symbol;
            bool is_global;
            size_t hops, slot; /* a local is in the frame that is so many parents up */
        } name;
        struct {
            Symbol *symbol;
            ParameterKind kind;
            const char *annotation;
        } parameter;
    };
} Syntax;

static inline bool is_comprehension(const Syntax *node) {
    return node->kind >= SYNTAX_GENERATOR && node->kind <= SYNTAX_DICT_COMPREHENSION;
}

static inline bool is_statement(const Syntax *node) {
    return node->kind >= SYNTAX_BLOCK;
}

/* Whether a statement only gives a name to a function: `def f` or `f = lambda`. */
static inline bool is_definition(const Syntax *node) {
    return node->kind == SYNTAX_ASSIGN && node->first->kind == SYNTAX_FUNCTION &&
           node->first->next->kind == SYNTAX_NAME && !node->first->next->next;
}

static inline size_t child_count(const Syntax *node) {
    size_t count = 0;
    for (const Syntax *child = node->first; child; child = child->next)
        count++;
    return count;
}

/* Gives each name its slot, and the script its globals. */
bool resolve_names(Task *task, Script *script, Syntax *block);

/* Gives a resolved script its mentions. */
bool survey_mentions(Task *task, Script *script);
