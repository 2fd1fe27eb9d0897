/* Recursive descent over Python's grammar.
 *
 * No function here gives NULL. After a failure the tokens end, no node takes children, and whatever
 * is returned is thrown away, so only script_parse checks. */
#pragma once

#include "api/program/python/lexer.h"
#include "api/program/python/syntax.h"
#include "core/runtime/name_map.h"

typedef struct Parser {
    Lexer lexer;
    NameMap symbols;
    size_t depth;
    bool is_in_function, is_in_loop;

    /* These stand in for what could not be made. */
    Syntax spare_node;
    Symbol spare_symbol;
} Parser;

#define parser_fail(parser, location, ...) lexer_fail(&(parser)->lexer, location, __VA_ARGS__)

static inline bool parser_failed(const Parser *parser) {
    return python_failed(&parser->lexer.py);
}

/* Where the next token starts. */
static inline Location here(const Parser *parser) {
    return parser->lexer.token.location;
}

static inline bool is_at_kind(const Parser *parser, TokenKind kind) {
    return parser->lexer.token.kind == kind;
}

static inline bool is_at(const Parser *parser, const char *spelling) {
    Text text = parser->lexer.token.text;
    return is_at_kind(parser, TOKEN_FIXED) && text.bytes[0] == spelling[0] &&
           text_is(text, spelling);
}

/* These move past the next token if it is the one named. Otherwise `expect` fails. */
bool take(Parser *parser, const char *spelling);
bool take_kind(Parser *parser, TokenKind kind);
void expect(Parser *parser, const char *spelling);
Symbol *expect_name(Parser *parser);

/* Fails at the next token, saying what was wanted in its place. */
Syntax *fail_unexpected(Parser *parser, const char *wanted);

/* Counts a level of recursion, unless that would be too many. The caller counts it off again. */
bool descend(Parser *parser);

Syntax *node_new(Parser *parser, SyntaxKind kind, Location location);
Syntax *node_with(Parser *parser, SyntaxKind kind, Location location, Syntax *child);
Syntax *constant_new(Parser *parser, Value value, Location location);
Syntax *name_new(Parser *parser, Symbol *symbol, Location location);

/* Adds a last child, and gives the parent. */
Syntax *adopt(Parser *parser, Syntax *parent, Syntax *child);

/* Checks that an expression can be assigned to, and marks its names. */
Syntax *as_target(Parser *parser, Syntax *node);

/* "a.b" and "c" make "a.b.c". */
const char *join_dotted(Parser *parser, const char *first, const char *second);

/* From the tightest rule to the loosest. */
Syntax *parse_strings(Parser *parser);
Syntax *parse_primary(Parser *parser);
Syntax *parse_bitwise(Parser *parser);
Syntax *parse_disjunction(Parser *parser);
Syntax *parse_expression(Parser *parser);
Syntax *parse_named(Parser *parser);       /* it may be `name := value` */
Syntax *parse_expressions(Parser *parser); /* commas make a tuple */
Syntax *parse_targets(Parser *parser);     /* of `for` and `del` */

typedef Syntax *Rule(Parser *parser);

/* An item of a list or a tuple: `*iterable`, or else what the rule takes. */
Syntax *parse_item(Parser *parser, Rule *rule);

/* Adds the parameters of a `def`, up to its bracket, or of a lambda, up to its colon. */
void parse_parameters(Parser *parser, Syntax *function, const char *closing);

/* Takes a symbol such as `+=`, if one is next. */
bool take_augmented(Parser *parser, Operator *operation);

Syntax *parse_import(Parser *parser);

/* Adds a compound statement, or a line of simple ones. */
void parse_statements(Parser *parser, Syntax *block);
