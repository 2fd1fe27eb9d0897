/* Cutting a program's text into tokens, one at a time. After a failure every token is the end. */
#pragma once

#include "api/program/python/str.h"

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_NEWLINE,
    TOKEN_INDENT,
    TOKEN_DEDENT,
    TOKEN_NAME,
    TOKEN_FIXED, /* a keyword, an operator or punctuation */
    TOKEN_NUMBER,
    TOKEN_QUOTE, /* the prefix and the quotes that open a string: the parser reads the rest */
} TokenKind;

typedef struct Token {
    TokenKind kind;
    Text text;
    Location location;
    Value number;
} Token;

/* Python wants indentation to compare alike whether a tab is one column wide or eight. */
typedef struct Indentation {
    size_t columns, characters;
} Indentation;

typedef struct Lexer {
    Python py;       /* for the values of literals */
    const char *at;  /* in a text that ends with NUL, and whose lines end with LF */
    Token token;     /* the next one that the parser will take */
    size_t brackets; /* that are open, within which lines do not end */
    bool is_line_start;

    const char *located; /* lines and columns are counted up to here */
    Location location;

    Indentation levels[MAX_INDENTATION];
    size_t level_count, pending_dedents;
} Lexer;

/* Reads the first token. The text may be indented as a whole. */
void lexer_start(Lexer *lexer, Task *task, Text text, const Location *parent);
void lexer_advance(Lexer *lexer);

/* Fails at a location, which it copies. */
void lexer_fail(Lexer *lexer, const Location *location, const char *format, ...) PRINTF_LIKE(3);
