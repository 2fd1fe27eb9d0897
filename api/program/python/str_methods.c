/* The methods of str. Those that depend on letters' case or class take only ASCII. */
#include "api/program/python/str.h"
#include "core/base/spaces.h"

#include <ctype.h>

enum { LEFT = 1, RIGHT = 2 };

static bool check_ascii(Python *py, const Function *function, Text text) {
    if (!python_spend(py, text.length / 4))
        return false;
    return character_count(text) == text.length ||
           python_fail(py, "str.%s() is supported only for ASCII text", function->name);
}

enum { LOWER, UPPER, CAPITALIZE, TITLE };

static Value change_case(Python *py, const Function *function, const Value *arguments) {
    Text text = arguments[0].text;
    char *changed = check_ascii(py, function, text) ? python_allocate(py, text.length, 1) : NULL;
    if (!changed)
        return NO_VALUE;
    for (size_t i = 0; i < text.length; i++) {
        bool is_upper = function->variant == UPPER || (function->variant != LOWER && i == 0) ||
                        (function->variant == TITLE && !isalpha(text.bytes[i - 1]));
        changed[i] = (char)(is_upper ? toupper(text.bytes[i]) : tolower(text.bytes[i]));
    }
    return text_value((Text){changed, text.length});
}

enum { DIGITS = 1, LETTERS = 2 };

static Value consists_of(Python *py, const Function *function, const Value *arguments) {
    Text text = arguments[0].text;
    if (!check_ascii(py, function, text))
        return NO_VALUE;
    for (size_t i = 0; i < text.length; i++)
        if (!(function->variant & (isdigit(text.bytes[i])   ? DIGITS
                                   : isalpha(text.bytes[i]) ? LETTERS
                                                            : 0)))
            return bool_value(false);
    return bool_value(text.length > 0);
}

static Value strip(Python *py, const Function *function, const Value *arguments) {
    Text text = arguments[0].text, characters = {0};
    if (is_some(arguments[1]) && !python_text(py, arguments[1], "the characters", &characters))
        return NO_VALUE;
    size_t start = 0, end = 0;
    for (size_t at = 0; at < text.length && python_spend(py, 1);) {
        size_t first = at;
        bool is_stripped = is_unicode_space(utf8_take(text, &at));
        if (is_some(arguments[1]))
            is_stripped = text_search(py, characters, text_between(text, first, at), 0) != SIZE_MAX;
        if (!is_stripped)
            end = at;
        else if (end == 0 && function->variant & LEFT)
            start = at;
    }
    end = function->variant & RIGHT ? max_size(start, end) : text.length;
    return python_failed(py) ? NO_VALUE : text_value(text_between(text, start, end));
}

/* False on failure too. */
static bool has_affix(Python *py, Text text, Value affix, int side) {
    Text part;
    if (!python_text(py, affix, "a prefix or a suffix", &part) || !spend_on_text(py, part) ||
        part.length > text.length)
        return false;
    return text_equals(
        (Text){text.bytes + (side == LEFT ? 0 : text.length - part.length), part.length}, part);
}

static Value starts_or_ends(Python *py, const Function *function, const Value *arguments) {
    Value affix = arguments[1];
    const Sequence *affixes = affix.type == &tuple_type ? affix.object : &(Sequence){&affix, 1};
    bool is_found = false;
    for (size_t i = 0; i < affixes->count && !is_found && !python_failed(py); i++)
        is_found = has_affix(py, arguments[0].text, affixes->items[i], function->variant);
    return bool_or_failure(py, is_found);
}

static Value remove_affix(Python *py, const Function *function, const Value *arguments) {
    Text text = arguments[0].text, part;
    if (!python_text(py, arguments[1], "a prefix or a suffix", &part))
        return NO_VALUE;
    size_t length = has_affix(py, text, text_value(part), function->variant) ? part.length : 0;
    return text_value(
        (Text){text.bytes + (function->variant == LEFT ? length : 0), text.length - length});
}

static Value join(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const Sequence *parts = python_items(py, arguments[1]);
    Writer writer = {py};
    Text part;
    for (size_t i = 0; parts && i < parts->count && python_spend(py, 1) &&
                       python_text(py, parts->items[i], "an item to join", &part);
         i++) {
        write_repeated(&writer, arguments[0].text, i > 0);
        write_text(&writer, part);
    }
    return writer_finish(&writer);
}

/* The end of the run of white space, or of other characters, that starts at `at`. */
static size_t skip_run(Text text, size_t at, bool is_space) {
    for (size_t next = at;
         at < text.length && is_unicode_space(utf8_take(text, &next)) == is_space;)
        at = next;
    return at;
}

static Value split_at_space(Python *py, Text text, int64_t most) {
    Value parts = python_spend(py, text.length / 2) ? list_new(py, NULL, 0) : NO_VALUE;
    for (size_t at = skip_run(text, 0, true), end; at < text.length;
         at = skip_run(text, end, true)) {
        end = most == 0 ? text.length : skip_run(text, at, false);
        most -= most > 0;
        if (!list_append(py, parts, text_value(text_between(text, at, end))))
            return NO_VALUE;
    }
    return parts;
}

