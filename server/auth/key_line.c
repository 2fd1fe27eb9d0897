#include "server/auth/key_line.h"

#include "api/pipeline/scope.h"

#include <ctype.h>
#include <stdlib.h>

enum { MAX_LIMIT = 1000000000 };

typedef enum KeyOption { GRAPHS, RATE, CONCURRENCY, WATCHES, NO_OPTION } KeyOption;

static const char out_of_memory[] = "the system to give it memory";

/* A comma or a quote would mean that a list, or a string, had been taken for one key. */
static bool is_well_formed(Text key) {
    for (const char *c = key.bytes; c < key.bytes + key.length; c++)
        if (*c <= ' ' || *c > '~' || *c == ',' || *c == '"')
            return false;
    return key.length <= MAX_KEY_SIZE;
}

Key *key_from_word(Text word, bool may_write, const char **expected) {
    _Static_assert(MAX_KEY_SIZE == 255, "as the message says");
    *expected = "one key of up to 255 ASCII characters, with no space, comma or double quote. Only "
                "in a file may options such as graphs= follow it";
    if (!is_well_formed(word))
        return NULL;
    *expected = out_of_memory;
    return key_new(word, may_write);
}

/* Takes the spaces after it too. */
static Text take_word(Text *rest) {
    Text word = {rest->bytes, 0};
    while (word.length < rest->length && !isblank((unsigned char)word.bytes[word.length]))
        word.length++;
    *rest = text_trimmed((Text){word.bytes + word.length, rest->length - word.length});
    return word;
}

static KeyOption find_option(Text word, Text *value) {
    static const char *const starts[] = {"graphs=", "rate=", "concurrency=", "watches="};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        size_t length = strlen(starts[i]);
        if (word.length >= length && memcmp(word.bytes, starts[i], length) == 0) {
            *value = (Text){word.bytes + length, word.length - length};
            return (KeyOption)i;
        }
    }
    return NO_OPTION;
}

/* The functions that read give NULL, or what they expected instead. */

static const char *read_limit(Text digits, size_t *limit) {
    size_t at = 0;
    for (; at < digits.length && isdigit((unsigned char)digits.bytes[at]) && *limit <= MAX_LIMIT;
         at++)
        *limit = 10 * *limit + (size_t)(digits.bytes[at] - '0');
    return at == digits.length && *limit > 0 && *limit <= MAX_LIMIT
               ? NULL
               : "a whole number from 1 to 1000000000 after rate=, concurrency= or watches=. For "
                 "no "
                 "limit, leave the option out";
}

static const char *read_scope(Text list, Key *key) {
    if (key->may_write)
        return "no graphs= for a key that may write: put this line in the --read-key-file";
    if (!is_scope(list))
        return "graphs' names after graphs=, with commas and no spaces or quotes. A * stands for "
               "any characters, as in graphs=monthly,sales-*";
    return (key->scope = strndup(list.bytes, list.length)) ? NULL : out_of_memory;
}

static const char *read_options(Text rest, Key *key) {
    size_t *limits[] = {[RATE] = &key->limits.rate,
                        [CONCURRENCY] = &key->limits.concurrency,
                        [WATCHES] = &key->limits.watches};
    bool is_given[NO_OPTION] = {0};
    const char *expected = NULL;
    while (rest.length > 0 && !expected) {
        Text value;
        KeyOption option = find_option(take_word(&rest), &value);
        if (option == NO_OPTION)
            return "one key with no space in it, and then only graphs=NAMES, rate=N, concurrency=N "
                   "or watches=N. A comment takes a line of its own";
        if (is_given[option])
            return "each option only once";
        is_given[option] = true;
        expected = option == GRAPHS ? read_scope(value, key) : read_limit(value, limits[option]);
    }
    return expected;
}

Key *key_from_line(Text line, bool may_write, const char **expected) {
    Text word = take_word(&line), unused;
    /* A line that an editor has wrapped would leave the key before it unlimited. */
    *expected = "a key before the options, on the same line";
    Key *key =
        find_option(word, &unused) == NO_OPTION ? key_from_word(word, may_write, expected) : NULL;
    if (!key || !(*expected = read_options(line, key)))
        return key;
    key_release(key);
    return NULL;
}
