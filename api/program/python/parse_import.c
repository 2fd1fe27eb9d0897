/* `import` and `from`, which become assignments of modules and of their attributes. */
#include "api/program/python/parser.h"

static Syntax *module_new(Parser *parser, const char *name, Location location) {
    Syntax *module = node_new(parser, SYNTAX_MODULE, location);
    module->word = name;
    return module;
}

static const char *parse_dotted(Parser *parser, const Symbol *first) {
    const char *name = first->name;
    while (take(parser, "."))
        name = join_dotted(parser, name, expect_name(parser)->name);
    return name;
}

static void bind(Parser *parser, Syntax *block, Syntax *value, Symbol *symbol) {
    Syntax *assignment = node_with(parser, SYNTAX_ASSIGN, value->location, value);
    adopt(parser, assignment, as_target(parser, name_new(parser, symbol, value->location)));
    adopt(parser, block, assignment);
}

/* `import a.b` needs a.b to exist, and binds a. */
static void parse_module(Parser *parser, Syntax *block) {
    Location start = here(parser);
    Symbol *package = expect_name(parser);
    Syntax *module = module_new(parser, parse_dotted(parser, package), start);
    if (take(parser, "as")) {
        bind(parser, block, module, expect_name(parser));
        return;
    }
    adopt(parser, block, module);
    bind(parser, block, module_new(parser, package->name, start), package);
}

static void parse_members(Parser *parser, Syntax *block) {
    Location start = here(parser);
    const char *module = parse_dotted(parser, expect_name(parser));
    expect(parser, "import");
    if (is_at(parser, "*"))
        parser_fail(parser, &start, "`import *` is not supported: name what you import");
    bool is_bracketed = take(parser, "(");
    do {
        Syntax *member =
            node_with(parser, SYNTAX_ATTRIBUTE, here(parser), module_new(parser, module, start));
        Symbol *symbol = expect_name(parser);
        member->word = symbol->name;
        bind(parser, block, member, take(parser, "as") ? expect_name(parser) : symbol);
    } while (take(parser, ",") && !(is_bracketed && is_at(parser, ")")));
    if (is_bracketed)
        expect(parser, ")");
}

Syntax *parse_import(Parser *parser) {
    Syntax *block = node_new(parser, SYNTAX_BLOCK, here(parser));
    if (take(parser, "from")) {
        parse_members(parser, block);
        return block;
    }
    expect(parser, "import");
    do
        parse_module(parser, block);
    while (take(parser, ","));
    return block;
}
