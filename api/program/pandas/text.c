/* The methods of Series.str, as ops on the whole column. */
#include "api/program/pandas/text.h"

#include "api/program/numpy/axes.h"
#include "api/program/pandas/families.h"
#include "api/program/python/str.h"

/* The accessor's `object` is a Value: the Series or the Index. */
static Value owner_of(Value accessor) {
    return *(const Value *)accessor.object;
}

static Value strings_of(Value accessor) {
    return series_column(owner_of(accessor))->values;
}

static Value result(Python *py, Value accessor, Value values) {
    Value owner = owner_of(accessor);
    if (owner.type == &index_type && has_dtype(values, DTYPES_BOOL))
        return values;
    return frame_like(py, owner, frame_of(owner)->index,
                      (NamedArray[]){with_values(series_column(owner), values)});
}

static Value change_case(Python *py, const Function *function, const Value *arguments) {
    return result(py, arguments[0], OP(py, function->op, strings_of(arguments[0])));
}

static Value strip(Python *py, const Function *function, const Value *arguments) {
    if (arguments[1].type == &str_type && arguments[1].text.length == 0)
        return result(py, arguments[0], strings_of(arguments[0]));
    return result(
        py, arguments[0],
        OP(py, "string_strip", strings_of(arguments[0]), arguments[1], str_value(function->op)));
}

static Value characters_in(Python *py, Value strings) {
    return OP(py, "string_length", strings, str_value("utf8_char"));
}

static Value length(Python *py, const Function *function, const Value *arguments) {
    Value strings = strings_of(arguments[0]);
    (void)function;
    return result(py, arguments[0],
                  with_missing(py, characters_in(py, strings), is_missing(py, strings)));
}

/* A missing string gives `na`, which is False unless it is given. */
static Value tested(Python *py, Value accessor, Value found, Value na) {
    if (is_given(na) && na.type != &bool_type)
        return refuse(py, "na must be True or False");
    return result(py, accessor,
                  NP(py, "where", is_missing(py, strings_of(accessor)),
                     is_given(na) ? na : bool_value(false), found));
}

static Value has_affix(Python *py, const Function *function, const Value *arguments) {
    enum { SELF, PATTERN, NA };
    Value pattern = arguments[PATTERN], strings = strings_of(arguments[SELF]);
    const Sequence *affixes =
        pattern.type == &tuple_type ? sequence_of(pattern) : &(Sequence){&pattern, 1};
    Value found = OP_AS(py, DTYPE_BOOL, "zeros_like", strings);
    for (size_t i = 0; i < affixes->count; i++) {
        if (!is_some(affixes->items[i]))
            return refuse(py, "TypeError: %s takes a str, or a tuple of them", function->name);
        found = OP(py, "logical_or", found, OP(py, function->op, strings, affixes->items[i]));
    }
    return tested(py, arguments[SELF], found, arguments[NA]);
}

static bool has_any_of(Text text, const char *bytes) {
    for (size_t i = 0; i < text.length; i++)
        if (text.bytes[i] && strchr(bytes, text.bytes[i]))
            return true;
    return false;
}

/* Beyond ASCII, pandas' engines fold case by different rules. The Kelvin sign and the long s are
 * the two letters that fold into it. */
static Value folded(Python *py, Value strings, Text pattern) {
    if (character_count(pattern) != pattern.length)
        return refuse(py, "case=False takes a pattern in ASCII: use .str.lower() first");
    Value has_long_s = OP(py, "string_contains", strings, str_value("\xC5\xBF"));
    return OP(py, "string_lower",
              provided(py, strings, OP(py, "logical_not", has_long_s),
                       "case=False does not take a long s: use .str.lower() first"));
}

