/* From a text to a script: parse it, resolve its names, and find what it needs from outside. */
#include "api/program/python/parser.h"

static bool is_def(const Syntax *statement) {
    return is_definition(statement) && statement->first->last->kind == SYNTAX_BLOCK;
}

static Syntax *parse_text(Parser *parser) {
    Syntax *block = node_new(parser, SYNTAX_BLOCK, here(parser));
    while (!is_at_kind(parser, TOKEN_END))
        parse_statements(parser, block);
    if (parser_failed(parser))
        return block;
    if (!block->last)
        parser_fail(parser, &block->location,
                    "the program is empty: write an expression, such as x.mean()");
    else if (is_statement(block->last) && !is_def(block->last))
        parser_fail(parser, &block->last->location,
                    "a program must end with an expression or a def: add a last line that names "
                    "the result");
    return block;
}

static bool list_parameters(Task *task, Script *script, const Syntax *function) {
    Parameter *parameters = task_allocate(task, child_count(function), sizeof *parameters);
    if (!parameters)
        return false;
    for (const Syntax *node = function->first; node != function->last; node = node->next)
        if (node->parameter.kind != PARAMETER_REST &&
            node->parameter.kind != PARAMETER_KEYWORD_REST)
            parameters[script->parameter_count++] =
                (Parameter){node->parameter.symbol->name, node->parameter.annotation,
                            node->first != NULL, &node->location};
    script->parameters = parameters;
    return true;
}

const Script *script_parse(Task *task, Text text, const Location *location) {
    /* The parser is in the arena, because an error may point at its location. */
    Parser *parser = task_allocate(task, 1, sizeof *parser);
    Script *script = task_allocate(task, 1, sizeof *script);
    if (!parser || !script)
        return NULL;
    parser->spare_symbol.name = "";
    lexer_start(&parser->lexer, task, text, location);
    Syntax *block = parse_text(parser);
    if (parser_failed(parser))
        return NULL;
    script->syntax = block;
    script->ends_with_def = is_def(block->last);
    if (script->ends_with_def && !list_parameters(task, script, block->last->first))
        return NULL;
    return resolve_names(task, script, block) && survey_mentions(task, script) ? script : NULL;
}
