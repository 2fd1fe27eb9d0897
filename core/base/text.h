/* Borrowed bytes. This is also the element of a string tensor. */
#pragma once

#include "core/base/base.h"

#include <string.h>

typedef struct Text {
    const char *bytes; /* not terminated, and may hold NUL */
    size_t length;
} Text;

/* A short string returned by value, to be quoted in a message: `shape_label(shape).text`. */
typedef struct Label {
    char text[160];
} Label;

static inline Text text_of(const char *string) {
    return (Text){string, strlen(string)};
}

static inline bool text_equals(Text a, Text b) {
    return a.length == b.length && (a.length == 0 || memcmp(a.bytes, b.bytes, a.length) == 0);
}

static inline bool text_is(Text text, const char *string) {
    return text_equals(text, text_of(string));
}

/* The case of ASCII letters aside. */
bool text_equals_in_any_case(Text a, Text b);

/* Without a UTF-8 byte order mark at its start. */
Text text_unmarked(Text text);

/* Without spaces and tabs at either end. */
Text text_trimmed(Text text);

/* The length of the UTF-8 character that starts a non-empty text, or 0 if it is malformed. */
size_t utf8_character_length(Text text);
bool utf8_is_valid(Text text);

/* The character at `*at` in a valid text, which it moves past. */
uint32_t utf8_take(Text text, size_t *at);

/* Writes a character, and returns the end. */
char *utf8_put(char *out, uint32_t code);

/* The start of an untrusted text, cut to a length that suits a message. */
Label text_label(Text text);

/* A byte count as people write it: "1.5M". */
Label size_label(size_t bytes);

/* Appends to a label, and ends it with "..." once it is full. */
void label_append(Label *label, const char *format, ...) PRINTF_LIKE(2);
