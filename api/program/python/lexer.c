/* Lines, indentation, words, numbers and symbols. */
#include "api/program/python/lexer.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

enum { TAB_WIDTH = 8 };

static const char *const keywords[] = {
    "False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
    "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
    "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
    "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield",
};

/* The longer come first. */
static const char *const long_symbols[] = {
    "**=", "//=", ">>=", "<<=", "...", "**", "//", "<<", ">>", "<=", ">=", "==",
    "!=",  "->",  ":=",  "+=",  "-=",  "*=", "/=", "%=", "@=", "&=", "|=", "^=",
};

void lexer_fail(Lexer *lexer, const Location *location, const char *format, ...) {
    Task *task = lexer->py.task;
    if (!task->failed) {
        char detail[sizeof task->error.detail];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(detail, sizeof detail, format, arguments);
        va_end(arguments);
        Location *copy = task_allocate_raw(task, sizeof *copy);
        if (copy) {
            *copy = *location;
            task_fail(task, ERROR_BAD_PROGRAM, copy, "%s", detail);
        }
    }
    lexer->token.kind = TOKEN_END;
}

/* Starts a token here. */
static void mark(Lexer *lexer) {
    for (; lexer->located < lexer->at; lexer->located++) {
        bool ends_line = *lexer->located == '\n';
        lexer->location.line += ends_line;
        lexer->location.column =
            ends_line ? 1 : lexer->location.column + ((*lexer->located & 0xC0) != 0x80);
    }
    lexer->token.location = lexer->location;
    lexer->token.text = (Text){lexer->at, 0};
}

static void emit(Lexer *lexer, TokenKind kind, size_t length) {
    lexer->token.kind = kind;
    lexer->token.text.length = length;
    lexer->at += length;
}

/* Moves to the first token of the next line that has any. */
static Indentation skip_blank_lines(Lexer *lexer) {
    for (Indentation found = {0};; lexer->at++) {
        if (*lexer->at == '#')
            lexer->at += strcspn(lexer->at, "\n");
        if (*lexer->at == ' ')
            found = (Indentation){found.columns + 1, found.characters + 1};
        else if (*lexer->at == '\t')
            found = (Indentation){round_up(found.columns + 1, TAB_WIDTH), found.characters + 1};
        else if (*lexer->at == '\n' || *lexer->at == '\f')
            found = (Indentation){0};
        else
            return found;
    }
}

/* True if the line opens a block. Those that it closes become pending. */
static bool read_indentation(Lexer *lexer) {
    Indentation found = skip_blank_lines(lexer);
    mark(lexer);
    if (lexer->level_count == 0)
        lexer->levels[lexer->level_count++] = found;
    if (!*lexer->at)
        found = lexer->levels[0];
    const Indentation *level = &lexer->levels[lexer->level_count - 1];
    if (found.columns > level->columns && found.characters > level->characters) {
        if (lexer->level_count < MAX_INDENTATION)
            lexer->levels[lexer->level_count++] = found;
        else
            lexer_fail(lexer, &lexer->location, "blocks are nested more than %d deep",
                       MAX_INDENTATION);
        return true;
    }
    for (; level > lexer->levels && found.columns < level->columns; level--) {
        lexer->level_count--;
        lexer->pending_dedents++;
    }
    if (found.columns != level->columns || found.characters != level->characters)
        lexer_fail(lexer, &lexer->location,
                   "IndentationError: this line's spaces and tabs match those of no outer block");
    return false;
}

static void skip_space(Lexer *lexer) {
    for (;; lexer->at++) {
        if (*lexer->at == '#')
            lexer->at += strcspn(lexer->at, "\n");
        char next = *lexer->at;
        if (next == '\\' && lexer->at[1] == '\n')
            lexer->at++;
        else if (next != ' ' && next != '\t' && next != '\f' && (next != '\n' || !lexer->brackets))
            return;
    }
}

/* The character at a position of the text, which is valid, and how long it is. */
static uint32_t character_at(const char *at, size_t *length) {
    *length = 0;
    return utf8_take((Text){at, strnlen(at, 4)}, length);
}

static size_t word_length(const char *start) {
    const char *at = start;
    for (size_t length = 1;; at += length, length = 1)
        if (*at & 0x80 ? !is_known_letter(character_at(at, &length))
                       : !isalnum((unsigned char)*at) && *at != '_')
            return (size_t)(at - start);
}

static bool is_quote(char character) {
    return character == '"' || character == '\'';
}

static void read_quote(Lexer *lexer, size_t prefix) {
    const char *quote = lexer->at + prefix;
    emit(lexer, TOKEN_QUOTE, prefix + (quote[1] == quote[0] && quote[2] == quote[0] ? 3 : 1));
}

static void read_word(Lexer *lexer, Text word) {
    if (is_quote(word.bytes[word.length]) && word.length <= 2 &&
        strspn(word.bytes, "rRfFuUbB") == word.length) {
        read_quote(lexer, word.length);
        return;
    }
    bool is_keyword = false;
    for (size_t i = 0; i < COUNT_OF(keywords) && !is_keyword; i++)
        is_keyword = keywords[i][0] == word.bytes[0] && text_is(word, keywords[i]);
    emit(lexer, is_keyword ? TOKEN_FIXED : TOKEN_NAME, word.length);
}