/* A regular expression is taken if it is plain words with | between them. */
static Value contains(Python *py, const Function *function, const Value *arguments) {
    enum { SELF, PATTERN, CASE, FLAGS, NA, REGEX };
    Value strings = strings_of(arguments[SELF]);
    Text text;
    bool minds_case, is_regex;
    if (!python_text(py, arguments[PATTERN], "pat", &text) ||
        !flag_argument(py, arguments[CASE], true, &minds_case) ||
        !flag_argument(py, arguments[REGEX], true, &is_regex))
        return NO_VALUE;
    if (is_regex && has_any_of(text, "\\.^$*+?()[]{}"))
        return refuse(py, "%s does not take patterns: for the text as it is, give regex=False",
                      function->name);
    Value pattern = text_value(text), found = OP_AS(py, DTYPE_BOOL, "zeros_like", strings);
    if (!minds_case) {
        strings = folded(py, strings, text);
        pattern = METHOD0(py, pattern, "lower");
    }
    const Sequence *words = python_items(py, is_regex ? METHOD(py, pattern, "split", str_value("|"))
                                                      : TUPLE(py, pattern));
    for (size_t i = 0; words && i < words->count; i++)
        found = OP(py, "logical_or", found, OP(py, "string_contains", strings, words->items[i]));
    return tested(py, arguments[SELF], found, arguments[NA]);
}

/* A bound of a slice as a count of characters from the start. */
static Value from_start(Python *py, Value strings, int64_t bound) {
    return bound >= 0
               ? int_value(bound)
               : NP(py, "maximum", NP(py, "add", characters_in(py, strings), int_value(bound)),
                    int_value(0));
}

static Value slice(Python *py, const Function *function, const Value *arguments) {
    enum { SELF, START, STOP, STEP };
    Value strings = strings_of(arguments[SELF]);
    int64_t start = 0, stop = INT64_MAX;
    (void)function;
    if (is_some(arguments[STEP]) && !names_equal(py, arguments[STEP], int_value(1)))
        return refuse(py, "a slice of strings takes no step");
    if ((is_some(arguments[START]) && !python_integer(py, arguments[START], "start", &start)) ||
        (is_some(arguments[STOP]) && !python_integer(py, arguments[STOP], "stop", &stop)))
        return NO_VALUE;
    Value first = from_start(py, strings, start);
    Value count =
        NP(py, "maximum", NP(py, "subtract", from_start(py, strings, stop), first), int_value(0));
    return result(py, arguments[SELF], OP(py, "substr", strings, first, count));
}

/* A string that is too short gives a missing one. */
static Value get(Python *py, const Function *function, const Value *arguments) {
    Value strings = strings_of(arguments[0]);
    int64_t position;
    (void)function;
    if (!python_integer(py, arguments[1], "the position", &position))
        return NO_VALUE;
    Value is_short = NP(py, "less_equal", characters_in(py, strings),
                        int_value(position < 0 ? ~position : position));
    return result(
        py, arguments[0],
        with_missing(py, OP(py, "substr", strings, int_value(position), int_value(1)), is_short));
}

static Value accessor_item(Python *py, Value self, Value key) {
    const Slice *bounds = key.type == &slice_type ? key.object : NULL;
    return bounds ? slice(py, NULL, (Value[]){self, bounds->start, bounds->stop, bounds->step})
                  : get(py, NULL, (Value[]){self, key});
}

static Value accessor_attribute(Python *py, Value self, const char *name) {
    Value member = pandas_member(py, OWNER_STR, self, name);
    return is_given(member) ? member : refuse_pandas_member(py, OWNER_STR, name);
}

static const Type accessor_type = {"StringMethods", .attribute = accessor_attribute,
                                   .item = accessor_item};

Value text_accessor(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    if (!has_dtype(named_array_of(py, arguments[0]).values, DTYPES_STRING))
        return refuse(py, "AttributeError: .str takes only strings");
    return object_new(py, &accessor_type, arguments, sizeof(Value));
}

const Function text_methods[] = {
    {"lower", "self", change_case, "string_lower"},
    {"upper", "self", change_case, "string_upper"},
    {"strip", "self, to_strip=None", strip, "both"},
    {"lstrip", "self, to_strip=None", strip, "left"},
    {"rstrip", "self, to_strip=None", strip, "right"},
    {"len", "self", length},
    {"startswith", "self, pat, na=False", has_affix, "string_starts_with"},
    {"endswith", "self, pat, na=False", has_affix, "string_ends_with"},
    {"contains", "self, pat, case=True, flags!, na=False, regex=True", contains},
    {"slice", "self, start=None, stop=None, step=None", slice},
    {"get", "self, i", get},
    {0},
};
