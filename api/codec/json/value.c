#include "api/codec/json/value.h"

bool value_members(JsonValue object, Member **members, size_t *count) {
    Task *task = value_task(object);
    static const JsonTree empty;
    const JsonTree *tree = value_is_object(object) ? object.tree : &empty;
    *count = 0;
    *members = task_allocate(task, tree->count, sizeof **members);
    if (!*members)
        return false;
    for (const JsonTree *member = tree->first; member; member = member->next) {
        JsonValue json =
            value_of(object.document, member, location_key(task, object.location, member->key));
        if (!value_is_null(json))
            (*members)[(*count)++] = (Member){member->key, json};
    }
    return !task->failed;
}

bool value_has_key(JsonValue object, const char *key) {
    const JsonTree *member = object.tree->first;
    while (member && strcmp(member->key, key) != 0)
        member = member->next;
    return member != NULL;
}

/* Scans the element of a checked array that starts at `*at`, and moves on to the next. */
static Span *next_element(const Lexer *lexer, size_t *at) {
    Span *span = task_allocate_raw(lexer->task, sizeof *span);
    if (!span || span_scan(span, lexer, *at) != SCAN_LIFTED)
        return NULL;
    span->is_well_formed = true;
    *at = lexer_skip_spaces(lexer, lexer_skip_spaces(lexer, span->end) + 1);
    return span;
}

bool value_elements(JsonValue array, size_t most, const char *unit, JsonValue **elements,
                    size_t *count) {
    const Lexer *lexer = &array.document->lexer;
    if (array.span && !span_check_syntax(array.span))
        return false;
    size_t at = array.span ? lexer_skip_spaces(lexer, array.span->begin + 1) : 0, capacity = 0;
    const JsonTree *next = array.tree ? array.tree->first : NULL;
    *elements = NULL;
    for (*count = 0; next || (array.span && at + 1 < array.span->end); ++*count) {
        if (*count == most)
            return task_fail(lexer->task, ERROR_TOO_LARGE, array.location,
                             "the list has more than %zu %s", most, unit);
        const Location *location = location_index(lexer->task, array.location, *count);
        JsonValue json =
            next ? value_of(array.document, next, location)
                 : (JsonValue){array.document, next_element(lexer, &at), NULL, location};
        next = next ? next->next : NULL;
        *elements = task_grow(lexer->task, *elements, *count, &capacity, sizeof json);
        if (lexer->task->failed)
            return false;
        (*elements)[*count] = json;
    }
    return true;
}

bool value_string(JsonValue json, const char *name, Text *string) {
    Task *task = value_task(json);
    if (!value_is_string(json))
        return task_fail(task, ERROR_BAD_VALUE, json.location, "%s is %s: expected a string", name,
                         value_label(json).text);
    Text quoted = span_text(json.span);
    *string = (Text){quoted.bytes + 1, quoted.length - 2};
    if (!memchr(quoted.bytes, '\\', quoted.length))
        return true;
    char *copy = task_allocate_raw(task, quoted.length);
    if (copy)
        *string = (Text){copy, string_unescape(copy, quoted)};
    return copy != NULL;
}

Label value_label(JsonValue json) {
    if (json.span)
        return text_label(span_text(json.span));
    return value_is_object(json) ? (Label){"an object"} : (Label){"an array that holds an object"};
}
