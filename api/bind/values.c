#include "api/bind/values.h"

#include "api/codec/json/decode.h"
#include "api/codec/json/document.h"
#include "api/codec/json/encode.h"
#include "api/http/negotiation.h"

#include <ctype.h>

Suggestion suggest_query_option(const char *key) {
    Suggestion suggestion = {.given = text_of(key)};
    for (const char *const *name = query_option_names; *name; name++)
        suggestion_consider(&suggestion, *name);
    return suggestion;
}

static bool fail_unknown(Task *task, Suggestion suggestion, const Location *location,
                         const char *owner, const char *const *names) {
    for (size_t i = 0; names[i]; i++)
        suggestion_consider(&suggestion, names[i]);
    return task_fail(task, ERROR_UNKNOWN_ARGUMENT, location,
                     "%s does not take \"%s\".%s It takes %s", owner,
                     text_label(suggestion.given).text, suggestion_label(&suggestion).text,
                     names[0] ? names_label(names).text : "nothing");
}

bool fail_unknown_key(Task *task, const char *key, const Location *location, const char *owner,
                      const char *const *names) {
    return fail_unknown(task, (Suggestion){.given = text_of(key)}, location, owner, names);
}

bool fail_unknown_parameter(Task *task, const char *key, const char *owner,
                            const char *const *names) {
    return fail_unknown(task, suggest_query_option(key), location_key(task, NULL, key), owner,
                        names);
}

bool fail_repeated_key(Task *task, const char *name, const Location *location) {
    return task_fail(
        task, ERROR_BAD_JSON, location,
        "%s is given twice, in two spellings: names ignore letter case and underscores", name);
}

bool match_members(Task *task, const Member *members, size_t count, const char *owner,
                   const char *const *names, JsonValue *values) {
    for (size_t i = 0; i < count; i++) {
        int position = name_position(text_of(members[i].key), names);
        if (position < 0)
            return fail_unknown_key(task, members[i].key, members[i].value.location, owner, names);
        if (value_is_present(values[position]))
            return fail_repeated_key(task, names[position], members[i].value.location);
        values[position] = members[i].value;
    }
    return true;
}

bool read_flag(JsonValue json, const char *name, bool *flag) {
    uint8_t value;
    if (!json.span || decode_token(&value, DTYPE_BOOL, span_text(json.span), false) != FITS)
        return task_fail(value_task(json), ERROR_BAD_VALUE, json.location,
                         "%s is %s: expected true or false", name, value_label(json).text);
    *flag = value;
    return true;
}

bool read_dtype(JsonValue json, DType *dtype) {
    Text name = json.span ? span_text(json.span) : text_of("{...}");
    return (!value_is_string(json) || value_string(json, "dtype", &name)) &&
           find_dtype(value_task(json), name, json.location, dtype);
}

bool read_shape(JsonValue json, const char *name, bool may_be_partial, Shape *shape) {
    Task *task = value_task(json);
    JsonValue *sizes = &json;
    size_t rank = 1;
    if (value_is_array(json) &&
        !value_elements(json, MAX_RANK, "dimensions, the limit on rank", &sizes, &rank))
        return false;
    shape->rank = (int)rank;
    for (size_t i = 0; i < rank; i++) {
        int64_t *dim = &shape->dims[i];
        *dim = UNKNOWN;
        bool is_read = value_is_null(sizes[i]) ||
                       (sizes[i].span &&
                        decode_token(dim, DTYPE_INT64, span_text(sizes[i].span), false) == FITS);
        if (!is_read || *dim < (may_be_partial ? UNKNOWN : 0))
            return task_fail(task, ERROR_BAD_SHAPE, sizes[i].location,
                             "%s holds %s: expected a whole number, 0 or more%s", name,
                             value_label(sizes[i]).text,
                             may_be_partial ? ", or null for any size" : "");
    }
    return true;
}

/* Whether the text is one or more JSON words with commas between. */
static bool is_bare_list(Text text) {
    Lexer lexer = {.text = text};
    for (size_t at = 0;; at++) {
        size_t begin = lexer_skip_spaces(&lexer, at), end = lexer_word_end(&lexer, begin);
        at = lexer_skip_spaces(&lexer, end);
        if (!word_is_value(lexer_slice(&lexer, begin, end)))
            return false;
        if (lexer_peek(&lexer, at) != ',')
            return at == text.length;
    }
}

bool parameter_json(Task *task, Text value, bool is_text, Text *json) {
    *json = text_equals_in_any_case(value, text_of("true"))    ? text_of("true")
            : text_equals_in_any_case(value, text_of("false")) ? text_of("false")
                                                               : value;
    bool is_bare = !is_text && is_bare_list(*json);
    if (is_bare ? !strchr(value.bytes, ',') : !is_text && starts_like_json(value))
        return true;
    Rope rope = {0};
    if (!is_bare) {
        if (!encode_string(task, &rope, value))
            return false;
    } else {
        char *list = rope_reserve(task, &rope, value.length + 2);
        if (!list)
            return false;
        *list = '[';
        *(char *)mempcpy(list + 1, value.bytes, value.length) = ']';
    }
    *json = rope.pieces[0];
    return true;
}

bool read_parameter(Task *task, const Field *parameter, bool is_text, const Location *parent,
                    JsonValue *json) {
    Label origin = {""};
    label_append(&origin, "the query parameter %s", text_label(text_of(parameter->name)).text);
    const char *kept = task_duplicate(task, origin.text);
    Text spelled;
    return kept && parameter_json(task, parameter->value, is_text, &spelled) &&
           document_parse(task, spelled, kept, location_key(task, parent, parameter->name), json);
}

/* Whether a space follows an exponent's letter, as it does once a URL's "1e+5" is decoded. */
static bool has_lost_plus(const char *value) {
    const char *space = strchr(value, ' ');
    return space && space > value && (space[-1] == 'e' || space[-1] == 'E') &&
           isdigit((unsigned char)space[1]);
}

bool check_parameter_is_numbers(const Field *parameter, JsonValue json) {
    return !value_is_string(json) || starts_like_json(parameter->value) ||
           task_fail(value_task(json), ERROR_BAD_VALUE, json.location,
                     "the query has %s=%s: expected numbers as JSON writes them, such as 0.5 or "
                     "1,2 or [[1],[2]]%s",
                     text_label(text_of(parameter->name)).text, text_label(parameter->value).text,
                     has_lost_plus(parameter->value.bytes) ? ". In a URL, write + as %2B" : "");
}

bool read_list_parameter(Task *task, const Field *parameter, JsonValue *json) {
    if (starts_like_json(parameter->value))
        return read_parameter(task, parameter, false, NULL, json);
    Rope rope = {0};
    const char *end = parameter->value.bytes + parameter->value.length;
    for (const char *next = parameter->value.bytes;; next++) {
        const char *comma = memchr(next, ',', (size_t)(end - next));
        Text name = {next, (size_t)((comma ? comma : end) - next)};
        if (!rope_print(task, &rope, rope.count ? "," : "[") || !encode_string(task, &rope, name))
            return false;
        if ((next += name.length) == end)
            break;
    }
    Field list = {parameter->name};
    return rope_print(task, &rope, "]") && rope_join(task, &rope, &list.value) &&
           read_parameter(task, &list, false, NULL, json);
}
