/* Python's str, and turning any value into one. */
#pragma once

#include "api/program/python/objects.h"

extern const Function str_methods[];

static inline Value text_value(Text lasting) {
    return (Value){&str_type, .text = lasting};
}

static inline Text text_between(Text text, size_t start, size_t end) {
    return (Text){text.bytes + start, end - start};
}

/* Pays for one pass over a text. */
static inline bool spend_on_text(Python *py, Text text) {
    return python_spend(py, 1 + text.length / BYTES_PER_STEP);
}

size_t character_count(Text text);

/* Where a character starts, or the text's length if it has too few. */
size_t character_offset(Text text, size_t position);

/* The first `part` at or after `start`. SIZE_MAX if there is none, and on failure. */
size_t text_search(Python *py, Text text, Text part, size_t start);

/* Without the white space that Python sees at either end. */
Text text_stripped(Text text);

/* Whether it is among the letters beyond ASCII that are known to print, to be allowed in names, and
 * to be left alone when Python normalises those. */
bool is_known_letter(uint32_t code);

/* A str in the making. A failure is the task's, and writer_finish passes it on. */
typedef struct Writer {
    Python *py;
    char *bytes;
    size_t length, capacity;
} Writer;

void write_text(Writer *writer, Text text);
void write_repeated(Writer *writer, Text text, size_t times);
void write_character(Writer *writer, uint32_t code);
void write_str(Writer *writer, Value str);
Value writer_finish(const Writer *writer);

static inline void write_string(Writer *writer, const char *string) {
    write_text(writer, text_of(string));
}

Value python_str(Python *py, Value value);
Value python_repr(Python *py, Value value);

/* After the conversion 'r' or 's' of a field, or 0 for none. */
Value python_convert(Python *py, Value value, char conversion);

/* `template % values` and `template.format(*values, **named)`. */
Value format_with_percent(Python *py, Text template, Value values);
Value format_with_braces(Python *py, Text template, const Sequence *values, Value named);

/* What a format specification says. */
typedef struct Format {
    Text fill;
    char align, sign, grouping, type; /* 0 if they are left out */
    bool is_alternate, drops_negative_zero;
    size_t width;
    int precision; /* -1 if it is left out */
} Format;

/* Takes the digits at `*at`, if any. A vast number comes out as one that no str has room for. */
int take_count(Text text, size_t *at);

/* For a bool, an int, a float or a str. */
Value format_scalar(Python *py, Value value, Format format);

enum { MAX_PRECISION = 400, MAX_DIGITS_LENGTH = 320 + MAX_PRECISION };

/* These write a magnitude with no sign, padding or grouping, and end it with NUL. */
void print_integer(char out[MAX_DIGITS_LENGTH], uint128_t magnitude, unsigned base);
void print_real(char out[MAX_DIGITS_LENGTH], double magnitude, const Format *format);
