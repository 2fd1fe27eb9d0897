/* Looking into a parsed document. Parts live in the task's arena, and borrow the text. */
#pragma once

#include "api/codec/json/span.h"

#include <jansson.h>

typedef struct Document {
    Lexer lexer;
    Span **spans;
    size_t span_count;
} Document;

/* A value in a document: a span, or else an object or an array that holds one. A part that is all
 * zeros is absent. */
typedef struct Part {
    const Document *document;
    Span *span;
    json_t *tree;
    const Place *place;
} Part;

typedef struct Member {
    const char *key;
    Part value;
} Member;

static inline bool part_is_present(Part part) {
    return part.document != NULL;
}

static inline Task *part_task(Part part) {
    return part.document->lexer.task;
}

static inline bool part_is_object(Part part) {
    return json_is_object(part.tree);
}

static inline bool part_is_array(Part part) {
    return json_is_array(part.tree) || (part.span && part.span->rank > 0);
}

static inline bool part_is_string(Part part) {
    return part.span && span_text(part.span).bytes[0] == '"';
}

static inline bool part_is_null(Part part) {
    return part.span && text_is(span_text(part.span), "null");
}

/* An object's members in their order, less those set to null. */
bool part_members(Part object, Member **members, size_t *count);

/* An array's elements. More than `most` are too_large, and `unit` says of what. */
bool part_elements(Part array, size_t most, const char *unit, Part **elements, size_t *count);

/* What a string stands for. It may point into the text. Anything else is bad_value. */
bool part_string(Part part, const char *name, Text *string);

/* For a message: "an object", or the start of the text. */
Label part_label(Part part);
