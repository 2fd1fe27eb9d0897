#include "api/http/message.h"

#include "core/base/digest.h"

#include <assert.h>

bool fields_add(Task *task, Fields *fields, const char *name, Text value) {
    Field *items = task_grow(task, fields->items, fields->count, &fields->capacity, sizeof *items);
    if (!items)
        return false;
    items[fields->count++] = (Field){name, value};
    fields->items = items;
    return true;
}

uint64_t fields_digest(uint64_t digest, Fields fields) {
    for (size_t i = 0; i < fields.count; i++)
        digest =
            digest_add(digest_add(digest, text_of(fields.items[i].name)), fields.items[i].value);
    return digest;
}

const char *fields_find(Fields fields, const char *name) {
    for (size_t i = 0; i < fields.count; i++)
        if (field_is_named(&fields.items[i], name))
            return fields.items[i].value.bytes;
    return NULL;
}

Text fields_take(Fields *fields, const char *name) {
    for (size_t i = 0; i < fields->count; i++) {
        Field field = fields->items[i];
        if (field_is_named(&field, name)) {
            fields->count--;
            memmove(&fields->items[i], &fields->items[i + 1], (fields->count - i) * sizeof field);
            return field.value;
        }
    }
    return (Text){0};
}

void response_set_header(Response *response, const char *name, const char *value) {
    size_t at = 0;
    while (at < response->header_count && strcmp(response->headers[at].name, name) != 0)
        at++;
    assert(at < MAX_RESPONSE_HEADERS);
    response->headers[at] = (Field){name, text_of(value)};
    response->header_count = max_size(response->header_count, at + 1);
}

void response_remove_header(Response *response, const char *name) {
    size_t kept = 0;
    for (size_t i = 0; i < response->header_count; i++)
        if (strcmp(response->headers[i].name, name) != 0)
            response->headers[kept++] = response->headers[i];
    response->header_count = kept;
}

bool response_copy_header(Task *task, Response *response, const char *name, Text value) {
    const char *copy = task_copy_string(task, value.bytes, value.length);
    if (copy)
        response_set_header(response, name, copy);
    return copy != NULL;
}
