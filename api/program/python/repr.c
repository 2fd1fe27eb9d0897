/* str() and repr(). */
#include "api/program/python/interpreter.h"
#include "api/program/python/str.h"

#include <stdio.h>

static bool is_known_to_print(uint32_t code) {
    return (code >= ' ' && code <= '~') || (code > 0xA0 && code <= 0xFF && code != 0xAD) ||
           (code >= 0x2010 && code <= 0x2027) || code == 0x20AC || is_known_letter(code);
}

static void write_quoted(Writer *writer, Text text) {
    bool prefers_double =
        memchr(text.bytes, '\'', text.length) && !memchr(text.bytes, '"', text.length);
    uint32_t quote = prefers_double ? '"' : '\'';
    write_character(writer, quote);
    for (size_t at = 0; at < text.length && !python_failed(writer->py);) {
        uint32_t code = utf8_take(text, &at);
        if (code == quote || code == '\\')
            write_string(writer, "\\");
        if (is_known_to_print(code)) {
            write_character(writer, code);
        } else if (code > 0xFF) {
            python_fail(writer->py, "repr() is not supported for the character U+%04X", code);
        } else if (python_spend(writer->py, 4)) {
            char escape[8];
            snprintf(escape, sizeof escape, "\\x%02x", code);
            write_string(writer, code == '\n'   ? "\\n"
                                 : code == '\r' ? "\\r"
                                 : code == '\t' ? "\\t"
                                                : escape);
        }
    }
    write_character(writer, quote);
}

static void write_repr(Writer *writer, Value value);

/* `keys` may be NULL. */
static void write_items(Writer *writer, const char *opening, const Value *keys, const Value *values,
                        size_t count, const char *closing) {
    write_string(writer, opening);
    for (size_t i = 0; i < count && !python_failed(writer->py); i++) {
        write_string(writer, i ? ", " : "");
        if (keys) {
            write_repr(writer, keys[i]);
            write_string(writer, ": ");
        }
        write_repr(writer, values[i]);
    }
    write_string(writer, closing);
}

static void write_repr(Writer *writer, Value value) {
    Python *py = writer->py;
    const Sequence *sequence = sequence_of(value);
    size_t count, version;
    if (!is_given(value) || !python_descend(py))
        return;
    if (value.type == &str_type) {
        write_quoted(writer, value.text);
    } else if (value.type == &none_type || value.type == &ellipsis_type) {
        write_string(writer, value.type == &none_type ? "None" : "Ellipsis");
    } else if (value.type == &bool_type) {
        write_string(writer, value.integer ? "True" : "False");
    } else if (is_number(value)) {
        write_str(writer, format_scalar(py, value, (Format){.precision = -1}));
    } else if (value.type == &list_type) {
        write_items(writer, "[", NULL, sequence->items, sequence->count, "]");
    } else if (sequence) {
        write_items(writer, "(", NULL, sequence->items, sequence->count,
                    sequence->count == 1 ? ",)" : ")");
    } else if (value.type == &dict_type && dict_prepare(py, value, &version)) {
        const Value *keys, *values;
        dict_entries(value, &keys, &values, &count);
        write_items(writer, "{", keys, values, count, "}");
    } else if (value.type == &range_type) {
        const Range *range = value.object;
        const Value parts[] = {int_value(range->start), int_value(range->stop),
                               int_value(range->step)};
        write_items(writer, "range(", NULL, parts, range->step == 1 ? 2 : 3, ")");
    } else {
        python_fail(py, "the text of a '%s' is not supported here: format numbers one by one",
                    value.type->name);
    }
}

Value python_repr(Python *py, Value value) {
    Writer writer = {py};
    write_repr(&writer, value);
    return writer_finish(&writer);
}

Value python_str(Python *py, Value value) {
    if (!is_given(value) || value.type == &str_type)
        return value;
    return value.type->format ? value.type->format(py, value, (Text){0}) : python_repr(py, value);
}

Value python_convert(Python *py, Value value, char conversion) {
    return conversion == 'r'   ? python_repr(py, value)
           : conversion == 's' ? python_str(py, value)
                               : value;
}
