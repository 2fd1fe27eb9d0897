/* Python's format specifications: [[fill]align][sign][z][#][0][width][grouping][.precision][type].
 */
#include "api/program/python/str.h"

#include <ctype.h>
#include <math.h>

enum { STEPS_PER_NUMBER = 10 };

static bool is_one_of(char character, const char *choices) {
    return character && strchr(choices, character);
}

/* 0 if the next character is none of them. */
static char take_one_of(Text text, size_t *at, const char *choices) {
    return *at < text.length && is_one_of(text.bytes[*at], choices) ? text.bytes[(*at)++] : '\0';
}

int take_count(Text text, size_t *at) {
    int count = 0;
    for (char digit; (digit = take_one_of(text, at, "0123456789"));)
        count = count > MAX_STR_LENGTH ? count : 10 * count + (digit - '0');
    return count;
}

static bool read_format(Text spec, bool is_numeric, Format *format) {
    size_t at = 0;
    utf8_take(spec, &at);
    *format = (Format){.fill = {spec.bytes, at}, .precision = -1};
    if (!(format->align = take_one_of(spec, &at, "<>=^"))) {
        format->fill.length = at = 0;
        format->align = take_one_of(spec, &at, "<>=^");
    }
    format->sign = take_one_of(spec, &at, "+- ");
    format->drops_negative_zero = take_one_of(spec, &at, "z");
    format->is_alternate = take_one_of(spec, &at, "#");
    if (!format->fill.length && take_one_of(spec, &at, "0")) {
        format->fill = text_of("0");
        if (!format->align && is_numeric)
            format->align = '=';
    }
    format->width = (size_t)take_count(spec, &at);
    format->grouping = take_one_of(spec, &at, ",_");
    if (take_one_of(spec, &at, ".")) {
        size_t start = at;
        format->precision = take_count(spec, &at);
        if (at == start)
            return false;
    }
    format->type = take_one_of(spec, &at, "bcdeEfFgGosxX%");
    return at == spec.length;
}

/* `prefix` is a number's sign and base, which padding may follow. */
static Value pad(Python *py, const Format *format, Text prefix, Text body) {
    size_t length = prefix.length + character_count(body);
    size_t padding = format->width > length ? format->width - length : 0;
    size_t before = format->align == '>' ? padding : format->align == '^' ? padding / 2 : 0;
    size_t between = format->align == '=' ? padding : 0;
    Text fill = format->fill.length ? format->fill : text_of(" ");
    Writer writer = {py};
    write_repeated(&writer, fill, before);
    write_text(&writer, prefix);
    write_repeated(&writer, fill, between);
    write_text(&writer, body);
    write_repeated(&writer, fill, padding - before - between);
    return writer_finish(&writer);
}

/* Separates the whole part's digits. Zeros that fill the width are grouped too. */
static Value group_digits(Python *py, const Format *format, Text digits, size_t prefix_length) {
    bool is_decimal = !is_one_of(format->type, "boxX");
    size_t whole = is_decimal ? strspn(digits.bytes, "0123456789") : digits.length,
           size = is_decimal ? 3 : 4;
    size_t count = whole, others = prefix_length + digits.length - whole;
    bool fills = whole > 0 && format->align == '=' && text_is(format->fill, "0");
    while (fills && others + count + (count - 1) / size < format->width)
        count++;
    Writer writer = {py};
    for (size_t left = count; left > 0 && !python_failed(py); left--) {
        write_character(&writer, left > whole ? '0' : (uint32_t)digits.bytes[whole - left]);
        if (left > 1 && (left - 1) % size == 0)
            write_character(&writer, (uint32_t)format->grouping);
    }
    write_text(&writer, text_between(digits, whole, digits.length));
    return writer_finish(&writer);
}

