#include "api/codec/json/value.h"

static Part part_of(const Document *document, json_t *value, const Place *place) {
    if (json_is_integer(value))
        return (Part){document, document->spans[json_integer_value(value)], NULL, place};
    return (Part){document, NULL, value, place};
}

bool part_members(Part object, Member **members, size_t *count) {
    Task *task = part_task(object);
    *count = 0;
    *members = task_allocate(task, json_object_size(object.tree), sizeof **members);
    if (!*members)
        return false;
    const char *key;
    json_t *value;
    json_object_foreach (object.tree, key, value) {
        Part part = part_of(object.document, value, place_key(task, object.place, key));
        if (!part_is_null(part))
            (*members)[(*count)++] = (Member){key, part};
    }
    return !task->failed;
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

bool part_elements(Part array, size_t most, const char *unit, Part **elements, size_t *count) {
    const Lexer *lexer = &array.document->lexer;
    if (array.span && !span_check_syntax(array.span))
        return false;
    size_t at = array.span ? lexer_skip_spaces(lexer, array.span->begin + 1) : 0, capacity = 0;
    *elements = NULL;
    for (*count = 0; array.span ? at + 1 < array.span->end : *count < json_array_size(array.tree);
         ++*count) {
        if (*count == most)
            return task_fail(lexer->task, ERROR_TOO_LARGE, array.place,
                             "the list has more than %zu %s", most, unit);
        const Place *place = place_index(lexer->task, array.place, *count);
        Part part = array.span ? (Part){array.document, next_element(lexer, &at), NULL, place}
                               : part_of(array.document, json_array_get(array.tree, *count), place);
        *elements = task_grow(lexer->task, *elements, *count, &capacity, sizeof part);
        if (lexer->task->failed)
            return false;
        (*elements)[*count] = part;
    }
    return true;
}

bool part_string(Part part, const char *name, Text *string) {
    Task *task = part_task(part);
    if (!part_is_string(part))
        return task_fail(task, ERROR_BAD_VALUE, part.place, "%s is %s: expected a string", name,
                         part_label(part).text);
    Text quoted = span_text(part.span);
    *string = (Text){quoted.bytes + 1, quoted.length - 2};
    if (!memchr(quoted.bytes, '\\', quoted.length))
        return true;
    char *copy = task_allocate_raw(task, quoted.length);
    if (copy)
        *string = (Text){copy, string_unescape(copy, quoted)};
    return copy != NULL;
}

Label part_label(Part part) {
    if (part.span)
        return text_label(span_text(part.span));
    return part_is_object(part) ? (Label){"an object"} : (Label){"an array that holds an object"};
}
