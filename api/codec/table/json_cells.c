#include "api/codec/table/json_cells.h"

#include "api/codec/json/lexer.h"
#include "core/number/read.h"

enum {
    TOKEN_NUMBER = 1,
    TOKEN_BOOL = 2,
    TOKEN_TEXT = 4,
    TOKEN_EMPTY = 8,      /* "", which is missing in any column */
    TOKEN_NON_FINITE = 16 /* "NaN" or "Infinity": a number, unless it stands among text */
};

static TokenKinds string_kind(Text string) {
    if (string.length == 0)
        return TOKEN_EMPTY;
    bool could_be_word = *string.bytes == 'N' || *string.bytes == 'I' || *string.bytes == '-';
    return could_be_word && number_is_non_finite(string, &(double){0}) ? TOKEN_NON_FINITE
                                                                       : TOKEN_TEXT;
}

bool token_to_cell(Text token, Unescaping *unescaping, Text *cell, TokenKinds *kinds) {
    char first = *token.bytes;
    if (first != '"') {
        bool is_missing = first == 'n' || first == 'N'; /* Python writes a bare NaN */
        *cell = (Text){token.bytes, is_missing ? 0 : token.length};
        *kinds |= is_missing ? 0 : first == 't' || first == 'f' ? TOKEN_BOOL : TOKEN_NUMBER;
        return true;
    }
    *cell = (Text){token.bytes + 1, token.length - 2};
    if (memchr(cell->bytes, '\\', cell->length)) {
        char *room = unescaping_room(unescaping, token.length);
        if (!room)
            return false;
        *cell = (Text){room, string_unescape(room, token)};
    }
    *kinds |= string_kind(*cell);
    return true;
}

bool guess_by_tokens(const Draft *draft, DraftColumn *column, TokenKinds kinds) {
    static const DType numbers[] = {DTYPE_FLOAT64, DTYPE_INT64, DTYPE_UINT64, 0};
    TokenKinds plain = kinds & (TOKEN_NUMBER | TOKEN_BOOL | TOKEN_TEXT);
    column->holds_numbers = plain == TOKEN_NUMBER;
    column->guesses = plain == TOKEN_TEXT || kinds == TOKEN_EMPTY ? text_guesses
                      : plain == TOKEN_BOOL                       ? bool_guesses
                                                                  : numbers;
    return !(plain & (plain - 1)) || draft_column_dtype(column) ||
           task_fail(draft->task, ERROR_BAD_DTYPE, NULL,
                     "column \"%s\" of %s mixes %s and %s: expected one of them, or null. Give %s "
                     "to keep them as text, or %s if all stand for numbers",
                     text_label(text_of(column->column.name)).text, draft->title,
                     plain & TOKEN_NUMBER ? "numbers" : "booleans",
                     plain & TOKEN_TEXT ? "strings" : "booleans",
                     dtypes_advice(draft, column, DTYPE_STRING).text,
                     dtypes_advice(draft, column, DTYPE_FLOAT64).text) ||
           offer_dtype(draft, column, DTYPE_STRING) || offer_dtype(draft, column, DTYPE_FLOAT64);
}
