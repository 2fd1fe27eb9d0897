/* The grammar of statements. */
#include "api/program/python/parser.h"

static bool is_at_statement_end(const Parser *parser) {
    return is_at_kind(parser, TOKEN_NEWLINE) || is_at(parser, ";");
}

static Syntax *as_single_target(Parser *parser, Syntax *node) {
    if (node->kind == SYNTAX_TUPLE || node->kind == SYNTAX_LIST)
        parser_fail(parser, &node->location, "SyntaxError: only a single target may stand here");
    return as_target(parser, node);
}

/* The annotation is not evaluated. */
static Syntax *parse_annotated(Parser *parser, Location start, Syntax *target) {
    as_single_target(parser, target);
    parse_expression(parser);
    if (!take(parser, "="))
        return node_with(parser, SYNTAX_PASS, start, target);
    return adopt(parser, node_with(parser, SYNTAX_ASSIGN, start, parse_expressions(parser)),
                 target);
}

static Syntax *parse_assignment_or_expression(Parser *parser) {
    Location start = here(parser);
    Syntax *value = parse_expressions(parser);
    Operator operation;
    if (take(parser, ":"))
        return parse_annotated(parser, start, value);
    if (take_augmented(parser, &operation)) {
        Syntax *augmented =
            node_with(parser, SYNTAX_AUGMENTED, start, as_single_target(parser, value));
        augmented->operation = operation;
        return adopt(parser, augmented, parse_expressions(parser));
    }
    if (value->kind == SYNTAX_NAME && strcmp(value->name.symbol->name, "match") == 0 &&
        !is_at_statement_end(parser) && !is_at(parser, "="))
        parser_fail(parser, &start, "`match` is not supported: use if and elif");
    Syntax targets = {0};
    for (; take(parser, "="); value = parse_expressions(parser))
        adopt(parser, &targets, as_target(parser, value));
    if (!targets.first)
        return value;
    Syntax *assignment = node_with(parser, SYNTAX_ASSIGN, start, value);
    for (Syntax *target = targets.first, *next; target; target = next) {
        next = target->next;
        adopt(parser, assignment, target);
    }
    return assignment;
}

/* Nothing can catch an exception, so only its name and its message matter. */
static Syntax *parse_raise(Parser *parser, Location start) {
    Syntax *node = node_new(parser, SYNTAX_RAISE, start);
    node->word = "an exception";
    if (is_at_statement_end(parser))
        return node;
    Syntax *exception = parse_expression(parser);
    if (take(parser, "from"))
        parse_expression(parser);
    if (parser_failed(parser))
        return node;
    const Syntax *class = exception->kind == SYNTAX_CALL ? exception->first : exception;
    if (class->kind == SYNTAX_NAME || class->kind == SYNTAX_ATTRIBUTE)
        node->word = class->kind == SYNTAX_NAME ? class->name.symbol->name : class->word;
    if (class != exception && class->next && class->next->kind < SYNTAX_STARRED)
        adopt(parser, node, class->next);
    return node;
}

static Syntax *parse_simple(Parser *parser) {
    Location start = here(parser);
    if (is_at(parser, "import") || is_at(parser, "from"))
        return parse_import(parser);
    if (take(parser, "pass"))
        return node_new(parser, SYNTAX_PASS, start);
    if (take(parser, "del"))
        return node_with(parser, SYNTAX_DELETE, start, parse_targets(parser));
    if (take(parser, "raise"))
        return parse_raise(parser, start);
    if (take(parser, "assert")) {
        Syntax *node = node_with(parser, SYNTAX_ASSERT, start, parse_expression(parser));
        return take(parser, ",") ? adopt(parser, node, parse_expression(parser)) : node;
    }
    if (take(parser, "return")) {
        if (!parser->is_in_function)
            parser_fail(
                parser, &start,
                "SyntaxError: `return` outside a function: end the text with the value alone");
        return node_with(parser, SYNTAX_RETURN, start,
                         is_at_statement_end(parser) ? constant_new(parser, NONE, start)
                                                     : parse_expressions(parser));
    }
    bool is_break = take(parser, "break");
    if (!is_break && !take(parser, "continue"))
        return parse_assignment_or_expression(parser);
    if (!parser->is_in_loop)
        parser_fail(parser, &start, "SyntaxError: `%s` outside a loop",
                    is_break ? "break" : "continue");
    return node_new(parser, is_break ? SYNTAX_BREAK : SYNTAX_CONTINUE, start);
}

