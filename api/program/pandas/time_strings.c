/* Reading a column of strings as times, as pd.to_datetime does. */
#include "api/program/pandas/times.h"
#include "api/program/python/str.h"

#include <ctype.h>

/* The format of a text in ISO 8601, or with slashes for its dashes. It ends before any offset. */
static Label format_like(Text text, size_t *end) {
    static const char *const fields[] = {"%Y", "%m", "%d", "%H", "%M", "%S", "%f"};
    static const char *const before[] = {"", "-/", "-/", "T ", ":", ":", "."};
    Label format = {""};
    *end = 0;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        size_t start = *end + (i > 0), at = start;
        while (at < text.length && isdigit((uint8_t)text.bytes[at]))
            at++;
        bool fits = i == 0 ? at == 4 : i + 1 < COUNT_OF(fields) ? at == start + 2 : at > start;
        if (!fits || (i > 0 && !(text.bytes[*end] && strchr(before[i], text.bytes[*end]))))
            break;
        label_append(&format, "%.*s%s", i > 0, text.bytes + *end, fields[i]);
        *end = at;
    }
    return format;
}

/* As in pandas, the first string that is not missing shows the format of all. */
static Value guess_format(Python *py, Value strings, Value *offset, bool *is_fine) {
    Value present = OP(py, "boolean_mask", strings, is_present(py, strings));
    const Sequence *first =
        python_items(py, NP(py, "ndarray.tolist", OP(py, "index", present, str_value(":1"))));
    if (!first || first->count == 0)
        return refuse(py, "there is no string to show the format: give format=");
    Text text = first->items->text;
    size_t end;
    Label format = format_like(text, &end);
    Text rest = text_between(text, end, text.length);
    *offset = text_value(rest);
    *is_fine = end > strlen("2024-03-31 14:05:00.000000");
    if (rest.length > 0)
        label_append(&format, "%%z");
    if (end < strlen("2024-03") ||
        (rest.length > 0 && !(time_scan_offset(&rest, &(int){0}) && rest.length == 0)))
        return refuse(py,
                      "the format of \"%s\" is not guessed: give it, as in format=\"%%d.%%m.%%Y\"",
                      text_label(text).text);
    const char *lasting = task_duplicate(py->task, format.text);
    return lasting ? str_value(lasting) : NO_VALUE;
}

static bool mentions(Python *py, Value format, const char *directive) {
    return format.type == &str_type &&
           text_search(py, format.text, text_of(directive), 0) != SIZE_MAX;
}

NamedArray times_of_strings(Python *py, Value strings, Value format, bool is_utc, bool coerces) {
    Value offset = NO_VALUE;
    bool is_fine = false, is_iso = names_equal(py, format, str_value("ISO8601"));
    if (names_equal(py, format, str_value("mixed")) || (is_iso && coerces))
        refuse(py, "this format is not supported: give one such as \"%%Y-%%m-%%d\"");
    format = is_iso            ? NONE
             : is_some(format) ? format
                               : guess_format(py, strings, &offset, &is_fine);
    if (coerces)
        strings =
            provided(py, strings,
                     NP(py, "isin", strings, TUPLE(py, str_value("now"), str_value("today")),
                        NO_VALUE, bool_value(true)),
                     "\"now\" and \"today\" are not read in a column: use pd.Timestamp.now()");
    NamedArray times = {NONE, OP(py, "string_to_time", strings, format, NONE, bool_value(coerces))};
    if (is_iso || mentions(py, format, "%f")) {
        Value fine = OP_AS(py, DTYPE_DATETIME_NANO, "string_to_time", strings, format, NONE,
                           bool_value(true));
        if (is_fine || is_true(py, OP(py, "any", NP(py, "greater", fine, times.values))))
            times.values = OP_AS(py, DTYPE_DATETIME_NANO, "string_to_time", strings, format, NONE,
                                 bool_value(coerces));
    }
    if (is_utc || !(is_iso || mentions(py, format, "%z")))
        return times;
    Value is_fit =
        is_iso ? OP(py, "not_equal", OP(py, "string_to_time", strings, NONE, str_value("+01:00")),
                    OP(py, "string_to_time", strings))
        : is_given(offset) ? OP(py, "logical_or", is_missing(py, strings),
                                OP(py, "string_ends_with", strings, offset))
                           : bool_value(false);
    times.values = provided(py, times.values, is_fit, "these times have offsets: give utc=True");
    if (is_given(offset))
        times.timezone =
            time_of_text(py, python_binary(py, OPERATOR_ADD, str_value("2000-01-01T00:00"), offset))
                .timezone;
    return times;
}
