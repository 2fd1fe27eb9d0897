/* Filling a template: the operator % and the method format(). */
#include "api/program/python/str.h"

/* 0 at the end. */
static char peek(Text text, size_t at) {
    return at < text.length ? text.bytes[at] : '\0';
}

/* Reads what follows a percent sign. */
static Format read_conversion(Text template, size_t *at) {
    Format format = {.align = '>', .precision = -1};
    bool pads_with_zeros = false;
    for (char flag; (flag = peek(template, *at)) && strchr("-+ #0", flag); ++*at) {
        pads_with_zeros |= flag == '0';
        format.is_alternate |= flag == '#';
        if (flag == '-')
            format.align = '<';
        if (flag == '+' || (flag == ' ' && !format.sign))
            format.sign = flag;
    }
    if (pads_with_zeros && format.align == '>') {
        format.fill = text_of("0");
        format.align = '=';
    }
    format.width = (size_t)take_count(template, at);
    if (peek(template, *at) == '.') {
        ++*at;
        format.precision = take_count(template, at);
    }
    format.type = peek(template, (*at)++);
    return format;
}

static Value convert(Python *py, Value value, Format format) {
    char type = format.type;
    double real;
    if (type == 's' || type == 'r') {
        value = python_convert(py, value, type);
        format = (Format){.align = format.align == '<' ? '<' : '>',
                          .width = format.width,
                          .precision = format.precision};
    } else if (type && strchr("eEfFgG", type)) {
        value = python_real(py, value, "a value for %f", &real) ? float_value(real) : NO_VALUE;
    } else if (type && strchr("di", type) && format.precision < 0) {
        value = python_scalar(py, value);
        value = value.type == &float_type ? int_from_real(py, value.real)
                                          : python_index(py, value, "a value for %d");
        format.type = 'd';
    } else if (type && strchr("oxX", type) && format.precision < 0) {
        value = python_index(py, value, "a value for %x");
    } else {
        return refuse(py, "this conversion after %% is not supported: use an f-string");
    }
    return is_given(value) ? format_scalar(py, value, format) : NO_VALUE;
}

Value format_with_percent(Python *py, Text template, Value values) {
    const Sequence *given = values.type == &tuple_type ? values.object : &(Sequence){&values, 1};
    Writer writer = {py};
    size_t used = 0;
    for (size_t at = 0; at < template.length && python_spend(py, 1);) {
        size_t start = at++;
        if (template.bytes[start] != '%' || peek(template, at) == '%') {
            write_text(&writer, text_between(template, start, at));
            at += template.bytes[start] == '%';
            continue;
        }
        Format format = read_conversion(template, &at);
        if (used == given->count || !python_spend(py, at - start))
            return refuse(py, "TypeError: not enough arguments for the format string");
        write_str(&writer, convert(py, given->items[used++], format));
    }
    return used == given->count
               ? writer_finish(&writer)
               : refuse(py, "TypeError: the format string does not use all of its arguments");
}

/* The arguments of format(). */
typedef struct Fields {
    const Sequence *values;
    Value named;
    size_t next;
    bool is_numbered;
} Fields;

static Value find_field(Python *py, Fields *fields, Text name) {
    size_t end = 0, position = (size_t)take_count(name, &end);
    if (end < name.length)
        return python_item(py, fields->named, text_value(name));
    fields->is_numbered |= end > 0;
    if (end == 0)
        position = fields->next++;
    if (fields->is_numbered && fields->next > 0)
        return refuse(py, "ValueError: format() cannot mix numbered fields with automatic ones");
    if (position >= fields->values->count)
        return refuse(py, "IndexError: format() has no argument %zu", position);
    return fields->values->items[position];
}

/* Reads what follows an opening brace. */
static Value fill_field(Python *py, Fields *fields, Text template, size_t *at) {
    size_t start = *at;
    while (peek(template, *at) && !strchr("{}!:.[", peek(template, *at)))
        ++*at;
    Text name = text_between(template, start, *at);
    char conversion = '\0';
    if (peek(template, *at) == '!' &&
        (peek(template, *at + 1) == 'r' || peek(template, *at + 1) == 's')) {
        conversion = peek(template, *at + 1);
        *at += 2;
    }
    bool has_spec = peek(template, *at) == ':';
    size_t spec = *at += has_spec;
    while (has_spec && peek(template, *at) && !strchr("{}", peek(template, *at)))
        ++*at;
    if (peek(template, *at) != '}' || !python_spend(py, *at - start))
        return refuse(
            py, "format() supports only fields such as {}, {0} and {name!r:>8}: use an f-string");
    Value value = python_convert(py, find_field(py, fields, name), conversion);
    return python_format(py, value, text_between(template, spec, (*at)++));
}

Value format_with_braces(Python *py, Text template, const Sequence *values, Value named) {
    Fields fields = {values, named};
    Writer writer = {py};
    for (size_t at = 0; at < template.length && python_spend(py, 1);) {
        char next = template.bytes[at++];
        bool is_brace = next == '{' || next == '}';
        if (!is_brace || peek(template, at) == next) {
            write_text(&writer, (Text){&next, 1});
            at += is_brace;
        } else if (next == '{') {
            write_str(&writer, fill_field(py, &fields, template, &at));
        } else {
            return refuse(py, "ValueError: a single '}' in a format string must be written '}}'");
        }
    }
    return writer_finish(&writer);
}
