#include "api/codec/json/document.h"

#include "core/budget.h"
#include "core/buffer.h"

#define MAX_SKELETON (64 * MIB)

enum {
    MOST_ARRAYS_AROUND_OBJECT = 8, /* each is scanned in vain, so this keeps the time linear */
    JANSSON_BYTES_PER_VALUE = 256, /* an upper bound, for the budget */
};

typedef struct Lifting {
    Document *document;
    size_t span_capacity, values;
    Buffer *skeleton;
    size_t copied; /* the text up to here is in the skeleton */
    size_t depth;
    unsigned char arrays_around[MAX_NESTING + 1]; /* at each depth; 0 in an object */
} Lifting;

static bool fail_limit(const Lifting *lifting, const char *what, size_t limit) {
    const Lexer *lexer = &lifting->document->lexer;
    return task_fail(lexer->task, ERROR_TOO_LARGE, NULL, "%s passes the limit of %zu %s",
                     lexer->origin, limit, what);
}

static bool append(Lifting *lifting, Text text) {
    size_t used = lifting->skeleton->size;
    if (used + text.length > MAX_SKELETON)
        return fail_limit(lifting, "bytes outside its tensors", MAX_SKELETON);
    return buffer_grow(lifting->skeleton, used + text.length) &&
           memcpy((char *)lifting->skeleton->bytes + used, text.bytes, text.length);
}

static bool copy_up_to(Lifting *lifting, size_t end) {
    return append(lifting, lexer_slice(&lifting->document->lexer, lifting->copied, end));
}

/* A span's number has a fixed width, which maps positions back, and a space to end it. */
enum { NUMBER_WIDTH = 8 };

static bool lift(Lifting *lifting, const Span *span) {
    Document *document = lifting->document;
    Task *task = document->lexer.task;
    Span *copy = task_allocate_raw(task, sizeof *copy);
    Span **spans = task_grow(task, document->spans, document->span_count, &lifting->span_capacity,
                             sizeof(Span *));
    if (!copy || !spans || !copy_up_to(lifting, span->begin))
        return false;
    char number[NUMBER_WIDTH];
    memset(number, ' ', sizeof number);
    size_t rest = document->span_count;
    for (size_t i = NUMBER_WIDTH - 1; i-- > 0 && (rest || i == NUMBER_WIDTH - 2); rest /= 10)
        number[i] = (char)('0' + rest % 10);
    *copy = *span;
    spans[document->span_count++] = copy;
    document->spans = spans;
    lifting->copied = span->end;
    return append(lifting, (Text){number, sizeof number});
}

static bool open_container(Lifting *lifting, char bracket) {
    int arrays = bracket == '[' ? lifting->arrays_around[lifting->depth] + 1 : 0;
    if (lifting->depth == MAX_NESTING)
        return fail_limit(lifting, "levels of nesting", MAX_NESTING);
    if (arrays > MOST_ARRAYS_AROUND_OBJECT)
        return fail_limit(lifting, "levels of arrays around an object", MOST_ARRAYS_AROUND_OBJECT);
    lifting->arrays_around[++lifting->depth] = (unsigned char)arrays;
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

static bool lift_spans(Lifting *lifting) {
    const Lexer *lexer = &lifting->document->lexer;
    size_t at = 0;
    do {
        size_t depth = lifting->depth;
        at = lexer_skip_spaces(lexer, at);
        if (depth > 0 && !lifting->arrays_around[depth] && !pass_key(lifting, &at))
            return false;
        at = lexer_skip_spaces(lexer, at);
        if (!pass_value(lifting, &at) || !pass_separator(lifting, &at, lifting->depth > depth))
            return false;
    } while (lifting->depth > 0);
    size_t end = lexer_skip_spaces(lexer, at);
    return end == lexer->text.length ? copy_up_to(lifting, at)
                                     : lexer_fail(lexer, end, "expected nothing after the value");
}

/* Where in the text a position in the skeleton came from. */
static size_t text_position(const Document *document, size_t position) {
    for (size_t i = 0; i < document->span_count && document->spans[i]->begin < position; i++)
        position += span_text(document->spans[i]).length - NUMBER_WIDTH;
    return position;
}

/* Lifting has checked the punctuation, so only a key can be at fault, and it ends at the error. */
static bool fail_tree(const Document *document, const json_error_t *error) {
    const Lexer *lexer = &document->lexer;
    enum json_error_code code = json_error_code(error);
    if (code != json_error_duplicate_key && code != json_error_null_byte_in_key)
        return fail_out_of_memory(lexer->task);
    size_t start = text_position(document, (size_t)error->position) - 2;
    while (start > 0 && (lexer_peek(lexer, start) != '"' || lexer_peek(lexer, start - 1) == '\\'))
        start--;
    return lexer_fail(lexer, start,
                      code == json_error_duplicate_key ? "this key is repeated"
                                                       : "a key may not hold \\u0000");
}

typedef struct Tree {
    Task *task;
    json_t *root;
    size_t charge;
} Tree;

static void free_tree(void *object) {
    Tree *tree = object;
    json_decref(tree->root);
    budget_refund(tree->task, tree->charge);
}

static json_t *parse_skeleton(const Lifting *lifting) {
    Task *task = lifting->document->lexer.task;
    size_t charge = lifting->values * JANSSON_BYTES_PER_VALUE + lifting->skeleton->size;
    Tree *tree = task_allocate(task, 1, sizeof *tree);
    if (!tree || !budget_charge(task, charge))
        return NULL;
    *tree = (Tree){.task = task, .charge = charge};
    if (!task_defer(task, free_tree, tree))
        return NULL;
    json_error_t error = {0};
    tree->root = json_loadb(lifting->skeleton->bytes, lifting->skeleton->size,
                            JSON_REJECT_DUPLICATES, &error);
    if (!tree->root)
        fail_tree(lifting->document, &error);
    return tree->root;
}

bool document_parse(Task *task, Text text, const char *origin, const Place *place, Part *root) {
    text = text_unmarked(text);
    Document *document = task_allocate(task, 1, sizeof *document);
    Lifting lifting = {.document = document, .skeleton = document ? buffer_new(task, 256) : NULL};
    if (!lifting.skeleton)
        return false;
    lifting.skeleton->size = 0;
    document->lexer = (Lexer){task, text, origin};
    *root = (Part){.document = document, .place = place};
    if (lift_spans(&lifting)) {
        if (lifting.values == 1 && document->span_count == 1)
            root->span = document->spans[0];
        else
            root->tree = parse_skeleton(&lifting);
    }
    buffer_release(lifting.skeleton);
    return root->span || root->tree;
}

bool document_check_syntax(const Document *document) {
    for (size_t i = 0; i < document->span_count; i++)
        if (!span_check_syntax(document->spans[i]))
            return false;
    return true;
}