static size_t decimal_length(const char *at, bool *is_float) {
    static const char digits[] = "0123456789_";
    size_t whole = strspn(at, digits), length = whole;
    if (at[length] == '.')
        length += 1 + strspn(at + length + 1, digits);
    if (at[length] == 'e' || at[length] == 'E') {
        size_t first = length + 1 + (at[length + 1] == '+' || at[length + 1] == '-');
        if (isdigit((unsigned char)at[first]))
            length = first + strspn(at + first, digits);
    }
    *is_float = length > whole;
    return length;
}

static void read_number(Lexer *lexer) {
    const char *at = lexer->at;
    int base = base_of_prefix((Text){at, 2});
    bool is_float = false;
    Text numeral = {at, base == 10 ? decimal_length(at, &is_float) : word_length(at)};
    bool is_imaginary = base == 10 && (at[numeral.length] == 'j' || at[numeral.length] == 'J');
    is_float |= is_imaginary;
    Value number = is_float ? float_from_digits(&lexer->py, numeral)
                            : int_from_digits(&lexer->py, numeral, base);
    Label shown = text_label(numeral);
    lexer->token.number = is_imaginary ? complex_value(0, number.real) : number;
    emit(lexer, TOKEN_NUMBER, numeral.length + is_imaginary);
    if (!is_given(number) || (base == 10 && !is_float && *at == '0' && number.integer != 0))
        lexer_fail(lexer, &lexer->location, "SyntaxError: %s is not a valid number", shown.text);
}

static void read_symbol(Lexer *lexer) {
    char first = *lexer->at;
    for (size_t i = 0; i < COUNT_OF(long_symbols); i++) {
        const char *symbol = long_symbols[i];
        if (symbol[0] == first && strncmp(lexer->at, symbol, strlen(symbol)) == 0) {
            emit(lexer, TOKEN_FIXED, strlen(symbol));
            return;
        }
    }
    if (!strchr("()[]{},:;.=+-*/%@&|^~<>!", first)) {
        size_t length;
        uint32_t code = character_at(lexer->at, &length);
        lexer_fail(lexer, &lexer->location,
                   "SyntaxError: the character '%s' (U+%04X) is not allowed here",
                   text_label((Text){lexer->at, length}).text, code);
        return;
    }
    lexer->brackets += first == '(' || first == '[' || first == '{';
    lexer->brackets -= lexer->brackets && (first == ')' || first == ']' || first == '}');
    emit(lexer, TOKEN_FIXED, 1);
}

static void read_token(Lexer *lexer) {
    skip_space(lexer);
    mark(lexer);
    const char *at = lexer->at;
    size_t length;
    if (!*at) {
        emit(lexer, TOKEN_END, 0);
    } else if (*at == '\n') {
        lexer->is_line_start = true;
        emit(lexer, TOKEN_NEWLINE, 1);
    } else if (isdigit((unsigned char)at[*at == '.'])) {
        read_number(lexer);
    } else if (is_quote(*at)) {
        read_quote(lexer, 0);
    } else if ((length = word_length(at)) > 0) {
        read_word(lexer, (Text){at, length});
    } else {
        read_symbol(lexer);
    }
}

void lexer_advance(Lexer *lexer) {
    bool starts_line = lexer->is_line_start;
    lexer->is_line_start = false;
    if (!python_spend(&lexer->py, 1)) {
        lexer->token.kind = TOKEN_END;
        return;
    }
    if (starts_line && read_indentation(lexer)) {
        emit(lexer, TOKEN_INDENT, 0);
    } else if (lexer->pending_dedents > 0) {
        lexer->pending_dedents--;
        emit(lexer, TOKEN_DEDENT, 0);
    } else {
        read_token(lexer);
    }
    if (python_failed(&lexer->py))
        lexer->token.kind = TOKEN_END;
}

/* A copy in which every line, the last too, ends with LF. It stops short of a byte that no program
 * may hold, and then sets `*is_cut`. */
static char *normalise(Task *task, Text text, bool *is_cut) {
    char *copy = task_allocate(task, text.length + 2, 1), *out = copy;
    for (size_t at = 0, length; copy && at < text.length; at += length) {
        length = utf8_character_length(text_between(text, at, text.length));
        if ((*is_cut = length == 0 || !text.bytes[at]))
            return copy;
        if (text.bytes[at] != '\r')
            out = mempcpy(out, text.bytes + at, length);
        else if (at + 1 == text.length || text.bytes[at + 1] != '\n')
            *out++ = '\n';
    }
    if (copy)
        *out = '\n';
    return copy;
}

void lexer_start(Lexer *lexer, Task *task, Text text, const Location *parent) {
    *lexer = (Lexer){
        .py = {task, &lexer->location, .steps_left = SIZE_MAX},
        .is_line_start = true,
        .location = {parent, .line = 1, .column = 1},
    };
    if (text.length > MAX_PROGRAM_LENGTH) {
        lexer_fail(lexer, &lexer->location,
                   "a program's text may have at most %s: send data as feeds",
                   size_label(MAX_PROGRAM_LENGTH).text);
        return;
    }
    bool is_cut = false;
    lexer->at = lexer->located = normalise(task, text_unmarked(text), &is_cut);
    if (is_cut) {
        lexer->at += strlen(lexer->at);
        mark(lexer);
        lexer_fail(lexer, &lexer->location, "a program's text must be UTF-8, with no NUL");
    }
    lexer_advance(lexer);
}
