#include "core/base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

bool text_equals_in_any_case(Text a, Text b) {
    return a.length == b.length && (a.length == 0 || strncasecmp(a.bytes, b.bytes, a.length) == 0);
}

Text text_unmarked(Text text) {
    size_t mark = text.length >= 3 && memcmp(text.bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    return (Text){text.bytes + mark, text.length - mark};
}

Text text_trimmed(Text text) {
    while (text.length > 0 && isblank((unsigned char)text.bytes[0]))
        text = (Text){text.bytes + 1, text.length - 1};
    while (text.length > 0 && isblank((unsigned char)text.bytes[text.length - 1]))
        text.length--;
    return text;
}

size_t utf8_character_length(Text text) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.bytes;
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4 || length > text.length)
        return 0;
    uint32_t code = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3F);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < smallest[length] || code > 0x10FFFF || surrogate ? 0 : length;
}

bool utf8_is_valid(Text text) {
    for (size_t at = 0, step; at < text.length; at += step) {
        step = utf8_character_length((Text){text.bytes + at, text.length - at});
        if (step == 0)
            return false;
    }
    return true;
}

char *utf8_put(char *out, uint32_t code) {
    int following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *out++ = (char)(following ? 0xFF80U >> following | code >> 6 * following : code);
    while (following-- > 0)
        *out++ = (char)(0x80 | (code >> 6 * following & 0x3F));
    return out;
}

uint32_t utf8_take(Text text, size_t *at) {
    size_t length = max_size(1, utf8_character_length((Text){text.bytes + *at, text.length - *at}));
    uint32_t code = (unsigned char)text.bytes[(*at)++] & (length == 1 ? 0xFFU : 0x7FU >> length);
    while (--length > 0)
        code = code << 6 | (text.bytes[(*at)++] & 0x3F);
    return code;
}

Label text_label(Text text) {
    enum { SHOWN = 48 };
    Label label = {""};
    size_t length = min_size(text.length, SHOWN);
    while (length > 0 && length < text.length && (text.bytes[length] & 0xC0) == 0x80)
        length--;
    for (size_t i = 0; i < length; i++)
        label.text[i] = (char)((unsigned char)text.bytes[i] < ' ' ? ' ' : text.bytes[i]);
    if (length < text.length)
        label_append(&label, "...");
    return label;
}

Label size_label(size_t bytes) {
    Label label = {""};
    if (bytes < KIB) {
        label_append(&label, "%zu bytes", bytes);
        return label;
    }
    double amount = (double)bytes / (double)KIB;
    const char *unit = "KMGTPE";
    for (; amount >= 1024; unit++)
        amount /= 1024;
    label_append(&label, "%.4g%c", amount, *unit);
    return label;
}

void label_append(Label *label, const char *format, ...) {
    size_t used = strlen(label->text), room = sizeof label->text - used;
    va_list arguments;
    va_start(arguments, format);
    int wanted = vsnprintf(label->text + used, room, format, arguments);
    va_end(arguments);
    if ((size_t)wanted < room)
        return;
    size_t cut = sizeof label->text - sizeof "...";
    while (cut > 0 && (label->text[cut] & 0xC0) == 0x80) /* the dots replace whole characters */
        cut--;
    memset(label->text + cut, '.', sizeof label->text - 1 - cut);
}
