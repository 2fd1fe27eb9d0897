/* The parameters of a `def` or a lambda. */
#include "api/program/python/parser.h"

/* What a parameter list has had so far. */
typedef struct Progress {
    ParameterKind kind; /* of the next plain name */
    bool has_default;
} Progress;

/* NULL unless the annotation is a dotted name, or a string. */
static const char *dotted_name(Parser *parser, const Syntax *node) {
    if (parser_failed(parser))
        return NULL;
    if (node->kind == SYNTAX_NAME)
        return node->name.symbol->name;
    if (node->kind == SYNTAX_CONSTANT && node->constant.type == &str_type)
        return node->constant.text.bytes;
    const char *owner = node->kind == SYNTAX_ATTRIBUTE ? dotted_name(parser, node->first) : NULL;
    return owner ? join_dotted(parser, owner, node->word) : NULL;
}

static Syntax *parse_parameter(Parser *parser, ParameterKind kind, Progress *progress,
                               bool is_annotated) {
    Syntax *node = node_new(parser, SYNTAX_PARAMETER, here(parser));
    node->parameter.kind = kind;
    node->parameter.symbol = expect_name(parser);
    if (is_annotated && take(parser, ":"))
        node->parameter.annotation = dotted_name(parser, parse_expression(parser));
    if (kind != PARAMETER_REST && kind != PARAMETER_KEYWORD_REST && take(parser, "=")) {
        adopt(parser, node, parse_expression(parser));
        progress->has_default = true;
    } else if (kind == PARAMETER_ORDINARY && progress->has_default) {
        parser_fail(parser, &node->location,
                    "SyntaxError: a parameter without a default follows one with a default");
    }
    return node;
}

void parse_parameters(Parser *parser, Syntax *function, const char *closing) {
    Progress progress = {PARAMETER_ORDINARY};
    for (bool has_more = true; has_more && !is_at(parser, closing); has_more = take(parser, ",")) {
        ParameterKind kind = progress.kind;
        bool allows_slash =
            function->first && function->first->parameter.kind == PARAMETER_ORDINARY;
        if (kind == PARAMETER_KEYWORD_REST)
            break;
        if (kind == PARAMETER_ORDINARY && allows_slash && take(parser, "/")) {
            for (Syntax *earlier = function->first; earlier; earlier = earlier->next)
                earlier->parameter.kind = PARAMETER_POSITIONAL_ONLY;
            continue;
        }
        if (take(parser, "**")) {
            kind = progress.kind = PARAMETER_KEYWORD_REST;
        } else if (kind == PARAMETER_ORDINARY && take(parser, "*")) {
            kind = PARAMETER_REST;
            progress.kind = PARAMETER_KEYWORD_ONLY;
            if (is_at(parser, ","))
                continue;
        }
        adopt(parser, function, parse_parameter(parser, kind, &progress, closing[0] == ')'));
    }
    expect(parser, closing);
}
