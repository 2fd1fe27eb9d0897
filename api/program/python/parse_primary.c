/* The grammar of atoms, of what brackets hold, and of attributes, subscripts and calls. */
#include "api/program/python/parser.h"

static Syntax *parse_comprehension(Parser *parser, SyntaxKind kind, Location start,
                                   Syntax *element) {
    Syntax *comprehension = node_new(parser, kind, start);
    if (element->kind == SYNTAX_STARRED || element->kind == SYNTAX_DOUBLE_STARRED)
        parser_fail(parser, &element->location,
                    "SyntaxError: unpacking cannot be used in a comprehension");
    while (take(parser, "for")) {
        Syntax *target = parse_targets(parser);
        expect(parser, "in");
        Syntax *clause =
            node_with(parser, SYNTAX_FOR_CLAUSE, target->location, parse_disjunction(parser));
        adopt(parser, clause, target);
        while (take(parser, "if"))
            adopt(parser, clause, parse_disjunction(parser));
        adopt(parser, comprehension, clause);
    }
    return adopt(parser, comprehension, element);
}

/* Moves past the comma after an item, and says whether another follows. */
static bool has_next_item(Parser *parser, const char *closing) {
    return take(parser, ",") && !is_at(parser, closing);
}

static Syntax *parse_element(Parser *parser) {
    return parse_item(parser, parse_named);
}

static Syntax *parse_entry(Parser *parser) {
    Location start = here(parser);
    if (take(parser, "**"))
        return node_with(parser, SYNTAX_DOUBLE_STARRED, start, parse_disjunction(parser));
    Syntax *pair = node_with(parser, SYNTAX_PAIR, start, parse_expression(parser));
    if (is_at(parser, ",") || is_at(parser, "}") || is_at(parser, "for"))
        parser_fail(parser, &start, "sets are not supported: use a tuple, a list or np.unique");
    expect(parser, ":");
    return adopt(parser, pair, parse_expression(parser));
}

/* What one kind of bracket makes. */
typedef struct Display {
    const char *opening, *closing;
    SyntaxKind plain, comprehension;
    Rule *item;
} Display;

static const Display displays[] = {
    {"(", ")", SYNTAX_TUPLE, SYNTAX_GENERATOR, parse_element},
    {"[", "]", SYNTAX_LIST, SYNTAX_LIST_COMPREHENSION, parse_element},
    {"{", "}", SYNTAX_DICT, SYNTAX_DICT_COMPREHENSION, parse_entry},
};

static void expect_closing(Parser *parser, const char *closing, const Location *start) {
    if (is_at_kind(parser, TOKEN_END))
        parser_fail(parser, start, "SyntaxError: the `%s` that ends this is missing", closing);
    expect(parser, closing);
}

static Syntax *parse_contents(Parser *parser, const Display *display, Location start) {
    if (is_at(parser, display->closing))
        return node_new(parser, display->plain, start);
    Syntax *first = display->item(parser);
    if (is_at(parser, "for"))
        return parse_comprehension(parser, display->comprehension, start, first);
    if (display->plain == SYNTAX_TUPLE && !is_at(parser, ","))
        return first->kind == SYNTAX_STARRED
                   ? fail_unexpected(parser, "a comma after a starred expression")
                   : first;
    Syntax *node = node_with(parser, display->plain, start, first);
    while (has_next_item(parser, display->closing))
        adopt(parser, node, display->item(parser));
    return node;
}

static Syntax *parse_atom(Parser *parser) {
    Location start = here(parser);
    if (is_at_kind(parser, TOKEN_NAME))
        return name_new(parser, expect_name(parser), start);
    if (is_at_kind(parser, TOKEN_QUOTE))
        return parse_strings(parser);
    for (const Display *display = displays; display < displays + COUNT_OF(displays); display++) {
        if (take(parser, display->opening)) {
            Syntax *node = parse_contents(parser, display, start);
            expect_closing(parser, display->closing, &start);
            return node;
        }
    }
    Value constant = is_at_kind(parser, TOKEN_NUMBER) ? parser->lexer.token.number
                     : is_at(parser, "None")          ? NONE
                     : is_at(parser, "True")          ? bool_value(true)
                     : is_at(parser, "False")         ? bool_value(false)
                     : is_at(parser, "...")           ? ELLIPSIS
                                                      : NO_VALUE;
    if (!is_given(constant))
        return fail_unexpected(parser, "an expression");
    lexer_advance(&parser->lexer);
    return constant_new(parser, constant, start);
}

