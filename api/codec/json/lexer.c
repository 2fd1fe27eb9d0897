#include "api/codec/json/lexer.h"

#include "core/number/read.h"

#include <ctype.h>

bool lexer_record_error(const Lexer *lexer, size_t at, const char *problem) {
    const char *text = lexer->text.bytes;
    size_t line = 1, column = 1, start = 0;
    at = min_size(at, lexer->text.length);
    for (const char *next; (next = memchr(text + start, '\n', at - start)); line++)
        start = (size_t)(next - text) + 1;
    for (size_t i = start; i < at; i++)
        column += (text[i] & 0xC0) != 0x80;

    Label found = {"the text ends"};
    if (at < lexer->text.length) {
        size_t end = min_size(at + 20, lexer->text.length);
        while (end > at + 1 && (lexer_peek(lexer, end) & 0xC0) == 0x80)
            end--;
        found = (Label){""};
        label_append(&found, "it reads '%s'", text_label(lexer_slice(lexer, at, end)).text);
    }
    return task_fail(lexer->task, ERROR_BAD_JSON, NULL,
                     "%s is not valid JSON at line %zu, column %zu, where %s: %s", lexer->origin,
                     line, column, found.text, problem);
}

size_t lexer_word_end(const Lexer *lexer, size_t at) {
    for (;; at++) {
        char c = lexer_peek(lexer, at);
        if (!isalnum((unsigned char)c) && c != '-' && c != '+' && c != '.')
            return at;
    }
}

bool word_is_value(Text word) {
    double unused;
    return number_is_well_formed(word) || text_is(word, "true") || text_is(word, "false") ||
           text_is(word, "null") || number_is_non_finite(word, &unused);
}

/* The value of \uXXXX, or -1. */
static long code_unit(Text text) {
    if (text.length < 6 || text.bytes[0] != '\\' || text.bytes[1] != 'u')
        return -1;
    long unit = 0;
    for (size_t i = 2; i < 6; i++) {
        int c = (unsigned char)text.bytes[i];
        if (!isxdigit(c))
            return -1;
        unit = 16 * unit + (isdigit(c) ? c - '0' : (c | 0x20) - 'a' + 10);
    }
    return unit;
}

/* The length of the escape that starts a text, or 0 if it is not one. */
static size_t read_escape(Text text, uint32_t *code) {
    static const char names[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *name = text.length > 1 ? memchr(names, text.bytes[1], sizeof names - 1) : NULL;
    if (name) {
        *code = (uint32_t)meanings[name - names];
        return 2;
    }
    long high = code_unit(text);
    *code = (uint32_t)high;
    if (high < 0xD800 || high > 0xDFFF)
        return high < 0 ? 0 : 6;
    long low = code_unit((Text){text.bytes + 6, text.length - 6});
    *code = (uint32_t)(0x10000 + (high - 0xD800) * 0x400 + (low - 0xDC00));
    return high < 0xDC00 && low >= 0xDC00 && low <= 0xDFFF ? 12 : 0;
}

/* Skips ASCII that needs no second look, eight bytes at a time: base64 can run to megabytes. */
static size_t skip_plain(Text text, size_t at) {
    const uint64_t ones = 0x0101010101010101;
    for (uint64_t word; at + sizeof word <= text.length; at += sizeof word) {
        memcpy(&word, text.bytes + at, sizeof word);
        uint64_t borrows =
            (word - ' ' * ones) | ((word ^ '"' * ones) - ones) | ((word ^ '\\' * ones) - ones);
        uint64_t odd = (borrows | word) & 0x80 * ones;
        if (odd)
            return at + (size_t)__builtin_ctzll(odd) / 8;
    }
    return at;
}

bool lexer_string(const Lexer *lexer, size_t *at) {
    for (size_t next = *at + 1, step;; next += step) {
        next = skip_plain(lexer->text, next);
        if (next >= lexer->text.length)
            return lexer_fail(lexer, *at, "this string is never closed");
        Text rest = lexer_slice(lexer, next, lexer->text.length);
        unsigned char c = (unsigned char)rest.bytes[0];
        if (c == '"') {
            *at = next + 1;
            return true;
        }
        uint32_t code;
        step = c == '\\' ? read_escape(rest, &code) : c < ' ' ? 0 : utf8_character_length(rest);
        if (step == 0)
            return lexer_fail(
                lexer, next,
                c == '\\' ? "expected an escape such as \\n, or \\u and a whole character"
                : c < ' ' ? "a line break or control character in a string needs an escape"
                          : "expected UTF-8");
    }
}

bool lexer_scalar(const Lexer *lexer, size_t *at) {
    if (lexer_peek(lexer, *at) == '"')
        return lexer_string(lexer, at);
    size_t end = lexer_word_end(lexer, *at);
    if (!word_is_value(lexer_slice(lexer, *at, end)))
        return lexer_fail(lexer, *at,
                          "expected a value: a number such as -0.5, a string in double quotes, "
                          "true, false, null, an array or an object");
    *at = end;
    return true;
}

bool lexer_value(const Lexer *lexer, size_t *at) {
    size_t next = *at, depth = 0;
    for (size_t leaves = 1;; leaves++) {
        bool just_opened = false;
        for (; lexer_peek(lexer, next) == '['; depth++, just_opened = true)
            next = lexer_skip_spaces(lexer, next + 1);
        if (!(just_opened && lexer_peek(lexer, next) == ']') && !lexer_scalar(lexer, &next))
            return false;
        for (; depth > 0; depth--, next++) {
            next = lexer_skip_spaces(lexer, next);
            if (lexer_peek(lexer, next) != ']')
                break;
        }
        if (depth == 0) {
            *at = next;
            return true;
        }
        if (lexer_peek(lexer, next) != ',')
            return lexer_fail(lexer, next, "expected ',' or ']'");
        if (leaves % 65536 == 0 && !task_continues(lexer->task))
            return false;
        next = lexer_skip_spaces(lexer, next + 1);
    }
}

size_t string_unescape(char *out, Text quoted) {
    const char *at = quoted.bytes + 1, *end = quoted.bytes + quoted.length - 1, *escape;
    char *next = out;
    while ((escape = memchr(at, '\\', (size_t)(end - at)))) {
        uint32_t code;
        next = mempcpy(next, at, (size_t)(escape - at));
        at = escape + read_escape((Text){escape, (size_t)(end - escape)}, &code);
        next = utf8_put(next, code);
    }
    next = mempcpy(next, at, (size_t)(end - at));
    return (size_t)(next - out);
}

Text string_as_number(Text quoted, char room[static MAX_ESCAPED_NUMBER]) {
    Text inside = {quoted.bytes + 1, quoted.length - 2};
    if (inside.length > MAX_ESCAPED_NUMBER || !memchr(inside.bytes, '\\', inside.length))
        return inside;
    for (size_t at = 0, step; at < inside.length; at += step) {
        uint32_t code;
        Text rest = {inside.bytes + at, inside.length - at};
        step = *rest.bytes == '\\' ? read_escape(rest, &code) : 1;
        if (step == 0)
            return inside;
    }
    return (Text){room, string_unescape(room, quoted)};
}
