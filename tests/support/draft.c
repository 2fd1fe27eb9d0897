#include "tests/support/draft.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void reserve(Draft *draft, size_t more) {
    if (draft->length + more < draft->capacity)
        return;
    draft->capacity = max_size(draft->length + more + 1, 2 * draft->capacity);
    char *bytes = realloc(draft->bytes, draft->capacity);
    if (!bytes)
        abort();
    draft->bytes = bytes;
    bytes[draft->length] = '\0';
}

void draft_print(Draft *draft, const char *format, ...) {
    for (size_t length = 64;;) {
        reserve(draft, length);
        size_t room = draft->capacity - draft->length;
        va_list arguments;
        va_start(arguments, format);
        length = (size_t)vsnprintf(draft->bytes + draft->length, room, format, arguments);
        va_end(arguments);
        if (length < room) {
            draft->length += length;
            return;
        }
    }
}

void draft_repeat(Draft *draft, const char *string, size_t times) {
    size_t length = strlen(string);
    reserve(draft, length * times);
    for (; times > 0; times--, draft->length += length)
        memcpy(draft->bytes + draft->length, string, length + 1);
}

void draft_splice(Draft *draft, size_t at, size_t removed, Text inserted) {
    reserve(draft, inserted.length);
    char *start = draft->bytes + at;
    memmove(start + inserted.length, start + removed, draft->length - at - removed + 1);
    memcpy(start, inserted.bytes, inserted.length);
    draft->length += inserted.length - removed;
}
