/* JSON's tokens, and errors that point into the client's own text. */
#pragma once

#include "core/base/text.h"
#include "core/runtime/task.h"

typedef struct Lexer {
    Task *task;
    Text text;
    const char *origin; /* for messages: "the body" */
} Lexer;

static inline bool is_space(char c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

/* NUL past the end. */
static inline char lexer_peek(const Lexer *lexer, size_t at) {
    return (char)(at < lexer->text.length ? lexer->text.bytes[at] : '\0');
}

static inline size_t lexer_skip_spaces(const Lexer *lexer, size_t at) {
    while (is_space(lexer_peek(lexer, at)))
        at++;
    return at;
}

static inline Text lexer_slice(const Lexer *lexer, size_t begin, size_t end) {
    return (Text){lexer->text.bytes + begin, end - begin};
}

/* Fails with bad_json, giving the line and column of `at`, and what stands there. */
#define lexer_fail(...) visibly_false(lexer_record_error(__VA_ARGS__))
bool lexer_record_error(const Lexer *lexer, size_t at, const char *problem);

/* Where the run of characters that could be a number or a word ends. */
size_t lexer_word_end(const Lexer *lexer, size_t at);

/* Whether it is a number, true, false, null, NaN, Infinity or -Infinity. */
bool word_is_value(Text word);

/* Each checks what starts at `*at`, and moves past it. An array may hold no object. */
bool lexer_string(const Lexer *lexer, size_t *at);
bool lexer_scalar(const Lexer *lexer, size_t *at);
bool lexer_value(const Lexer *lexer, size_t *at);

/* Writes what a checked string stands for, which is shorter than it, and returns the length. */
size_t string_unescape(char *out, Text quoted);

enum { MAX_ESCAPED_NUMBER = 1024 }; /* bytes between the quotes */

/* What stands between a token's quotes, to be read as a number. It is unescaped into `room` if it
 * has escapes. One that is malformed or too long keeps its backslashes, and so is no number. */
Text string_as_number(Text quoted, char room[static MAX_ESCAPED_NUMBER]);
