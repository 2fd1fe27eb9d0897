#include "api/codec/json/document.h"

#include "core/runtime/name_map.h"

enum {
    MAX_ARRAYS_AROUND_OBJECT = 8, /* each is scanned in vain, so this keeps the time linear */
    FEW_KEYS = 16,                /* an object's first ones, which are searched in turn */
};

/* An object or an array that has not yet closed. */
typedef struct Container {
    JsonTree *tree, *last;
    int arrays_around; /* itself included; 0 for an object */
    NameMap later_keys;
} Container;

typedef struct Lifting {
    Document *document;
    Container *containers; /* by depth, from 1 */
    size_t depth, span_capacity, values;
    Text key;      /* in its quotes: the one that the next value of an object has */
    Arena scratch; /* for tables of keys */
} Lifting;

static bool fail_limit(const Lifting *lifting, const char *what, size_t limit) {
    const Lexer *lexer = &lifting->document->lexer;
    return task_fail(lexer->task, ERROR_TOO_LARGE, NULL, "%s passes the limit of %zu %s",
                     lexer->origin, limit, what);
}

static bool has_key(const Container *object, const char *key) {
    const JsonTree *member = object->tree->first;
    for (size_t i = 0; member && i < FEW_KEYS; i++, member = member->next)
        if (strcmp(member->key, key) == 0)
            return true;
    return name_map_find(&object->later_keys, key) != NULL;
}

static bool set_key(Lifting *lifting, Container *object, JsonTree *member) {
    const Lexer *lexer = &lifting->document->lexer;
    size_t length = string_unescape(member->key, lifting->key);
    size_t at = (size_t)(lifting->key.bytes - lexer->text.bytes);
    member->key[length] = '\0';
    if (strlen(member->key) < length)
        return lexer_fail(lexer, at, "a key may not hold \\u0000");
    if (has_key(object, member->key))
        return lexer_fail(lexer, at, "this key is repeated");
    if (object->tree->count < FEW_KEYS)
        return true;
    Arena kept = task_swap_arena(lexer->task, lifting->scratch);
    bool is_added = name_map_add(lexer->task, &object->later_keys, member->key, member);
    lifting->scratch = task_swap_arena(lexer->task, kept);
    return is_added;
}

/* Adds a value to the innermost container, if there is one. NULL on failure. */
static JsonTree *add_value(Lifting *lifting, Span *span) {
    Task *task = lifting->document->lexer.task;
    JsonTree *value = task_allocate(task, 1, sizeof *value + lifting->key.length);
    if (!value)
        return NULL;
    value->span = span;
    if (lifting->depth == 0)
        return lifting->document->root = value;
    Container *container = &lifting->containers[lifting->depth];
    if (container->tree->is_object && !set_key(lifting, container, value))
        return NULL;
    *(container->last ? &container->last->next : &container->tree->first) = value;
    container->tree->count++;
    return container->last = value;
}

static bool lift(Lifting *lifting, const Span *span) {
    Document *document = lifting->document;
    Task *task = document->lexer.task;
    Span *copy = task_allocate_raw(task, sizeof *copy);
    Span **spans = task_grow(task, document->spans, document->span_count, &lifting->span_capacity,
                             sizeof(Span *));
    if (!copy || !spans)
        return false;
    *copy = *span;
    spans[document->span_count++] = copy;
    document->spans = spans;
    return add_value(lifting, copy) != NULL;
}

static bool open_container(Lifting *lifting, char bracket) {
    int arrays = bracket == '[' ? lifting->containers[lifting->depth].arrays_around + 1 : 0;
    if (lifting->depth == MAX_NESTING)
        return fail_limit(lifting, "levels of nesting", MAX_NESTING);
    if (arrays > MAX_ARRAYS_AROUND_OBJECT)
        return fail_limit(lifting, "levels of arrays around an object", MAX_ARRAYS_AROUND_OBJECT);
    JsonTree *tree = add_value(lifting, NULL);
    if (!tree)
        return false;
    tree->is_object = arrays == 0;
    lifting->containers[++lifting->depth] = (Container){tree, .arrays_around = arrays};
    return true;
}

/* Whether an array of objects starts here, as one of the root's "feed". It is a table. */
static bool starts_records(const Lifting *lifting, size_t at) {
    const Lexer *lexer = &lifting->document->lexer;
    const Container *containers = lifting->containers;
    return lifting->depth == 2 && lexer_peek(lexer, at) == '[' &&
           lexer_peek(lexer, lexer_skip_spaces(lexer, at + 1)) == '{' &&
           containers[1].tree->is_object && containers[2].tree->is_object &&
           strcmp(containers[2].tree->key, "feed") == 0;
}

/* Only finds where it ends. The reader of records checks the rest. */
static bool pass_records(Lifting *lifting, size_t *at) {
    const Lexer *lexer = &lifting->document->lexer;
    size_t begin = (*at)++;
    for (size_t depth = 1, steps = 1; depth > 0; steps++) {
        char c = lexer_peek(lexer, *at);
        if (*at >= lexer->text.length)
            return lexer_fail(lexer, begin, "this array is never closed");
        if ((c == '"' && !lexer_string(lexer, at)) ||
            (steps % MIB == 0 && !task_continues(lexer->task)))
            return false;
        *at += c != '"';
        depth += (size_t)(c == '[') - (c == ']');
    }
    Text *records = task_allocate_raw(lexer->task, sizeof *records);
    JsonTree *tree = records ? add_value(lifting, NULL) : NULL;
    if (!tree)
        return false;
    *records = lexer_slice(lexer, begin, *at);
    tree->records = records;
    return true;
}

static bool pass_value(Lifting *lifting, size_t *at) {
    const Lexer *lexer = &lifting->document->lexer;
    if (++lifting->values > MAX_DOCUMENT_VALUES)
        return fail_limit(lifting, "values outside its tensors", MAX_DOCUMENT_VALUES);
    if (starts_records(lifting, *at))
        return pass_records(lifting, at);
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
        bool in_array = lifting->containers[lifting->depth].arrays_around > 0;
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
        if (depth > 0 && lifting->containers[depth].tree->is_object && !pass_key(lifting, &at))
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
    Container containers[MAX_NESTING + 1];
    containers[0] = (Container){0};
    Lifting lifting = {document, containers};
    bool is_parsed = pass_document(&lifting);
    arena_free(&lifting.scratch, task);
    if (is_parsed)
        *root = value_of(document, document->root, location);
    return is_parsed;
}

bool document_check_syntax(const Document *document) {
    for (size_t i = 0; i < document->span_count; i++)
        if (!span_check_syntax(document->spans[i]))
            return false;
    return true;
}