static Syntax *parse_bound(Parser *parser) {
    bool is_left_out = is_at(parser, ":") || is_at(parser, ",") || is_at(parser, "]");
    return is_left_out ? constant_new(parser, NONE, here(parser)) : parse_expression(parser);
}

static Syntax *parse_slice(Parser *parser) {
    Location start = here(parser);
    Syntax *first = is_at(parser, ":") ? parse_bound(parser) : parse_named(parser);
    if (!take(parser, ":"))
        return first;
    Syntax *slice = node_with(parser, SYNTAX_SLICE, start, first);
    adopt(parser, slice, parse_bound(parser));
    return adopt(parser, slice,
                 take(parser, ":") ? parse_bound(parser) : constant_new(parser, NONE, start));
}

static Syntax *parse_index(Parser *parser) {
    Syntax *first = parse_item(parser, parse_slice);
    if (!is_at(parser, ",") && first->kind != SYNTAX_STARRED)
        return first;
    Syntax *tuple = node_with(parser, SYNTAX_TUPLE, first->location, first);
    while (has_next_item(parser, "]"))
        adopt(parser, tuple, parse_item(parser, parse_slice));
    return tuple;
}

static Syntax *parse_argument(Parser *parser) {
    Location start = here(parser);
    if (take(parser, "*"))
        return node_with(parser, SYNTAX_STARRED, start, parse_expression(parser));
    if (take(parser, "**"))
        return node_with(parser, SYNTAX_DOUBLE_STARRED, start, parse_expression(parser));
    Syntax *value = parse_named(parser);
    if (value->kind != SYNTAX_NAME || !take(parser, "="))
        return value;
    Syntax *keyword = node_with(parser, SYNTAX_KEYWORD, start, parse_expression(parser));
    keyword->word = value->name.symbol->name;
    return keyword;
}

/* Keywords go last, as Python evaluates them after even a starred argument that follows them. */
static void parse_arguments(Parser *parser, Syntax *call) {
    Syntax keywords = {0};
    for (bool has_more = !is_at(parser, ")"); has_more; has_more = has_next_item(parser, ")")) {
        Syntax *argument = parse_argument(parser);
        bool is_keyword =
            argument->kind == SYNTAX_KEYWORD || argument->kind == SYNTAX_DOUBLE_STARRED;
        if (is_at(parser, "for") && !is_keyword) {
            argument = parse_comprehension(parser, SYNTAX_GENERATOR, argument->location, argument);
            if (call->first != call->last || !is_at(parser, ")"))
                parser_fail(parser, &argument->location,
                            "SyntaxError: a generator expression needs brackets unless it is the "
                            "only argument");
        }
        if (keywords.first && !is_keyword && argument->kind != SYNTAX_STARRED)
            parser_fail(parser, &argument->location,
                        "SyntaxError: positional argument follows keyword argument");
        adopt(parser, is_keyword ? &keywords : call, argument);
    }
    for (Syntax *keyword = keywords.first, *next; keyword; keyword = next) {
        next = keyword->next;
        adopt(parser, call, keyword);
    }
}

/* A chain such as `t.groupby("k")["v"].mean()` is often a whole program. So each step that follows
 * a closing bracket has a location of its own, for its errors to point at. */
Syntax *parse_primary(Parser *parser) {
    Location start = here(parser), step = start;
    for (Syntax *node = parse_atom(parser);;) {
        bool is_new_step = node->kind == SYNTAX_CALL || node->kind == SYNTAX_SUBSCRIPT;
        if (take(parser, ".")) {
            step = is_new_step ? here(parser) : step;
            node = node_with(parser, SYNTAX_ATTRIBUTE, step, node);
            node->word = expect_name(parser)->name;
        } else if (take(parser, "[")) {
            step = is_new_step ? here(parser) : step;
            node = node_with(parser, SYNTAX_SUBSCRIPT, step, node);
            adopt(parser, node, parse_index(parser));
            expect_closing(parser, "]", &start);
        } else if (take(parser, "(")) {
            node = node_with(parser, SYNTAX_CALL, step, node);
            parse_arguments(parser, node);
            expect_closing(parser, ")", &start);
        } else {
            return node;
        }
    }
}
