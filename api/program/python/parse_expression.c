/* The grammar of operators, lambdas and lists of expressions. */
#include "api/program/python/parser.h"

/* How tightly the operators between `|` and `*` bind. */
static const int precedences[OPERATOR_COUNT] = {
    [OPERATOR_OR] = 1,           [OPERATOR_XOR] = 2,         [OPERATOR_AND] = 3,
    [OPERATOR_SHIFT_LEFT] = 4,   [OPERATOR_SHIFT_RIGHT] = 4, [OPERATOR_ADD] = 5,
    [OPERATOR_SUBTRACT] = 5,     [OPERATOR_MULTIPLY] = 6,    [OPERATOR_DIVIDE] = 6,
    [OPERATOR_FLOOR_DIVIDE] = 6, [OPERATOR_MODULO] = 6,      [OPERATOR_MATMUL] = 6,
};

/* Whether the next token is one of the operators from `first` to `last`. */
static bool is_at_operator(const Parser *parser, Operator first, Operator last,
                           Operator *operation) {
    for (*operation = first; *operation <= last; ++*operation)
        if (is_at(parser, operator_symbols[*operation]))
            return true;
    return false;
}

bool take_augmented(Parser *parser, Operator *operation) {
    Text text = parser->lexer.token.text;
    if (!is_at_kind(parser, TOKEN_FIXED) || text.bytes[text.length - 1] != '=')
        return false;
    for (*operation = OPERATOR_ADD; *operation <= OPERATOR_SHIFT_RIGHT; ++*operation)
        if (text_is((Text){text.bytes, text.length - 1}, operator_symbols[*operation]))
            return take_kind(parser, TOKEN_FIXED);
    return false;
}

/* Applies a rule that may lead back to the one that calls it. */
static Syntax *parse_nested(Parser *parser, Rule *rule) {
    if (!descend(parser))
        return &parser->spare_node;
    Syntax *node = rule(parser);
    parser->depth--;
    return node;
}

static Syntax *applied(Parser *parser, SyntaxKind kind, Operator operation, Location start,
                       Syntax *operand) {
    Syntax *node = node_with(parser, kind, start, operand);
    node->operation = operation;
    return node;
}

static Syntax *parse_unary(Parser *parser) {
    Location start = here(parser);
    Operator operation;
    if (is_at_operator(parser, OPERATOR_NEGATIVE, OPERATOR_INVERT, &operation)) {
        take_kind(parser, TOKEN_FIXED);
        return applied(parser, SYNTAX_UNARY, operation, start, parse_nested(parser, parse_unary));
    }
    Syntax *base = parse_primary(parser);
    if (!take(parser, "**"))
        return base;
    Syntax *power = applied(parser, SYNTAX_BINARY, OPERATOR_POWER, start, base);
    return adopt(parser, power, parse_nested(parser, parse_unary));
}

static Syntax *parse_tighter_than(Parser *parser, int precedence) {
    Location start = here(parser);
    Syntax *left = parse_unary(parser);
    Operator operation;
    while (is_at_operator(parser, OPERATOR_ADD, OPERATOR_SHIFT_RIGHT, &operation) &&
           precedences[operation] > precedence) {
        take_kind(parser, TOKEN_FIXED);
        left = applied(parser, SYNTAX_BINARY, operation, start, left);
        adopt(parser, left, parse_tighter_than(parser, precedences[operation]));
    }
    return left;
}

Syntax *parse_bitwise(Parser *parser) {
    return parse_tighter_than(parser, 0);
}

/* NULL if no comparison is next. */
static Syntax *parse_relation(Parser *parser, Location start) {
    Operator operation;
    SyntaxKind kind = SYNTAX_IN;
    bool is_negated = false;
    if (is_at_operator(parser, OPERATOR_EQUAL, OPERATOR_GREATER_EQUAL, &operation)) {
        kind = SYNTAX_RELATION;
        take_kind(parser, TOKEN_FIXED);
    } else if (take(parser, "is")) {
        kind = SYNTAX_IS;
        is_negated = take(parser, "not");
    } else if ((is_negated = take(parser, "not"))) {
        expect(parser, "in");
    } else if (!take(parser, "in")) {
        return NULL;
    }
    Syntax *relation = applied(parser, kind, operation, start, parse_bitwise(parser));
    relation->is_negated = is_negated;
    return relation;
}

