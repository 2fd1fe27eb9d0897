#include "api/codec/csv/cells.h"

#include "core/number/read.h"

#include <assert.h>
#include <ctype.h>
#include <math.h>

/* In the order of their bits. Where the first few lead a number, a comma separates thousands. */
static const char *const units[] = {"%",  "$",   "£",  "¥",  "₹",  "₩",   "€",   "₽", "₺",  "₪",
                                    "R$", "US$", "kr", "zł", "Kč", "USD", "EUR", "GBP", "CHF"};
enum { UNITS_WITH_POINT = (CELL_CURRENCY << 5) - CELL_CURRENCY };
static_assert((uint64_t)CELL_PERCENT << COUNT_OF(units) <= 1U << 31, "each unit has a bit");

/* A number as people write it, in parts. */
typedef struct Numeral {
    Text digits; /* all that lies inside the sign and the unit */
    bool is_negative, unit_leads;
    CellKinds unit;
    Text whole, fraction, exponent; /* the first with its separators, the last with its letter */
    size_t groups;                  /* of three digits, after the first few */
} Numeral;

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

typedef enum Side { FRONT, BACK } Side;

static ALWAYS_INLINE bool take(Text *text, Side side, const char *word) {
    size_t length = strlen(word);
    if (text->length < length ||
        memcmp(text->bytes + (side == BACK ? text->length - length : 0), word, length) != 0)
        return false;
    *text = (Text){text->bytes + (side == FRONT ? length : 0), text->length - length};
    return true;
}

static ALWAYS_INLINE Text take_digits(Text *text) {
    Text digits = {text->bytes, 0};
    while (digits.length < text->length && is_digit(text->bytes[digits.length]))
        digits.length++;
    *text = (Text){text->bytes + digits.length, text->length - digits.length};
    return digits;
}

static ALWAYS_INLINE void take_spaces(Text *text, Side side) {
    while (take(text, side, " ") || take(text, side, "\u00A0") || take(text, side, "\u202F"))
        continue;
}

static void take_unit(Numeral *numeral, Side side) {
    Text *text = &numeral->digits;
    if (text->length == 0 || is_digit(text->bytes[side == FRONT ? 0 : text->length - 1]))
        return;
#pragma GCC unroll 32 /* so that each unit is a constant */
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (!numeral->unit && (i > 0 || side == BACK) && take(text, side, units[i])) {
            numeral->unit = (CellKinds)CELL_PERCENT << i;
            numeral->unit_leads = side == FRONT;
        }
    if (numeral->unit)
        take_spaces(text, side);
}

/* Takes off a sign or an accountant's brackets, and a unit inside or outside them. */
static void take_wrapping(Numeral *numeral) {
    Text *text = &numeral->digits;
    for (Side side = FRONT; side <= BACK; side++) {
        take_spaces(text, side);
        take_unit(numeral, side);
    }
    Text inside = *text;
    if (numeral->unit & CELLS_MONEY && text_is(*text, "-"))
        *text = text_of("0"); /* as Excel's accounting format shows it */
    else if ((numeral->is_negative = take(&inside, FRONT, "(") && take(&inside, BACK, ")")))
        *text = text_trimmed(inside);
    else if (!take(text, FRONT, "+"))
        numeral->is_negative = take(text, FRONT, "-") || take(text, FRONT, "\u2212");
    take_unit(numeral, FRONT);
    take_unit(numeral, BACK);
}

/* Most cells are bare numbers or words, which their ends show. */
static ALWAYS_INLINE Numeral unwrap(Text cell) {
    size_t minus = cell.length > 1 && *cell.bytes == '-';
    if (cell.length == 0 ||
        (is_digit(cell.bytes[minus]) && is_digit(cell.bytes[cell.length - 1])) ||
        (is_letter(*cell.bytes) && is_letter(cell.bytes[cell.length - 1])))
        return (Numeral){{cell.bytes + minus, cell.length - minus}, minus};
    Numeral numeral = {cell};
    take_wrapping(&numeral);
    return numeral;
}

/* Groups of three digits, each after the same separator. */
static ALWAYS_INLINE size_t take_groups(Text *text, char decimal) {
    const char *const separators[] = {
        decimal == '.' ? "," : ".", "'", "\u2019", " ", "\u00A0", "\u202F"};
    size_t groups = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < COUNT_OF(separators) && groups == 0; i++)
        for (Text ahead = *text;
             take(&ahead, FRONT, separators[i]) && take_digits(&ahead).length == 3;) {
            *text = ahead;
            groups++;
        }
    return groups;
}

static bool could_lead_groups(Text digits) {
    return digits.length >= 1 && digits.length <= 3 && *digits.bytes != '0';
}

static ALWAYS_INLINE bool parse_digits(Numeral *numeral, char decimal) {
    Text text = numeral->digits;
    numeral->whole = take_digits(&text);
    bool may_be_grouped =
        text.length > 3 && *text.bytes != decimal && could_lead_groups(numeral->whole);
    numeral->groups = may_be_grouped ? take_groups(&text, decimal) : 0;
    numeral->whole.length = (size_t)(text.bytes - numeral->whole.bytes);
    bool has_mark = decimal == '.' ? take(&text, FRONT, ".") : take(&text, FRONT, ",");
    numeral->fraction = has_mark ? take_digits(&text) : text_of("");
    numeral->exponent = text;
    if (!numeral->unit && (take(&text, FRONT, "e") || take(&text, FRONT, "E"))) {
        if (!take(&text, FRONT, "+"))
            take(&text, FRONT, "-");
        if (take_digits(&text).length == 0)
            return false;
    }
    return text.length == 0 && numeral->whole.length + numeral->fraction.length > 0;
}

