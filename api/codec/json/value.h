/* Looking into a parsed document. Values live in the task's arena, and borrow the text. */
#pragma once

#include "api/codec/json/span.h"

/* A value with no location: a span, or else a container of others. */
typedef struct JsonTree {
    Span *span;
    struct JsonTree *first, *next; /* within it, and after it */
    const Text *records; /* an array of objects under the root's "feed", which is left unread */
    uint32_t count;
    bool is_object;
    char key[]; /* if it is a member of an object */
} JsonTree;

typedef struct Document {
    Lexer lexer;
    JsonTree *root;
    Span **spans;
    size_t span_count;
} Document;

/* A value in a document: a span, or else an object or an array that holds one. A value that is all
 * zeros is absent. */
typedef struct JsonValue {
    const Document *document;
    Span *span;
    const JsonTree *tree;
    const Location *location;
} JsonValue;

typedef struct Member {
    const char *key;
    JsonValue value;
} Member;

static inline JsonValue value_of(const Document *document, const JsonTree *tree,
                                 const Location *location) {
    return (JsonValue){document, tree->span, tree->span ? NULL : tree, location};
}

static inline bool value_is_present(JsonValue json) {
    return json.document != NULL;
}

static inline Task *value_task(JsonValue json) {
    return json.document->lexer.task;
}

static inline bool value_is_object(JsonValue json) {
    return json.tree && json.tree->is_object;
}

static inline bool value_is_array(JsonValue json) {
    return json.tree ? !json.tree->is_object : json.span && json.span->rank > 0;
}

static inline bool value_is_string(JsonValue json) {
    return json.span && span_text(json.span).bytes[0] == '"';
}

static inline bool value_is_null(JsonValue json) {
    return json.span && text_is(span_text(json.span), "null");
}

/* An object's members in their order, less those set to null. Anything else has none. */
bool value_members(JsonValue object, Member **members, size_t *count);

/* Whether an object has that very key, even if it is set to null. */
bool value_has_key(JsonValue object, const char *key);

/* An array's elements. More than `most` are too_large, and `unit` says of what. */
bool value_elements(JsonValue array, size_t most, const char *unit, JsonValue **elements,
                    size_t *count);

/* What a string stands for. It may point into the text. Anything else is bad_value. */
bool value_string(JsonValue json, const char *name, Text *string);

/* For a message: "an object", or the start of the text. */
Label value_label(JsonValue json);
