#include "api/codec/common/header_value.h"

static ALWAYS_INLINE bool is_among(char c, const char *stops) {
    bool is_found = false;
    for (size_t i = 0; i <= strlen(stops); i++)
        is_found |= c == stops[i];
    return is_found;
}

/* Gives what comes before the first of `stops` or a NUL, and leaves `*at` there. Inlined, the stops
 * are constants, and no character costs a call. */
static ALWAYS_INLINE Text take_word(Text header, size_t *at, const char *stops) {
    size_t begin = *at;
    while (*at < header.length && !is_among(header.bytes[*at], stops))
        ++*at;
    return text_trimmed((Text){header.bytes + begin, *at - begin});
}

/* Starts after an equals sign, and stops at the next parameter's semicolon. */
static Text take_value(Text header, size_t *at) {
    Text before_quote = take_word(header, at, ";\"");
    if (*at == header.length || header.bytes[*at] != '"')
        return before_quote;
    size_t begin = ++*at;
    while (*at < header.length && header.bytes[*at] != '"')
        *at = min_size(*at + 1 + (header.bytes[*at] == '\\'), header.length);
    Text quoted = {header.bytes + begin, *at - begin};
    take_word(header, at, ";");
    return quoted;
}

Text header_kind(Text header) {
    return take_word(text_trimmed(header), &(size_t){0}, ";, \t");
}

Text header_parameter(Text header, const char *name) {
    size_t at = 0;
    take_word(header, &at, ";");
    while (at++ < header.length) {
        Text key = take_word(header, &at, ";=");
        if (at == header.length || header.bytes[at] != '=')
            continue;
        at++;
        Text value = take_value(header, &at);
        if (text_equals_in_any_case(key, text_of(name)))
            return value;
    }
    return (Text){0};
}