/* The kind of a cell that is no numeral, and the number that it stands for. */
static ALWAYS_INLINE CellKinds read_word(Text cell, Numeral numeral, Text *number) {
    static const struct {
        const char *spelling, *number;
        CellKinds kind;
    } words[] = {
        {"NaN", "NaN", CELL_MISSING},        {"inf", "Infinity", CELL_REAL},
        {"Infinity", "Infinity", CELL_REAL}, {"", "NaN", CELL_EMPTY},
        {"NA", "NaN", CELL_MISSING},         {"N/A", "NaN", CELL_MISSING},
        {"#N/A", "NaN", CELL_MISSING},       {"#NA", "NaN", CELL_MISSING},
        {"<NA>", "NaN", CELL_MISSING},       {"null", "NaN", CELL_MISSING},
        {"None", "NaN", CELL_MISSING},       {"true", "1", CELL_BOOL},
        {"false", "0", CELL_BOOL},
    };
    enum { SIGNED_WORDS = 3 };
    take_spaces(&cell, FRONT);
    take_spaces(&cell, BACK);
    bool is_plain = !numeral.unit && (cell.length == 0 || *cell.bytes != '(');
#pragma GCC unroll 16
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        Text text = i < SIGNED_WORDS ? numeral.digits : cell;
        if (is_plain && text.length == strlen(words[i].spelling) &&
            (text.length == 0 || (*text.bytes | 0x20) == (*words[i].spelling | 0x20)) &&
            text_equals_in_any_case(text, text_of(words[i].spelling))) {
            bool is_lowest = words[i].kind == CELL_REAL && numeral.is_negative;
            *number = text_of(is_lowest ? "-Infinity" : words[i].number);
            return words[i].kind;
        }
    }
    *number = text_of("");
    return CELL_TEXT;
}

/* For a numeral with groups, as read with that decimal mark. */
static ALWAYS_INLINE CellKinds grouped_kind(Numeral numeral, CellKinds mark) {
    Numeral other = numeral;
    if (mark == CELL_COMMA || !parse_digits(&other, ','))
        return numeral.fraction.length > 0 || numeral.unit ? mark | CELL_THOUSANDS : CELL_GROUPED;
    if (other.groups > 0)
        return numeral.unit ? CELL_WHOLE : CELL_GROUPED;
    return numeral.unit_leads && numeral.unit & UNITS_WITH_POINT ? CELL_POINT | CELL_THOUSANDS
                                                                 : CELL_UNSURE_COMMA;
}

CellKinds cell_kind(Text cell) {
    Text rest = cell; /* the commonest numbers, dates and codes need no closer look */
    take(&rest, FRONT, "-");
    if (take_digits(&rest).length > 0) {
        if (rest.length == 0)
            return CELL_WHOLE;
        char mark = *rest.bytes++;
        size_t places = --rest.length;
        if ((mark == '.' || mark == ',') && places > 0 && places != 3 &&
            take_digits(&rest).length == places)
            return mark == '.' ? CELL_POINT : CELL_COMMA;
        if (mark == '-' || mark == '/' || mark == ':')
            return CELL_TEXT;
    } else if (cell.length > 1 && is_letter(*cell.bytes) && is_digit(cell.bytes[1])) {
        return CELL_TEXT;
    }
    Numeral numeral = unwrap(cell);
    CellKinds kind = parse_digits(&numeral, '.') ? CELL_POINT : CELL_COMMA;
    if (kind == CELL_COMMA && !parse_digits(&numeral, ','))
        return read_word(cell, numeral, &(Text){0});
    if (numeral.groups > 0)
        kind = grouped_kind(numeral, kind);
    else if (kind == CELL_POINT && numeral.fraction.length == 0)
        kind = numeral.exponent.length > 0 ? CELL_REAL : CELL_WHOLE;
    else if (kind == CELL_POINT && numeral.fraction.length == 3 && numeral.exponent.length == 0 &&
             could_lead_groups(numeral.whole))
        kind = CELL_UNSURE_POINT;
    return kind | numeral.unit;
}

bool cell_is_error(Text cell) {
    return cell.length > 2 && *cell.bytes == '#' && isupper((unsigned char)cell.bytes[1]) &&
           !islower((unsigned char)cell.bytes[2]);
}

bool cell_reads_like_name(Text cell) {
    for (size_t i = 0; i < cell.length && !is_digit(cell.bytes[i]); i++) {
        unsigned char byte = (unsigned char)cell.bytes[i];
        if (isalpha(byte) || (byte > 0xC2 && byte != 0xE2)) /* C2 and E2 start signs and dashes */
            return !cell_is_error(cell);
    }
    return false;
}

Text cell_respelled(char *out, Text cell, char decimal) {
    Numeral numeral = unwrap(cell);
    if (!parse_digits(&numeral, decimal)) {
        read_word(cell, numeral, &cell);
        return cell;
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
    /* A division by 100 would round a second time. */
    Text exponent = numeral.unit == CELL_PERCENT ? text_of("e-2") : numeral.exponent;
    end = mempcpy(end, exponent.bytes, exponent.length);
    return (Text){out, (size_t)(end - out)};
}

double cell_number(Text cell, char decimal) {
    char room[64];
    double value;
    if (cell.length + RESPELLING_SLACK > sizeof room)
        return NAN;
    if (!decimal)
        decimal = memchr(cell.bytes, ',', cell.length) ? ',' : '.';
    Text number = cell_respelled(room, cell, decimal);
    return number_read(&value, DTYPE_FLOAT64, number, false) == FITS ? value : NAN;
}
