#include "api/codec/json/document.h"

enum {
    MAX_ARRAYS_AROUND_OBJECT = 8,  /* each is scanned in vain, so this keeps the time linear */
    JANSSON_BYTES_PER_VALUE = 256, /* an upper bound, for the budget */
};

typedef struct Lifting {
    Document *document;
    size_t span_capacity, values;
    Text key; /* in its quotes: the one that the next value of an object has */
    size_t depth;
    json_t *containers[MAX_NESTING + 1];          /* at each depth */
    unsigned char arrays_around[MAX_NESTING + 1]; /* the same; 0 in an object */
} Lifting;

static void free_tree(void *document) {
    json_decref(((Document *)document)->root);
}

static bool fail_limit(const Lifting *lifting, const char *what, size_t limit) {
    const Lexer *lexer = &lifting->document->lexer;
    return task_fail(lexer->task, ERROR_TOO_LARGE, NULL, "%s passes the limit of %zu %s",
                     lexer->origin, limit, what);
}

/* These two take over the value, which is NULL if jansson had no memory for it. */

static bool add_member(const Lifting *lifting, json_t *object, json_t *value) {
    const Lexer *lexer = &lifting->document->lexer;
    char key[MAX_KEY_LENGTH + 1];
    size_t length = string_unescape(key, lifting->key), others = json_object_size(object);
    size_t at = (size_t)(lifting->key.bytes - lexer->text.bytes);
    key[length] = '\0';
    if (json_object_set_new_nocheck(object, key, value) != 0)
        return fail_out_of_memory(lexer->task);
    if (strlen(key) < length)
        return lexer_fail(lexer, at, "a key may not hold \\u0000");
    return json_object_size(object) > others || lexer_fail(lexer, at, "this key is repeated");
}

static bool add_value(Lifting *lifting, json_t *value) {
    Task *task = lifting->document->lexer.task;
    if (!task_charge(task, JANSSON_BYTES_PER_VALUE + lifting->key.length)) {
        json_decref(value);
        return false;
    }
    json_t *container = lifting->containers[lifting->depth];
    if (json_is_object(container))
        return add_member(lifting, container, value);
    if (!container)
        return (lifting->document->root = value) || fail_out_of_memory(task);
    return json_array_append_new(container, value) == 0 || fail_out_of_memory(task);
}

/* In the tree, a span is its number. A document that is one span needs no tree. */
static bool lift(Lifting *lifting, const Span *span) {
    Document *document = lifting->document;
    Task *task = document->lexer.task;
    Span *copy = task_allocate_raw(task, sizeof *copy);
    Span **spans = task_grow(task, document->spans, document->span_count, &lifting->span_capacity,
                             sizeof(Span *));
    if (!copy || !spans)
        return false;
    *copy = *span;
    size_t number = document->span_count++;
    spans[number] = copy;
    document->spans = spans;
    return lifting->depth == 0 || add_value(lifting, json_integer((json_int_t)number));
}

static bool open_container(Lifting *lifting, char bracket) {
    int arrays = bracket == '[' ? lifting->arrays_around[lifting->depth] + 1 : 0;
    if (lifting->depth == MAX_NESTING)
        return fail_limit(lifting, "levels of nesting", MAX_NESTING);
    if (arrays > MAX_ARRAYS_AROUND_OBJECT)
        return fail_limit(lifting, "levels of arrays around an object", MAX_ARRAYS_AROUND_OBJECT);
    json_t *container = arrays ? json_array() : json_object();
    if (!add_value(lifting, container))
        return false;
    lifting->containers[++lifting->depth] = container;
    lifting->arrays_around[lifting->depth] = (unsigned char)arrays;
    return true;
}

static bool pass_value(Lifting *lifting, size_t *at) {
    const Lexer *lexer = &lifting->document->lexer;
    if (++lifting->values > MAX_DOCUMENT_VALUES)
        return fail_limit(lifting, "values outside its tensors", MAX_DOCUMENT_VALUES);
    char first = lexer_peek(lexer, *at);
    Span span;
    Scan scan = first == '{' ? SCAN_HOLDS_OBJECT : span_scan(&span, lexer, *at);
    if (scan == SCAN_FAILED)
        return false;
    *at = scan == SCAN_LIFTED ? span.end : *at + 1;
    return scan == SCAN_LIFTED ? lift(lifting, &span) : open_container(lifting, first);
}

static bool pass_key(Lifting *lifting, size_t *at) {
    const Lexer *lexer = &lifting->document->lexer;
    size_t begin = *at;
    if (lexer_peek(lexer, begin) != '"')
        return lexer_fail(lexer, begin, "expected a key in double quotes");
    if (!lexer_string(lexer, at))
        return false;
    if (*at - begin - 2 > MAX_KEY_LENGTH)
        return fail_limit(lifting, "bytes in a key", MAX_KEY_LENGTH);
    lifting->key = lexer_slice(lexer, begin, *at);
    *at = lexer_skip_spaces(lexer, *at);
    return lexer_peek(lexer, (*at)++) == ':' || lexer_fail(lexer, *at - 1, "expected ':'");
}

/* Passes what closes after a value, and the comma before the next. */
static bool pass_separator(Lifting *lifting, size_t *at, bool just_opened) {
    const Lexer *lexer = &lifting->document->lexer;
    for (; lifting->depth > 0; lifting->depth--, just_opened = false, ++*at) {
        bool in_array = lifting->arrays_around[lifting->depth] > 0;
        *at = lexer_skip_spaces(lexer, *at);
        if (lexer_peek(lexer, *at) != (in_array ? ']' : '}'))
            return just_opened || lexer_peek(lexer, (*at)++) == ',' ||
                   lexer_fail(lexer, *at - 1,
                              in_array ? "expected ',' or ']'" : "expected ',' or '}'");
    }
    return true;
}

static bool pass_document(Lifting *lifting) {
    const Lexer *lexer = &lifting->document->lexer;
    size_t at = 0;
    do {
        size_t depth = lifting->depth;
        lifting->key = (Text){0};
        at = lexer_skip_spaces(lexer, at);
        if (depth > 0 && !lifting->arrays_around[depth] && !pass_key(lifting, &at))
            return false;
        at = lexer_skip_spaces(lexer, at);
        if (!pass_value(lifting, &at) || !pass_separator(lifting, &at, lifting->depth > depth))
            return false;
    } while (lifting->depth > 0);
    size_t end = lexer_skip_spaces(lexer, at);
    return end == lexer->text.length || lexer_fail(lexer, end, "expected nothing after the value");
}

bool document_parse(Task *task, Text text, const char *origin, const Location *location,
                    JsonValue *root) {
    Document *document = task_allocate(task, 1, sizeof *document);
    if (!document)
        return false;
    document->lexer = (Lexer){task, text_unmarked(text), origin};
    if (!task_defer(task, free_tree, document) || !pass_document(&(Lifting){document}))
        return false;
    *root =
        (JsonValue){document, document->root ? NULL : document->spans[0], document->root, location};
    return true;
}

bool document_check_syntax(const Document *document) {
    for (size_t i = 0; i < document->span_count; i++)
        if (!span_check_syntax(document->spans[i]))
            return false;
    return true;
}
