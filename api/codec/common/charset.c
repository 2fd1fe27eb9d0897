#include "api/codec/common/charset.h"

#include "api/errors.h"
#include "core/runtime/buffer.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>

/* The input goes in steps so short that neither the output nor glibc's own buffer ever fills. Where
 * one code is two characters, as in Shift_JISX0213, glibc repeats the second for ever if only the
 * first has room. */
#define STEP KIB

enum { MAX_NAME_LENGTH = 40, MAX_EXPANSION = 16 };

/* iconv reads more into a name than a character set: after a slash or a comma come its options, and
 * one with no letters stands for the locale's. */
static bool is_plain_name(Text name) {
    for (size_t i = 0; i < name.length; i++) {
        char c = name.bytes[i];
        if (!isalnum((unsigned char)c) && !(i > 0 && c && strchr("-_.:", c)))
            return false;
    }
    return name.length <= MAX_NAME_LENGTH;
}

static bool fail_unknown(Task *task, Text charset) {
    return task_fail(task, ERROR_BAD_MEDIA_TYPE, NULL,
                     "charset \"%s\" is not known: expected a name such as utf-8, utf-16, "
                     "windows-1252 or shift_jis",
                     text_label(charset).text);
}

/* Fills `utf8`, whose size ends as the text's length. The last step has no input, and gets the
 * letter that a converter may hold back in case an accent follows. */
static bool convert(Task *task, iconv_t converter, const char *name, Text text, Buffer *utf8) {
    char *in = (char *)text.bytes, *end = in + text.length;
    for (bool is_last = false; !is_last;) {
        size_t used = utf8->size, room = STEP * MAX_EXPANSION;
        if (!task_continues(task) || !buffer_grow(utf8, used + room))
            return false;
        char *start = in, *out = (char *)utf8->bytes + used;
        size_t length = min_size(STEP, (size_t)(end - in));
        is_last = length == 0;
        /* EINVAL is a character that is cut short, perhaps only by the end of the step. */
        if (iconv(converter, is_last ? NULL : &in, &length, &out, &room) == (size_t)-1 &&
            (errno != EINVAL || in == start))
            return task_fail(task, ERROR_BAD_FORMAT, NULL,
                             "the text is not valid %s at byte %td, counted from 1: declare the "
                             "charset that it was saved in",
                             name, in - text.bytes + 1);
        if (!buffer_grow(utf8, utf8->size - room))
            return false;
    }
    return true;
}

bool charset_decode(Task *task, Text charset, Text *text) {
    if (charset.length == 0 || text_equals_in_any_case(charset, text_of("utf-8")) ||
        text_equals_in_any_case(charset, text_of("utf8")))
        return true;
    if (!is_plain_name(charset))
        return fail_unknown(task, charset);
    char name[MAX_NAME_LENGTH + 1] = "";
    memcpy(name, charset.bytes, charset.length);
    iconv_t converter = iconv_open("UTF-8", name);
    if ((intptr_t)converter == -1)
        return errno == EINVAL ? fail_unknown(task, charset) : fail_out_of_memory(task);
    /* Read as other letters, the mark would make a first row of numbers look like a header. */
    bool agrees = text_unmarked(*text).length == text->length ||
                  task_fail(task, ERROR_BAD_FORMAT, NULL,
                            "the text is declared as %s, but starts with the byte order mark of "
                            "UTF-8: declare charset=utf-8",
                            name);
    Buffer *utf8 = agrees ? buffer_new(task, 0) : NULL;
    bool done = utf8 && convert(task, converter, name, *text, utf8) && buffer_keep(task, utf8);
    if (done)
        *text = (Text){utf8->bytes, utf8->size};
    buffer_release(utf8);
    iconv_close(converter);
    return done;
}
