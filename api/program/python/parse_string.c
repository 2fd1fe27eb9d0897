/* String literals and f-strings. Their characters are read here, and the lexer takes over again for
 * each field's expression. */
#include "api/program/python/parser.h"

#include <ctype.h>

/* One literal, of perhaps several that stand side by side. */
typedef struct Literal {
    Parser *parser;
    Location start;
    Text quotes;
    bool is_raw, has_fields;
} Literal;

static void fail(const Literal *literal, const char *detail) {
    parser_fail(literal->parser, &literal->start, "%s", detail);
}

/* Takes from `least` to `most` digits as a character's code. */
static void read_code(const Literal *literal, Writer *writer, int base, size_t least, size_t most) {
    Lexer *lexer = &literal->parser->lexer;
    size_t length = 0;
    while (length < most && (base == 16 ? isxdigit((unsigned char)lexer->at[length])
                                        : (lexer->at[length] & ~7) == '0'))
        length++;
    Value code =
        length < least ? NO_VALUE : int_from_digits(&lexer->py, (Text){lexer->at, length}, base);
    lexer->at += length;
    if (!is_given(code) || code.integer > 0x10FFFF)
        fail(literal, "SyntaxError: the string has an invalid \\x, \\u or \\U escape");
    else if (code.integer >= 0xD800 && code.integer <= 0xDFFF)
        fail(literal, "surrogates are not supported in a string: write the character, or \\U");
    else
        write_character(writer, (uint32_t)code.integer);
}

/* It starts after the backslash. */
static void read_escape(const Literal *literal, Writer *writer) {
    static const char letters[] = "\\'\"abfnrtv", meanings[] = "\\'\"\a\b\f\n\r\t\v";
    Lexer *lexer = &literal->parser->lexer;
    char next = *lexer->at;
    const char *letter = strchr(letters, next); /* the text ends with LF, so it is not NUL */
    if (literal->is_raw) {
        size_t kept = strchr("\\'\"\n", next) != NULL;
        write_text(writer, (Text){lexer->at - 1, 1 + kept});
        lexer->at += kept;
    } else if (letter || next == '\n') {
        write_text(writer, letter ? (Text){&meanings[letter - letters], 1} : text_of(""));
        lexer->at++;
    } else if (next >= '0' && next <= '7') {
        read_code(literal, writer, 8, 1, 3);
    } else if (next == 'x' || next == 'u' || next == 'U') {
        size_t digits = next == 'x' ? 2 : next == 'u' ? 4 : 8;
        lexer->at++;
        read_code(literal, writer, 16, digits, digits);
    } else if (next == 'N') {
        fail(literal, "\\N{...} is not supported in a string: write the character, or \\u");
    } else {
        write_string(writer, "\\");
    }
}

/* What has been written, as a constant that ends with NUL. It starts the writer afresh. */
static Syntax *flush(const Literal *literal, Writer *writer) {
    write_character(writer, 0);
    Value text = writer_finish(writer);
    text.text.length -= is_given(text);
    *writer = (Writer){writer->py};
    return constant_new(literal->parser, text, literal->start);
}

static void read_parts(const Literal *literal, Syntax *parts, Writer *writer, bool is_format);

/* Moves to just past the first character of the token that the lexer has read ahead. */
static char reclaim_token(Lexer *lexer) {
    if (lexer->token.kind != TOKEN_FIXED)
        return 0;
    lexer->at = lexer->token.text.bytes + 1;
    return lexer->at[-1];
}

static Syntax *read_format(const Literal *literal) {
    Parser *parser = literal->parser;
    Syntax *format = node_new(parser, SYNTAX_FSTRING, literal->start);
    Writer writer = {&parser->lexer.py};
    if (descend(parser)) {
        read_parts(literal, format, &writer, true);
        parser->depth--;
    }
    return adopt(parser, format, flush(literal, &writer));
}

