#include "api/codec/csv/cells.h"

#include <ctype.h>

#define NO_BREAK_SPACE "\xC2\xA0"

/* A number as people write it, in parts. */
typedef struct Numeral {
    bool is_negative;
    Text whole, fraction; /* the first with its separators */
    Text exponent;        /* with its letter */
    size_t groups;        /* of three digits, after the first few */
} Numeral;

typedef struct Cursor {
    const char *at, *end;
} Cursor;

static ALWAYS_INLINE bool take(Cursor *cursor, const char *word) {
    size_t length = strlen(word);
    bool found = (size_t)(cursor->end - cursor->at) >= length && !memcmp(cursor->at, word, length);
    cursor->at += found ? length : 0;
    return found;
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_graphic(char c) {
    return (signed char)c > ' ';
}

static ALWAYS_INLINE Text take_digits(Cursor *cursor) {
    const char *start = cursor->at;
    while (cursor->at < cursor->end && is_digit(*cursor->at))
        cursor->at++;
    return (Text){start, (size_t)(cursor->at - start)};
}

/* Whether it was a minus. */
static ALWAYS_INLINE bool take_sign(Cursor *cursor) {
    if (take(cursor, "\u2212"))
        return true;
    bool is_minus = cursor->at < cursor->end && *cursor->at == '-';
    cursor->at += is_minus | (cursor->at < cursor->end && *cursor->at == '+');
    return is_minus;
}

static bool take_group(Cursor *cursor, char decimal) {
    Cursor ahead = *cursor;
    bool found = ((decimal == '.' ? take(&ahead, ",") : take(&ahead, ".")) || take(&ahead, " ") ||
                  take(&ahead, "'") || take(&ahead, "\u2019") || take(&ahead, NO_BREAK_SPACE) ||
                  take(&ahead, "\u202F")) &&
                 take_digits(&ahead).length == 3;
    *cursor = found ? ahead : *cursor;
    return found;
}

static bool could_lead_groups(Text digits) {
    return digits.length >= 1 && digits.length <= 3 && *digits.bytes != '0';
}

static ALWAYS_INLINE bool parse_numeral(Text text, char decimal, Numeral *numeral) {
    Cursor cursor = {text.bytes, text.bytes + text.length};
    *numeral = (Numeral){take_sign(&cursor), .fraction = {"", 0}};
    numeral->whole = take_digits(&cursor);
    if (cursor.at < cursor.end && *cursor.at != decimal && could_lead_groups(numeral->whole)) {
        while (take_group(&cursor, decimal))
            numeral->groups++;
        numeral->whole.length = (size_t)(cursor.at - numeral->whole.bytes);
    }
    if (decimal == '.' ? take(&cursor, ".") : take(&cursor, ","))
        numeral->fraction = take_digits(&cursor);
    numeral->exponent = (Text){cursor.at, (size_t)(cursor.end - cursor.at)};
    if (take(&cursor, "e") || take(&cursor, "E")) {
        cursor.at += cursor.at < cursor.end && (*cursor.at == '+' || *cursor.at == '-');
        if (take_digits(&cursor).length == 0)
            return false;
    }
    return cursor.at == cursor.end && numeral->whole.length + numeral->fraction.length > 0;
}

typedef struct Word {
    const char *spelling, *number;
    CellKind kind;
} Word;

static const Word *find_word(Text text) {
    static const Word words[] = {
        {"", "NaN", CELL_EMPTY},           {"NA", "NaN", CELL_MISSING},
        {"N/A", "NaN", CELL_MISSING},      {"#N/A", "NaN", CELL_MISSING},
        {"NaN", "NaN", CELL_MISSING},      {"-NaN", "NaN", CELL_MISSING},
        {"null", "NaN", CELL_MISSING},     {"true", "1", CELL_BOOL},
        {"false", "0", CELL_BOOL},         {"inf", "Infinity", CELL_WHOLE},
        {"+inf", "Infinity", CELL_WHOLE},  {"Infinity", "Infinity", CELL_WHOLE},
        {"-inf", "-Infinity", CELL_WHOLE}, {"-Infinity", "-Infinity", CELL_WHOLE},
    };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if ((text.length == 0 || (*text.bytes | 0x20) == (*words[i].spelling | 0x20)) &&
            text_equals_in_any_case(text, text_of(words[i].spelling)))
            return &words[i];
    return NULL;
}

/* Plain spaces are left only inside quotes. */
static ALWAYS_INLINE Text unpadded(Text cell) {
    if (cell.length > 0 && is_digit(cell.bytes[cell.length - 1]) && is_graphic(*cell.bytes))
        return cell;
    Cursor cursor = {cell.bytes, cell.bytes + cell.length};
    while (take(&cursor, NO_BREAK_SPACE))
        continue;
    while (cursor.end - cursor.at >= 2 && memcmp(cursor.end - 2, NO_BREAK_SPACE, 2) == 0)
        cursor.end -= 2;
    return text_trimmed((Text){cursor.at, (size_t)(cursor.end - cursor.at)});
}

CellKind cell_kind(Text cell) {
    Text text = unpadded(cell);
    Numeral numeral, other;
    bool has_point = parse_numeral(text, '.', &numeral);
    if (!has_point && !parse_numeral(text, ',', &numeral)) {
        const Word *word = find_word(text);
        return word ? word->kind : CELL_TEXT;
    }
    if (numeral.groups > 0)
        return has_point && parse_numeral(text, ',', &other) && other.groups == 0
                   ? CELL_UNSURE_COMMA
                   : CELL_GROUPED;
    if (!has_point)
        return CELL_COMMA;
    if (numeral.fraction.length == 3 && could_lead_groups(numeral.whole) &&
        numeral.exponent.length == 0)
        return CELL_UNSURE_POINT;
    return numeral.fraction.length > 0 ? CELL_POINT : CELL_WHOLE;
}

/* In UTF-8, currency signs and dashes start with C2 or E2. */
static bool starts_letter(unsigned char byte) {
    return isalpha(byte) || (byte > 0xC2 && byte != 0xE2);
}

bool cell_reads_like_name(Text cell) {
    if (cell.length > 1 && *cell.bytes == '#' && isupper((unsigned char)cell.bytes[1]))
        return false;
    for (size_t i = 0; i < cell.length && !is_digit(cell.bytes[i]); i++)
        if (starts_letter((unsigned char)cell.bytes[i]))
            return true;
    return false;
}

Text cell_respelled(char *out, Text cell, char decimal) {
    Text text = unpadded(cell);
    Numeral numeral;
    if (!parse_numeral(text, decimal, &numeral)) {
        const Word *word = find_word(text);
        return text_of(word ? word->number : "");
    }
    *out = '-';
    char *first = out + numeral.is_negative, *end = first;
    for (size_t i = 0; i < numeral.whole.length; i++) {
        char c = numeral.whole.bytes[i];
        if (is_digit(c) && (c != '0' || end > first))
            *end++ = c;
    }
    if (end == first)
        *end++ = '0';
    if (numeral.fraction.length > 0)
        end = mempcpy(mempcpy(end, ".", 1), numeral.fraction.bytes, numeral.fraction.length);
    end = mempcpy(end, numeral.exponent.bytes, numeral.exponent.length);
    return (Text){out, (size_t)(end - out)};
}
