/* The slow walk over a well-formed span: for strings, and to say exactly what is wrong. */
#include "api/codec/json/decode.h"

static const Location *location_of(const Span *span, const Location *location, const int64_t *path,
                                   int depth) {
    for (int i = 0; i < depth; i++)
        location = location_index(span->lexer->task, location, (size_t)path[i]);
    return location;
}

static size_t token_end(const Lexer *lexer, size_t at) {
    if (lexer_peek(lexer, at) != '"')
        return lexer_word_end(lexer, at);
    lexer_string(lexer, &at);
    return at;
}

typedef struct Walk {
    const Span *span;
    const Location *location;
    int depth;
    int64_t path[MAX_RANK + 1];
    int64_t lengths[MAX_RANK]; /* of the first array at each depth, once it has closed */
} Walk;

static bool fail_ragged(const Walk *walk, const char *found, const char *expected) {
    return task_fail(walk->span->lexer->task, ERROR_BAD_SHAPE,
                     location_of(walk->span, walk->location, walk->path, walk->depth),
                     "the array is ragged: the item at %s is %s, but the first at that depth is %s",
                     dims_label(walk->path, (size_t)walk->depth).text, found, expected);
}

static bool close_array(Walk *walk) {
    int64_t length = walk->path[--walk->depth], *first = &walk->lengths[walk->depth];
    if (*first != UNKNOWN && *first != length) {
        Label found = {""}, expected = {""};
        label_append(&found, "of length %" PRId64, length);
        label_append(&expected, "of length %" PRId64, *first);
        return fail_ragged(walk, found.text, expected.text);
    }
    *first = length;
    if (walk->depth > 0)
        walk->path[walk->depth - 1]++;
    return true;
}

bool span_check_shape(const Span *span, const Location *location) {
    Walk walk = {.span = span, .location = location};
    for (int i = 0; i < span->rank; i++)
        walk.lengths[i] = UNKNOWN;
    for (size_t at = span->begin; span->rank > 0 && at < span->end; at++) {
        char c = lexer_peek(span->lexer, at);
        if (c == '[') {
            if (walk.depth == span->rank)
                return fail_ragged(&walk, "an array", "a single value");
            walk.path[walk.depth++] = 0;
        } else if (c == ']') {
            if (!close_array(&walk))
                return false;
        } else if (c != ',' && !is_space(c)) {
            if (walk.depth < span->rank)
                return fail_ragged(&walk, "a single value", "an array");
            at = token_end(span->lexer, at) - 1;
            walk.path[walk.depth - 1]++;
        }
    }
    return true;
}

/* For an integer that float64 would change: a dtype that holds it or, failing that, rounds it. */
static DType dtype_for_integer(Text token) {
    Element element;
    return decode_token(&element, DTYPE_INT64, token, false) == FITS    ? DTYPE_INT64
           : decode_token(&element, DTYPE_UINT64, token, false) == FITS ? DTYPE_UINT64
                                                                        : DTYPE_FLOAT64;
}

static bool is_quoted_number(Text token) {
    return token.bytes[0] == '"' &&
           number_is_well_formed((Text){token.bytes + 1, token.length - 2});
}

static Label expectation(DType dtype, Fit fit, Text token) {
    const DTypeTraits *traits = &dtype_traits[dtype];
    if (dtype_in(dtype, DTYPES_TIME))
        return time_expectation(dtype, fit);
    Label label = {""};
    if (dtype == DTYPE_STRING)
        label_append(&label, "a string, as a tensor holds text or numbers but not both");
    else if (dtype == DTYPE_BOOL)
        label_append(&label, "true or false");
    else if (fit == FIT_LOSES_DIGITS)
        label_append(&label,
                     "an integer that float64 holds. Give the tensor a dtype, as in "
                     "{\"dtype\": \"%s\", \"data\": [...]}",
                     dtype_name(dtype_for_integer(token)));
    else if (dtype_in(dtype, DTYPES_INTEGER))
        label_append(&label, "a whole number from %" PRId64 " to %" PRIu64, traits->lowest,
                     traits->highest);
    else if (fit == FIT_OUT_OF_RANGE)
        label_append(&label, "a number in its range, or \"Infinity\"");
    else
        label_append(&label, "a number%s", is_quoted_number(token) ? ", without quotes" : "");
    return label;
}

static bool fail_element(const Span *span, const Location *location, size_t leaf, DType dtype,
                         Text token, Fit fit) {
    int64_t path[MAX_RANK];
    for (int i = span->rank; i-- > 0; leaf /= (size_t)span->dims[i])
        path[i] = (int64_t)(leaf % (size_t)span->dims[i]);
    return task_fail(span->lexer->task, ERROR_BAD_VALUE,
                     location_of(span, location, path, span->rank),
                     "%s does not fit %s: expected %s", text_label(token).text, dtype_name(dtype),
                     expectation(dtype, fit, token).text);
}

static Fit decode_string(Text *element, char **room, Text token) {
    bool is_null = text_is(token, "null");
    if (token.bytes[0] != '"' && !is_null)
        return FIT_OUT_OF_RANGE;
    *element = (Text){*room, is_null ? 0 : string_unescape(*room, token)};
    *room += element->length;
    return FITS;
}

bool decode_carefully(const Span *span, const Location *location, Tensor *tensor, bool is_guess) {
    const Lexer *lexer = span->lexer;
    char *room = NULL;
    if (tensor->dtype == DTYPE_STRING) {
        tensor->buffer->strings = buffer_new(lexer->task, span->end - span->begin);
        if (!tensor->buffer->strings)
            return false;
        room = tensor->buffer->strings->bytes;
    }
    for (size_t leaf = 0, count = tensor_count(tensor), at = span->begin; leaf < count; leaf++) {
        while (strchr("[],", lexer->text.bytes[at]) || is_space(lexer->text.bytes[at]))
            at++;
        Text token = lexer_slice(lexer, at, token_end(lexer, at));
        at += token.length;
        void *element = tensor_at(tensor, leaf);
        Fit fit = room ? decode_string(element, &room, token)
                       : decode_token(element, tensor->dtype, token, is_guess);
        if (fit != FITS)
            return fail_element(span, location, leaf, tensor->dtype, token, fit);
        if (leaf % 4096 == 4095 && !task_continues(lexer->task))
            return false;
    }
    return true;
}
