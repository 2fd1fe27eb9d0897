#include "server/config/setting_values.h"

#include "api/http/compression.h"
#include "api/names.h"
#include "core/base/isa.h"

#include <ctype.h>
#include <stdlib.h>

/* The number that starts the text, or -1. */
static double leading_number(const char *text, const char **rest) {
    char *end;
    double number = strtod(text, &end);
    *rest = end;
    return isdigit((unsigned char)*text) || (*text == '.' && end != text) ? number : -1;
}

static bool parse_integer(const char *text, size_t min, size_t max, size_t *value) {
    const char *rest;
    double number = leading_number(text, &rest);
    if (*rest || number < (double)min || number > (double)max)
        return false;
    *value = (size_t)number;
    return (double)*value == number;
}

const char *parse_text(const char *text, void *value) {
    *(const char **)value = text;
    return *text ? NULL : "some text";
}

const char *parse_switch(const char *text, void *value) {
    static const char *const words[] = {"false", "true", "0", "1", "no", "yes", "off", "on", NULL};
    int position = name_position(text_of(text), words);
    *(bool *)value = position % 2 == 1;
    return position >= 0 ? NULL : "true or false";
}

const char *parse_port(const char *text, void *value) {
    return parse_integer(text, 0, 65535, value) ? NULL : "a port from 0 to 65535";
}

const char *parse_pool_size(const char *text, void *value) {
    return parse_integer(text, 1, 1024, value) ? NULL : "a whole number from 1 to 1024";
}

const char *parse_size(const char *text, void *value) {
    static const char *const units[] = {"",    "b", "b",  "k",   "kb", "kib", "m",   "mb",
                                        "mib", "g", "gb", "gib", "t",  "tb",  "tib", NULL};
    const char *rest;
    double number = leading_number(text, &rest);
    int unit = name_position(text_of(rest + (*rest == ' ')), units);
    number *= unit < 0 ? 0 : (double)((size_t)1 << 10 * (unit / 3));
    if (unit < 0 || number < 1 || number > 0x1p60)
        return "a size in bytes, or with K, M or G, such as 256M";
    *(size_t *)value = (size_t)number;
    return NULL;
}

const char *parse_connections(const char *text, void *value) {
    return parse_integer(text, 1, 1000000, value) ? NULL : "a whole number from 1 to 1000000";
}

const char *parse_delay(const char *text, void *value) {
    const char *rest;
    double seconds = *(double *)value = leading_number(text, &rest);
    return seconds >= 0 && seconds < 1e9 && !rest[*rest == 's'] ? NULL : "seconds";
}

const char *parse_seconds(const char *text, void *value) {
    return !parse_delay(text, value) && *(double *)value > 0 ? NULL : "seconds, more than 0";
}

const char *const log_level_names[] = {"off", "error", "warn", "info", NULL};

const char *parse_log_level(const char *text, void *value) {
    int position = name_position(text_of(text), log_level_names);
    *(LogLevel *)value = position < 0 ? LOG_OFF : (LogLevel)position;
    return position < 0 ? "off, error, warn or info" : NULL;
}

const char *parse_compression(const char *text, void *value) {
    static const char *const names[] = {"auto", "always", "never", NULL};
    int position = name_position(text_of(text), names);
    *(Compression *)value = position < 0 ? COMPRESSION_AUTO : (Compression)position;
    return position < 0 ? "auto, always or never" : NULL;
}

const char *parse_list(const char *text, void *value) {
    TextList *list = value;
    for (;; text++) {
        size_t length = strcspn(text, ",");
        Text item = text_trimmed((Text){text, length});
        while (item.length > 0 && isspace((unsigned char)item.bytes[item.length - 1]))
            item.length--; /* a secret made from a file keeps its line ending */
        if (item.length == 0 || list->count == MAX_LIST_ITEMS)
            return "1 to 32 items, with commas between and none empty";
        list->items[list->count++] = item;
        if (!*(text += length))
            return NULL;
    }
}

const char *parse_isa(const char *text, void *value) {
    for (Isa isa = ISA_BASELINE; isa < ISA_COUNT; isa++) {
        if (name_is(text_of(text), isa_names[isa])) {
            *(Isa *)value = isa;
            return isa_is_supported(isa) ? NULL : "an instruction set that this CPU has";
        }
    }
    return "baseline, avx2 or avx512";
}