static Syntax *parse_negation(Parser *parser) {
    Location start = here(parser);
    if (take(parser, "not"))
        return node_with(parser, SYNTAX_NOT, start, parse_nested(parser, parse_negation));
    Syntax *first = parse_bitwise(parser), *relation = parse_relation(parser, start);
    if (!relation)
        return first;
    Syntax *comparison = node_with(parser, SYNTAX_COMPARISON, start, first);
    for (; relation; relation = parse_relation(parser, start))
        adopt(parser, comparison, relation);
    return comparison;
}

static Syntax *parse_chain(Parser *parser, const char *keyword, SyntaxKind kind, Rule *rule) {
    Location start = here(parser);
    Syntax *left = rule(parser);
    while (take(parser, keyword)) {
        left = node_with(parser, kind, start, left);
        adopt(parser, left, rule(parser));
    }
    return left;
}

static Syntax *parse_conjunction(Parser *parser) {
    return parse_chain(parser, "and", SYNTAX_AND, parse_negation);
}

static Syntax *parse_alternatives(Parser *parser) {
    return parse_chain(parser, "or", SYNTAX_OR, parse_conjunction);
}

Syntax *parse_disjunction(Parser *parser) {
    return parse_nested(parser, parse_alternatives);
}

static Syntax *parse_lambda(Parser *parser) {
    Syntax *function = node_new(parser, SYNTAX_FUNCTION, here(parser));
    function->scope.name = "<lambda>";
    expect(parser, "lambda");
    parse_parameters(parser, function, ":");
    Syntax *value = parse_expression(parser);
    return adopt(parser, function, node_with(parser, SYNTAX_RETURN, value->location, value));
}

Syntax *parse_expression(Parser *parser) {
    if (is_at(parser, "lambda"))
        return parse_nested(parser, parse_lambda);
    Location start = here(parser);
    Syntax *value = parse_disjunction(parser);
    if (!take(parser, "if"))
        return value;
    Syntax *conditional = node_with(parser, SYNTAX_CONDITIONAL, start, parse_disjunction(parser));
    adopt(parser, conditional, value);
    expect(parser, "else");
    return adopt(parser, conditional, parse_nested(parser, parse_expression));
}

Syntax *parse_named(Parser *parser) {
    Syntax *name = parse_expression(parser);
    if (name->kind != SYNTAX_NAME || !take(parser, ":="))
        return name;
    Syntax *walrus =
        node_with(parser, SYNTAX_WALRUS, name->location, parse_nested(parser, parse_expression));
    return adopt(parser, walrus, as_target(parser, name));
}

static Syntax *parse_operand(Parser *parser) {
    return parse_nested(parser, parse_bitwise);
}

Syntax *parse_item(Parser *parser, Rule *rule) {
    Location start = here(parser);
    return take(parser, "*") ? node_with(parser, SYNTAX_STARRED, start, parse_operand(parser))
                             : rule(parser);
}

static bool is_at_item(const Parser *parser) {
    static const char *const openers[] = {"(",   "[",   "{",      "-",    "+",    "~",    "*",
                                          "...", "not", "lambda", "None", "True", "False"};
    for (size_t i = 0; i < COUNT_OF(openers); i++)
        if (is_at(parser, openers[i]))
            return true;
    return is_at_kind(parser, TOKEN_NAME) || is_at_kind(parser, TOKEN_NUMBER) ||
           is_at_kind(parser, TOKEN_QUOTE);
}

static Syntax *parse_bare_tuple(Parser *parser, Rule *rule) {
    Location start = here(parser);
    Syntax *first = parse_item(parser, rule);
    if (!is_at(parser, ","))
        return first->kind == SYNTAX_STARRED
                   ? fail_unexpected(parser, "a comma after a starred expression")
                   : first;
    Syntax *tuple = node_with(parser, SYNTAX_TUPLE, start, first);
    while (take(parser, ",") && is_at_item(parser))
        adopt(parser, tuple, parse_item(parser, rule));
    return tuple;
}

Syntax *parse_expressions(Parser *parser) {
    return parse_bare_tuple(parser, parse_expression);
}

Syntax *parse_targets(Parser *parser) {
    return as_target(parser, parse_bare_tuple(parser, parse_operand));
}
