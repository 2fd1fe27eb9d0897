#include "server/auth/key_line.h"

#include "api/pipeline/scope.h"

#include <ctype.h>
#include <stdlib.h>

enum { MAX_LIMIT = 1000000000 };

typedef enum KeyOption { GRAPHS, RATE, CONCURRENCY, WATCHES, NO_OPTION } KeyOption;

static const char out_of_memory[] = "the system to give it memory";

static const char *const option_names[] = {"graphs", "rate", "concurrency", "watches"};

/* A comma or a quote would mean that a list, or a string, had been taken for one key. A word such
 * as --- is only a mark, which anyone could guess. */
static bool is_well_formed(Text word) {
    bool has_letter_or_digit = false;
    for (const char *c = word.bytes; c < word.bytes + word.length; c++) {
        if (*c <= ' ' || *c > '~' || *c == ',' || *c == '"')
            return false;
        has_letter_or_digit |= isalnum((unsigned char)*c) != 0;
    }
    return has_letter_or_digit && !(word.bytes[0] == '\'' && word.bytes[word.length - 1] == '\'');
}

/* Four or more letters, in one case but for the first, as a random password's start seldom is. */
static bool reads_as_word(Text name) {
    bool has_lower = false, has_upper = false;
    for (size_t i = 1; i < name.length; i++) {
        has_lower |= islower((unsigned char)name.bytes[i]) != 0;
        has_upper |= isupper((unsigned char)name.bytes[i]) != 0;
    }
    return name.length >= 4 && has_lower != has_upper;
}

/* An option that has come apart from its key, however it is spelt. Taken for a key, it would be one
 * that anyone could guess, and would leave the real one unlimited. Base64 has = only at its end. */
static bool looks_like_option(const char *word) {
    const char *end = word;
    while (isalpha((unsigned char)*end) || *end == '-' || *end == '_')
        end++;
    Text name = {word, (size_t)(end - word)};
    for (size_t i = 0; i < COUNT_OF(option_names); i++)
        if ((*end == '=' || *end == ':') && text_equals_in_any_case(name, text_of(option_names[i])))
            return true;
    return (*end == '=' && end[strspn(end, "=")] && reads_as_word(name)) ||
           strcasestr(word, "graphs=");
}

Key *key_from_word(Text word, bool may_write, const char **expected) {
    _Static_assert(MAX_KEY_SIZE == 255, "as the message says");
    *expected = "one key of up to 255 ASCII characters, with a letter or a digit, and no space, "
                "comma or quotes. Only in a file may options such as graphs= follow it";
    if (word.length > MAX_KEY_SIZE || !is_well_formed(word))
        return NULL;
    char terminated[MAX_KEY_SIZE + 1] = {0};
    memcpy(terminated, word.bytes, word.length);
    *expected = "a key, and not NAME=VALUE. Options go only in a key file, with a key before the "
                "options on the same line, and spaces between";
    if (looks_like_option(terminated))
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
    const char *sign = memchr(word.bytes, '=', word.length);
    for (size_t i = 0; sign && i < COUNT_OF(option_names); i++) {
        Text name = {word.bytes, (size_t)(sign - word.bytes)};
        if (text_is(name, option_names[i])) {
            *value = (Text){sign + 1, word.length - name.length - 1};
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
                 "no limit, leave the option out";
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
    Key *key = key_from_word(take_word(&line), may_write, expected);
    if (!key || !(*expected = read_options(line, key)))
        return key;
    key_release(key);
    return NULL;
}
