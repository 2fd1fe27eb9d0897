/* Python's str. It is UTF-8, so an index costs a pass over the text. */
#include "api/program/python/str.h"

#include "core/base/spaces.h"

#include <assert.h>

static bool starts_character(char byte) {
    return (byte & 0xC0) != 0x80;
}

size_t character_count(Text text) {
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += starts_character(text.bytes[i]);
    return count;
}

size_t character_offset(Text text, size_t position) {
    for (size_t i = 0; i < text.length; i++)
        if (starts_character(text.bytes[i]) && position-- == 0)
            return i;
    return text.length;
}

size_t text_search(Python *py, Text text, Text part, size_t start) {
    if (part.length == 0)
        return start;
    const char *found = memmem(text.bytes + start, text.length - start, part.bytes, part.length);
    size_t end = found ? (size_t)(found - text.bytes) : text.length;
    /* The worst texts take several times as long as a plain pass. */
    return python_spend(py, 1 + (end - start + part.length) / 4) && found ? end : SIZE_MAX;
}

Text text_stripped(Text text) {
    size_t start = 0, end = 0;
    for (size_t at = 0; at < text.length;) {
        if (!is_unicode_space(utf8_take(text, &at)))
            end = at;
        else if (end == 0)
            start = at;
    }
    return text_between(text, start, max_size(start, end));
}

bool is_known_letter(uint32_t code) {
    static const uint32_t ranges[][2] = {
        {0xC0, 0xD6},     {0xD8, 0xF6},     {0xF8, 0x131},    {0x134, 0x13E}, {0x141, 0x148},
        {0x14A, 0x17E},   {0x391, 0x3A1},   {0x3A3, 0x3CE},   {0x400, 0x481}, {0x3041, 0x3096},
        {0x30A1, 0x30FA}, {0x4E00, 0x9FFF}, {0xAC00, 0xD7A3},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (code >= ranges[i][0] && code <= ranges[i][1])
            return true;
    return false;
}

static bool reserve(Writer *writer, size_t more) {
    size_t length = saturating_add(writer->length, more);
    if (length > MAX_STR_LENGTH)
        return python_fail(writer->py, "a str may have at most %s",
                           size_label(MAX_STR_LENGTH).text);
    if (length <= writer->capacity)
        return true;
    size_t capacity = max_size(length, 2 * writer->capacity + 24);
    char *bytes = python_allocate(writer->py, capacity, 1);
    if (!bytes)
        return false;
    writer->bytes = writer->length ? memcpy(bytes, writer->bytes, writer->length) : bytes;
    writer->capacity = capacity;
    return true;
}

void write_repeated(Writer *writer, Text text, size_t times) {
    size_t size = saturating_multiply(text.length, times);
    if (size == 0 || !reserve(writer, size) || !python_spend(writer->py, 1 + times / 4))
        return;
    assert(writer->bytes);
    for (; times > 0; times--, writer->length += text.length)
        memcpy(writer->bytes + writer->length, text.bytes, text.length);
}

void write_text(Writer *writer, Text text) {
    write_repeated(writer, text, 1);
}

void write_character(Writer *writer, uint32_t code) {
    char bytes[4];
    write_text(writer, (Text){bytes, (size_t)(utf8_put(bytes, code) - bytes)});
}

void write_str(Writer *writer, Value str) {
    if (is_given(str))
        write_text(writer, str.text);
}

Value writer_finish(const Writer *writer) {
    return python_failed(writer->py)
               ? NO_VALUE
               : text_value((Text){writer->length ? writer->bytes : "", writer->length});
}

static bool str_length(Python *py, Value self, int64_t *length) {
    *length = (int64_t)character_count(self.text);
    return spend_on_text(py, self.text);
}

static Value take_characters(Python *py, Text text, Range range) {
    size_t at = character_offset(text, (size_t)range.start);
    if (range.step == 1 || range.count <= 1) {
        Text rest = text_between(text, at, text.length);
        return text_value((Text){rest.bytes, character_offset(rest, (size_t)range.count)});
    }
    Writer writer = {py};
    for (int64_t taken = 0; !python_failed(py);) {
        size_t end = at;
        write_character(&writer, utf8_take(text, &end));
        if (++taken == range.count)
            break;
        for (uint128_t left = magnitude_of(range.step); left > 0;
             left -= starts_character(text.bytes[at]))
            at = range.step > 0 ? at + 1 : at - 1;
    }
    return writer_finish(&writer);
}

static Value str_item(Python *py, Value self, Value index) {
    size_t length = character_count(self.text), position;
    if (!python_spend(py, self.text.length / (BYTES_PER_STEP / 2)))
        return NO_VALUE;
    Range range;
    if (index.type == &slice_type)
        return slice_positions(py, index, length, &range) ? take_characters(py, self.text, range)
                                                          : NO_VALUE;
    if (!index_position(py, self, index, length, &position))
        return NO_VALUE;
    return take_characters(py, self.text, (Range){(int64_t)position, .count = 1});
}

static Value str_contains(Python *py, Value self, Value wanted) {
    Text part;
    if (!python_text(py, wanted, "the left operand of `in` a str", &part))
        return NO_VALUE;
    return bool_or_failure(py, text_search(py, self.text, part, 0) != SIZE_MAX);
}

/* UTF-8 sorts as its code points do. */
static Value compare(Python *py, Operator operation, Text a, Text b) {
    size_t shared = min_size(a.length, b.length);
    if (!python_spend(py, shared / (4 * BYTES_PER_STEP)))
        return NO_VALUE;
    int order = shared ? memcmp(a.bytes, b.bytes, shared) : 0;
    return order_satisfies(operation,
                           order ? order : (a.length > b.length) - (a.length < b.length));
}

static Value str_binary(Python *py, Operator operation, Value left, Value right) {
    Writer writer = {py};
    if (operation == OPERATOR_MODULO && left.type == &str_type)
        return format_with_percent(py, left.text, right);
    if (operation == OPERATOR_MULTIPLY && (is_int(left) || is_int(right))) {
        int128_t times = (is_int(left) ? left : right).integer;
        write_repeated(&writer, (is_int(left) ? right : left).text,
                       times < 0          ? 0
                       : times > SIZE_MAX ? SIZE_MAX
                                          : (size_t)times);
        return writer_finish(&writer);
    }
    if (left.type != right.type)
        return NO_VALUE;
    if (operation != OPERATOR_ADD)
        return compare(py, operation, left.text, right.text);
    if (!reserve(&writer, left.text.length + right.text.length))
        return NO_VALUE;
    write_str(&writer, left);
    write_str(&writer, right);
    return writer_finish(&writer);
}

const Type str_type = {"str",
                       .item = str_item,
                       .length = str_length,
                       .contains = str_contains,
                       .binary = str_binary,
                       .methods = str_methods,
                       .is_builtin = true};