static void parse_line(Parser *parser, Syntax *block) {
    do
        adopt(parser, block, parse_simple(parser));
    while (take(parser, ";") && !is_at_kind(parser, TOKEN_NEWLINE));
    if (!take_kind(parser, TOKEN_NEWLINE))
        fail_unexpected(parser, "the end of the line");
}

/* The lexer's limit on indentation bounds this recursion. */
static Syntax *parse_block(Parser *parser) {
    expect(parser, ":");
    Syntax *block = node_new(parser, SYNTAX_BLOCK, here(parser));
    if (!take_kind(parser, TOKEN_NEWLINE))
        parse_line(parser, block);
    else if (!take_kind(parser, TOKEN_INDENT))
        fail_unexpected(parser, "an indented block");
    else
        while (!take_kind(parser, TOKEN_DEDENT) && !parser_failed(parser))
            parse_statements(parser, block);
    return block;
}

static Syntax *parse_else(Parser *parser, Syntax *node) {
    return take(parser, "else") ? adopt(parser, node, parse_block(parser)) : node;
}

static Syntax *parse_if(Parser *parser, Location start) {
    Syntax *node = node_new(parser, SYNTAX_IF, start);
    do {
        adopt(parser, node, parse_named(parser));
        adopt(parser, node, parse_block(parser));
    } while (take(parser, "elif"));
    return parse_else(parser, node);
}

static Syntax *parse_loop_body(Parser *parser, Syntax *loop) {
    bool was_in_loop = parser->is_in_loop;
    parser->is_in_loop = true;
    adopt(parser, loop, parse_block(parser));
    parser->is_in_loop = was_in_loop;
    return parse_else(parser, loop);
}

static Syntax *parse_for(Parser *parser, Location start) {
    Syntax *target = parse_targets(parser);
    expect(parser, "in");
    Syntax *loop = node_with(parser, SYNTAX_FOR, start, parse_expressions(parser));
    return parse_loop_body(parser, adopt(parser, loop, target));
}

static Syntax *parse_with(Parser *parser, Location start) {
    Syntax *node = node_new(parser, SYNTAX_WITH, start);
    do
        adopt(parser, node, parse_expression(parser));
    while (take(parser, ","));
    if (is_at(parser, "as"))
        parser_fail(parser, &start, "`with ... as` is not supported");
    return adopt(parser, node, parse_block(parser));
}

static Syntax *parse_def(Parser *parser, Location start) {
    Symbol *symbol = expect_name(parser);
    Syntax *function = node_new(parser, SYNTAX_FUNCTION, start);
    function->scope.name = symbol->name;
    expect(parser, "(");
    parse_parameters(parser, function, ")");
    if (take(parser, "->"))
        parse_expression(parser);

    bool was_in_function = parser->is_in_function, was_in_loop = parser->is_in_loop;
    parser->is_in_function = true;
    parser->is_in_loop = false;
    adopt(parser, function, parse_block(parser));
    parser->is_in_function = was_in_function;
    parser->is_in_loop = was_in_loop;

    Syntax *assignment = node_with(parser, SYNTAX_ASSIGN, start, function);
    return adopt(parser, assignment, as_target(parser, name_new(parser, symbol, start)));
}

void parse_statements(Parser *parser, Syntax *block) {
    Location start = here(parser);
    if (take(parser, "if"))
        adopt(parser, block, parse_if(parser, start));
    else if (take(parser, "for"))
        adopt(parser, block, parse_for(parser, start));
    else if (take(parser, "while"))
        adopt(parser, block,
              parse_loop_body(parser, node_with(parser, SYNTAX_WHILE, start, parse_named(parser))));
    else if (take(parser, "with"))
        adopt(parser, block, parse_with(parser, start));
    else if (take(parser, "def"))
        adopt(parser, block, parse_def(parser, start));
    else if (is_at(parser, "@"))
        parser_fail(parser, &start,
                    "decorators are not supported: leave the line out, or write f = decorate(f)");
    else if (is_at_kind(parser, TOKEN_INDENT))
        parser_fail(parser, &start, "IndentationError: unexpected indent");
    else
        parse_line(parser, block);
}