/* A negative `most` is no limit. */
static Value split_at(Python *py, Text text, Value separator, Value limit) {
    int64_t most = -1;
    Text part;
    if (is_given(limit) && !python_integer(py, limit, "the count", &most))
        return NO_VALUE;
    if (!is_some(separator))
        return split_at_space(py, text, most);
    if (!python_text(py, separator, "the text to look for", &part) || part.length == 0)
        return refuse(py, "looking for an empty str is not supported");
    Value parts = list_new(py, NULL, 0);
    for (size_t at = 0;; most -= most > 0) {
        size_t end = most == 0 ? SIZE_MAX : text_search(py, text, part, at);
        if (!list_append(py, parts,
                         text_value(text_between(text, at, min_size(end, text.length)))) ||
            python_failed(py))
            return NO_VALUE;
        if (end == SIZE_MAX)
            return parts;
        at = end + part.length;
    }
}

static Value split(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return split_at(py, arguments[0].text, arguments[1], arguments[2]);
}

static Value replace(Python *py, const Function *function, const Value *arguments) {
    Text old, new;
    if (!python_text(py, arguments[1], "old", &old) || !python_text(py, arguments[2], "new", &new))
        return NO_VALUE;
    return join(
        py, function,
        (Value[]){text_value(new), split_at(py, arguments[0].text, text_value(old), arguments[3])});
}

enum { FIND, INDEX, COUNT };

static Value search(Python *py, const Function *function, const Value *arguments) {
    Text text = arguments[0].text, part;
    if (!python_text(py, arguments[1], "the text to look for", &part))
        return NO_VALUE;
    if (function->variant == COUNT) {
        const Sequence *parts = sequence_of(split_at(py, text, text_value(part), NO_VALUE));
        return parts ? int_value((int128_t)parts->count - 1) : NO_VALUE;
    }
    size_t at = text_search(py, text, part, 0);
    if (at != SIZE_MAX)
        return int_value((int128_t)character_count((Text){text.bytes, at}));
    return function->variant == FIND && !python_failed(py)
               ? int_value(-1)
               : refuse(py, "ValueError: substring not found");
}

/* Its variant is the alignment. With '=', zeros follow any sign. */
static Value justify(Python *py, const Function *function, const Value *arguments) {
    Text text = arguments[0].text, fill = text_of(function->variant == '=' ? "0" : " ");
    int64_t width;
    if (!python_integer(py, arguments[1], "width", &width) ||
        (is_given(arguments[2]) && !python_text(py, arguments[2], "fillchar", &fill)) ||
        !spend_on_text(py, text))
        return NO_VALUE;
    if (character_count(fill) != 1)
        return refuse(py, "TypeError: the fill must be one character");
    size_t length = character_count(text),
           padding = width > (int64_t)length ? (size_t)width - length : 0;
    size_t before = function->variant == '<' ? text.length : 0;
    if (function->variant == '=' && length > 0 && (text.bytes[0] == '-' || text.bytes[0] == '+'))
        before = 1;
    Writer writer = {py};
    write_text(&writer, text_between(text, 0, before));
    write_repeated(&writer, fill, padding);
    write_text(&writer, text_between(text, before, text.length));
    return writer_finish(&writer);
}

static Value format(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return format_with_braces(py, arguments[0].text, arguments[1].object, arguments[2]);
}

const Function str_methods[] = {
    {"capitalize", "self, /", change_case, .variant = CAPITALIZE},
    {"count", "self, sub, /", search, .variant = COUNT},
    {"endswith", "self, suffix, /", starts_or_ends, .variant = RIGHT},
    {"find", "self, sub, /", search, .variant = FIND},
    {"format", "self, /, *values, **named", format},
    {"index", "self, sub, /", search, .variant = INDEX},
    {"isalnum", "self, /", consists_of, .variant = DIGITS | LETTERS},
    {"isalpha", "self, /", consists_of, .variant = LETTERS},
    {"isdigit", "self, /", consists_of, .variant = DIGITS},
    {"join", "self, iterable, /", join},
    {"ljust", "self, width, fillchar=' ', /", justify, .variant = '<'},
    {"lower", "self, /", change_case, .variant = LOWER},
    {"lstrip", "self, chars=None, /", strip, .variant = LEFT},
    {"removeprefix", "self, prefix, /", remove_affix, .variant = LEFT},
    {"removesuffix", "self, suffix, /", remove_affix, .variant = RIGHT},
    {"replace", "self, old, new, count=-1, /", replace},
    {"rjust", "self, width, fillchar=' ', /", justify, .variant = '>'},
    {"rstrip", "self, chars=None, /", strip, .variant = RIGHT},
    {"split", "self, /, sep=None, maxsplit=-1", split},
    {"startswith", "self, prefix, /", starts_or_ends, .variant = LEFT},
    {"strip", "self, chars=None, /", strip, .variant = LEFT | RIGHT},
    {"title", "self, /", change_case, .variant = TITLE},
    {"upper", "self, /", change_case, .variant = UPPER},
    {"zfill", "self, width, /", justify, .variant = '='},
    {0},
};