/* It starts after the opening brace. */
static void read_field(const Literal *literal, Syntax *parts, Writer *writer) {
    Parser *parser = literal->parser;
    Lexer *lexer = &parser->lexer;
    const char *source = lexer->at;
    size_t brackets = lexer->brackets++;
    lexer_advance(lexer);
    Syntax *value = parse_expressions(parser);
    Syntax *field = node_with(parser, SYNTAX_FIELD, value->location, value);
    bool shows_source = take(parser, "=");
    if (shows_source && !parser_failed(parser))
        write_text(writer, (Text){source, (size_t)(lexer->token.text.bytes - source)});
    if (take(parser, "!")) {
        const char *conversion = expect_name(parser)->name;
        if (strcmp(conversion, "r") != 0 && strcmp(conversion, "s") != 0)
            fail(literal, "an f-string supports only the conversions !r and !s");
        field->conversion = conversion[0];
    }
    char next = reclaim_token(lexer);
    if (next == ':')
        adopt(parser, field, read_format(literal));
    else if (next != '}')
        fail_unexpected(parser, "the `}` of an f-string's field");
    else if (shows_source && !field->conversion)
        field->conversion = 'r';
    lexer->brackets = brackets;
    adopt(parser, parts, flush(literal, writer));
    adopt(parser, parts, field);
}

/* Reads past the closing quotes, or the brace that ends a field's format. The text since the last
 * field is left in the writer. */
static void read_parts(const Literal *literal, Syntax *parts, Writer *writer, bool is_format) {
    Lexer *lexer = &literal->parser->lexer;
    while (!parser_failed(literal->parser)) {
        const char *at = lexer->at;
        bool is_closed = strncmp(at, literal->quotes.bytes, literal->quotes.length) == 0;
        bool is_brace = literal->has_fields && (*at == '{' || *at == '}');
        if (is_format ? *at == '}' : is_closed) {
            lexer->at += is_format ? 1 : literal->quotes.length;
            return;
        }
        if (!*at || is_closed || (*at == '\n' && literal->quotes.length == 1)) {
            fail(literal, is_closed ? "SyntaxError: an f-string's field has no `}`"
                                    : "SyntaxError: unterminated string");
            return;
        }
        lexer->at++;
        if (*at == '\\') {
            read_escape(literal, writer);
        } else if (!is_brace || (at[1] == *at && !is_format)) {
            write_text(writer, (Text){at, 1});
            lexer->at += is_brace;
        } else if (*at == '{') {
            read_field(literal, parts, writer);
        } else {
            fail(literal, "SyntaxError: a single `}` in an f-string must be written `}}`");
        }
    }
}

static Literal open_literal(Parser *parser) {
    Text token = parser->lexer.token.text;
    Text prefix = {token.bytes, strcspn(token.bytes, "'\"")};
    Literal literal = {parser, here(parser), text_between(token, prefix.length, token.length)};
    for (size_t i = 0; i < prefix.length; i++) {
        int letter = tolower((unsigned char)prefix.bytes[i]);
        literal.is_raw |= letter == 'r';
        literal.has_fields |= letter == 'f';
        if (letter == 'b')
            fail(&literal, "bytes literals are not supported: use a str");
    }
    if (prefix.length == 2 && !(literal.is_raw && literal.has_fields))
        fail(&literal, "SyntaxError: the string has an invalid prefix");
    return literal;
}

Syntax *parse_strings(Parser *parser) {
    Literal first = open_literal(parser);
    Syntax parts = {SYNTAX_FSTRING, .location = first.start};
    Writer writer = {&parser->lexer.py};
    while (is_at_kind(parser, TOKEN_QUOTE)) {
        Literal literal = open_literal(parser);
        read_parts(&literal, &parts, &writer, false);
        lexer_advance(&parser->lexer);
    }
    Syntax *tail = flush(&first, &writer);
    if (!parts.first)
        return tail;
    Syntax *node = node_new(parser, SYNTAX_FSTRING, first.start);
    *node = *adopt(parser, &parts, tail);
    return node;
}
