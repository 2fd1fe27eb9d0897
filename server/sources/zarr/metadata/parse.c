/* Parsing a document of metadata, and reading the kinds of field that recur in it. */
#include "core/number/read.h"
#include "server/sources/zarr/metadata/fields.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

#define MAX_DIMENSION ((int64_t)1 << 60) /* so that a position plus a chunk's size fits */

enum { BYTES_PER_VALUE = 160, BYTES_PER_OBJECT = 256 }; /* that jansson takes, at most */

bool record_bad_metadata(const Metadata *metadata, const char *format, ...) {
    char reason[440];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    return task_fail(metadata->task, ERROR_BAD_SOURCE, NULL, "'%s' in the source %s",
                     text_label(text_of(metadata->key)).text, reason);
}

static bool jansson_lacks(Text word) {
    double value;
    if (number_is_non_finite(word, &value))
        return true;
    if (!number_is_well_formed(word))
        return false;
    bool is_real = false;
    for (size_t i = 0; i < word.length; i++)
        is_real |= word.bytes[i] == '.' || tolower(word.bytes[i]) == 'e';
    Element element;
    return number_read(&element, is_real ? DTYPE_FLOAT64 : DTYPE_INT64, word, false) != FITS;
}

static bool is_in_word(char byte) {
    return isalnum((unsigned char)byte) || byte == '-' || byte == '+' || byte == '.';
}

/* The string, word or single byte that `rest` starts with. */
static Text first_token(Text rest) {
    size_t length = 1;
    if (rest.bytes[0] == '"') {
        while (length < rest.length && rest.bytes[length] != '"')
            length += 1 + (rest.bytes[length] == '\\');
        return (Text){rest.bytes, min_size(length + 1, rest.length)};
    }
    while (is_in_word(rest.bytes[0]) && length < rest.length && is_in_word(rest.bytes[length]))
        length++;
    return (Text){rest.bytes, length};
}

/* Writes at most twice as much as it reads, and adds the memory that parsing will take to `cost`.
 */
static Text quote_odd_numbers(Text text, char *start, size_t *cost) {
    char *out = start;
    for (size_t at = 0; at < text.length;) {
        Text token = first_token((Text){text.bytes + at, text.length - at});
        char first = token.bytes[0];
        bool is_quoted = is_in_word(first) && jansson_lacks(token);
        out = mempcpy(out, "\"", is_quoted);
        out = mempcpy(out, token.bytes, token.length);
        out = mempcpy(out, "\"", is_quoted);
        *cost += first == ',' || first == '[' ? BYTES_PER_VALUE
                 : first == '{'               ? BYTES_PER_VALUE + BYTES_PER_OBJECT
                                              : token.length;
        at += token.length;
    }
    return (Text){start, (size_t)(out - start)};
}

static void release_document(void *document) {
    json_decref(document);
}

json_t *metadata_parse(Task *task, const char *key, Text text) {
    Buffer *copy = buffer_new(task, 2 * text.length);
    if (!copy)
        return NULL;
    size_t cost = 0;
    text = quote_odd_numbers(text_unmarked(text), copy->bytes, &cost);
    json_error_t error = {0};
    json_t *document = task_charge(task, cost)
                           ? json_loadb(text.bytes, text.length, JSON_ALLOW_NUL, &error)
                           : NULL;
    buffer_release(copy);
    if (document && !task_defer(task, release_document, document))
        return NULL;
    if (json_is_object(document))
        return document;
    /* The text is not quoted: a server's error page may repeat the URL. */
    record_bad_metadata(&(Metadata){task, key}, "is not a JSON object: see its line %d",
                        document ? 1 : error.line);
    return NULL;
}

static int append_to_label(const char *bytes, size_t length, void *context) {
    Label *label = context;
    size_t at = strlen(label->text), room = sizeof label->text - 1 - at;
    memcpy(label->text + at, bytes, min_size(length, room));
    return length > room ? -1 : 0;
}

Label field_label(const json_t *value) {
    Label json = {0};
    json_dump_callback(value, append_to_label, &json, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    return value ? json : (Label){"nothing"};
}

const char *string_or_empty(const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

const char *extension_name(const json_t *extension) {
    return string_or_empty(json_is_object(extension) ? json_object_get(extension, "name")
                                                     : extension);
}

const json_t *extension_setting(const json_t *extension, const char *key) {
    return json_object_get(json_object_get(extension, "configuration"), key);
}

bool read_sizes(const Metadata *metadata, const json_t *list, const char *field, Shape *shape) {
    bool is_valid = json_is_array(list) && json_array_size(list) <= MAX_RANK;
    *shape = (Shape){is_valid ? (int)json_array_size(list) : 0};
    for (int i = 0; i < shape->rank; i++) {
        const json_t *size = json_array_get(list, (size_t)i);
        shape->dims[i] = json_integer_value(size);
        is_valid &= json_is_integer(size) && shape->dims[i] >= 0 && shape->dims[i] <= MAX_DIMENSION;
    }
    return (is_valid && shape_is_countable(shape)) ||
           fail_metadata(metadata,
                         "has %s for %s: expected up to %d sizes, whose product fits int64",
                         field_label(list).text, field, MAX_RANK);
}
