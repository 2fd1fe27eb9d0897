/* What every rule of the grammar needs: tokens, nodes and refusals. */
#include "api/program/python/parser.h"

#include <stdio.h>

/* Keywords that programs do without, and what to write instead. */
static const struct {
    const char *keyword, *advice;
} unsupported[] = {
    {"class", "use functions and dicts"},
    {"try", "test with `if`, or choose with np.where"},
    {"yield", "return a list"},
    {"async", "use a plain def"},
    {"await", "use a plain call"},
    {"global", "pass the value in and return it"},
    {"nonlocal", "pass the value in and return it"},
};

bool take_kind(Parser *parser, TokenKind kind) {
    if (!is_at_kind(parser, kind))
        return false;
    lexer_advance(&parser->lexer);
    return true;
}

bool take(Parser *parser, const char *spelling) {
    return is_at(parser, spelling) && take_kind(parser, TOKEN_FIXED);
}

Syntax *fail_unexpected(Parser *parser, const char *wanted) {
    static const char *const unspelled[] = {"the end of the text", "the end of the line",
                                            "an indented line", "the end of the block"};
    const Token *token = &parser->lexer.token;
    for (size_t i = 0; i < COUNT_OF(unsupported); i++)
        if (is_at(parser, unsupported[i].keyword))
            parser_fail(parser, &token->location, "`%s` is not supported: %s",
                        unsupported[i].keyword, unsupported[i].advice);
    if (token->kind < COUNT_OF(unspelled))
        parser_fail(parser, &token->location, "SyntaxError: expected %s, not %s", wanted,
                    unspelled[token->kind]);
    else
        parser_fail(parser, &token->location, "SyntaxError: expected %s, not `%s`", wanted,
                    text_label(token->text).text);
    return &parser->spare_node;
}

void expect(Parser *parser, const char *spelling) {
    if (take(parser, spelling))
        return;
    char wanted[16];
    snprintf(wanted, sizeof wanted, "`%s`", spelling);
    fail_unexpected(parser, wanted);
}

static Symbol *intern(Parser *parser, Text word) {
    Task *task = parser->lexer.py.task;
    char *name = task_copy_string(task, word.bytes, word.length);
    Symbol *symbol = name ? name_map_find(&parser->symbols, name) : NULL;
    if (symbol || !name)
        return symbol;
    symbol = task_allocate(task, 1, sizeof *symbol);
    if (!symbol || !name_map_add(task, &parser->symbols, name, symbol))
        return NULL;
    symbol->name = name;
    return symbol;
}

Symbol *expect_name(Parser *parser) {
    Symbol *symbol =
        is_at_kind(parser, TOKEN_NAME) ? intern(parser, parser->lexer.token.text) : NULL;
    if (symbol && take_kind(parser, TOKEN_NAME))
        return symbol;
    fail_unexpected(parser, "a name");
    return &parser->spare_symbol;
}

static void fail_nesting(Parser *parser, const Location *location) {
    parser_fail(parser, location,
                "brackets, operators or blocks are nested more than %d deep: give the parts names",
                MAX_SYNTAX_DEPTH);
}

bool descend(Parser *parser) {
    if (parser->depth == MAX_SYNTAX_DEPTH)
        fail_nesting(parser, &parser->lexer.token.location);
    parser->depth += !parser_failed(parser);
    return !parser_failed(parser);
}

Syntax *node_new(Parser *parser, SyntaxKind kind, Location location) {
    Syntax *node = task_allocate_raw(parser->lexer.py.task, sizeof *node);
    if (!node)
        return fail_unexpected(parser, "memory");
    *node = (Syntax){kind, .location = location};
    return node;
}

Syntax *adopt(Parser *parser, Syntax *parent, Syntax *child) {
    if (child->height >= MAX_SYNTAX_DEPTH)
        fail_nesting(parser, &child->location);
    if (parser_failed(parser))
        return parent;
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    child->next = NULL;
    if (child->height >= parent->height)
        parent->height = (uint16_t)(child->height + 1);
    return parent;
}

Syntax *node_with(Parser *parser, SyntaxKind kind, Location location, Syntax *child) {
    return adopt(parser, node_new(parser, kind, location), child);
}

Syntax *constant_new(Parser *parser, Value value, Location location) {
    Syntax *node = node_new(parser, SYNTAX_CONSTANT, location);
    node->constant = value;
    return node;
}

Syntax *name_new(Parser *parser, Symbol *symbol, Location location) {
    Syntax *node = node_new(parser, SYNTAX_NAME, location);
    node->name.symbol = symbol;
    return node;
}

Syntax *as_target(Parser *parser, Syntax *node) {
    if (node->kind == SYNTAX_NAME) {
        node->is_target = true;
    } else if (node->kind == SYNTAX_TUPLE || node->kind == SYNTAX_LIST) {
        size_t stars = 0;
        for (Syntax *item = node->first; item && !parser_failed(parser); item = item->next) {
            stars += item->kind == SYNTAX_STARRED;
            as_target(parser, item->kind == SYNTAX_STARRED ? item->first : item);
        }
        if (stars > 1)
            parser_fail(parser, &node->location,
                        "SyntaxError: multiple starred expressions in assignment");
    } else if (node->kind != SYNTAX_SUBSCRIPT && node->kind != SYNTAX_ATTRIBUTE) {
        parser_fail(parser, &node->location, "SyntaxError: cannot assign to this expression");
    }
    return node;
}

const char *join_dotted(Parser *parser, const char *first, const char *second) {
    size_t size = strlen(first) + strlen(second) + 2;
    char *joined = python_allocate(&parser->lexer.py, size, 1);
    if (!joined)
        return "";
    snprintf(joined, size, "%s.%s", first, second);
    return joined;
}