static Value lay_out_number(Python *py, const Format *format, bool is_negative, char *digits) {
    char prefix[3];
    size_t length = 0;
    if (is_negative || is_one_of(format->sign, "+ "))
        prefix[length++] = is_negative ? '-' : format->sign;
    if (format->is_alternate && is_one_of(format->type, "boxX")) {
        prefix[length++] = '0';
        prefix[length++] = format->type;
    }
    for (char *digit = digits; isupper(format->type) && *digit; digit++)
        *digit = (char)toupper(*digit);
    Value body = text_value(text_of(digits));
    if (!python_spend(py, STEPS_PER_NUMBER + body.text.length))
        return NO_VALUE;
    if (format->grouping)
        body = group_digits(py, format, body.text, length);
    return is_given(body) ? pad(py, format, (Text){prefix, length}, body.text) : NO_VALUE;
}

static Value refuse_format(Python *py, Value value) {
    return refuse(py, "ValueError: this format does not suit a value of type '%s'",
                  value.type->name);
}

static Value format_real(Python *py, double real, const Format *format) {
    if (format->precision > MAX_PRECISION)
        return refuse(py, "a format's precision may be at most %d", MAX_PRECISION);
    char digits[MAX_DIGITS_LENGTH + 1];
    print_real(digits, fabs(format->type == '%' ? real * 100 : real), format);
    bool is_zero = isfinite(real) && !is_one_of(digits[strspn(digits, "0.")], "123456789");
    if (format->type == '%')
        memcpy(digits + strlen(digits), "%", sizeof "%");
    /* Printing takes longer the further the exponent is from 0. */
    if (real != 0 && isfinite(real) && !python_spend(py, (size_t)fabs(logb(real)) / 8))
        return NO_VALUE;
    return lay_out_number(
        py, format, signbit(real) && !isnan(real) && !(is_zero && format->drops_negative_zero),
        digits);
}

static Value format_character(Python *py, Value code, const Format *format) {
    if (format->sign || format->is_alternate || format->grouping)
        return refuse_format(py, code);
    if (code.integer < 0 || code.integer > 0x10FFFF ||
        (code.integer >= 0xD800 && code.integer <= 0xDFFF))
        return refuse(py, "ValueError: the int is not the code of a character");
    char bytes[4];
    return pad(py, format, text_of(""),
               (Text){bytes, (size_t)(utf8_put(bytes, (uint32_t)code.integer) - bytes)});
}

static Value format_integer(Python *py, Value value, const Format *format) {
    char type = format->type;
    unsigned base = type == 'b' ? 2 : type == 'o' ? 8 : tolower(type) == 'x' ? 16 : 10;
    if (!is_int(value) || type == 's' || format->precision >= 0 || format->drops_negative_zero ||
        (base != 10 && format->grouping == ','))
        return refuse_format(py, value);
    if (type == 'c')
        return format_character(py, value, format);
    char digits[MAX_DIGITS_LENGTH];
    print_integer(digits, magnitude_of(value.integer), base);
    return lay_out_number(py, format, value.integer < 0, digits);
}

Value format_scalar(Python *py, Value value, Format format) {
    if (is_number(value)) {
        if (!format.align)
            format.align = '>';
        bool is_real = format.type ? is_one_of(format.type, "eEfFgG%") : value.type == &float_type;
        return is_real ? format_real(py, real_of(value), &format)
                       : format_integer(py, value, &format);
    }
    if ((format.type && format.type != 's') || format.sign || format.is_alternate ||
        format.grouping || format.drops_negative_zero || format.align == '=')
        return refuse_format(py, value);
    if (format.precision >= 0)
        value.text.length = character_offset(value.text, (size_t)format.precision);
    return spend_on_text(py, value.text) ? pad(py, &format, text_of(""), value.text) : NO_VALUE;
}

Value python_format(Python *py, Value value, Text spec) {
    if (!is_given(value) || !python_spend(py, spec.length))
        return NO_VALUE;
    if (value.type->format)
        return value.type->format(py, value, spec.length ? spec : text_of(""));
    if (spec.length == 0)
        return python_str(py, value);
    if (!is_number(value) && value.type != &str_type)
        return refuse_format(py, value);
    Format format;
    if (!read_format(spec, is_number(value), &format))
        return refuse(py, "the format '%s' is invalid or not supported", text_label(spec).text);
    return format_scalar(py, value, format);
}
