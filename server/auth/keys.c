#include "server/auth/keys.h"

#include "server/auth/key_line.h"

#include <stdlib.h>

typedef struct KeyLoader {
    const Settings *settings;
    Complaint *complaint;
    bool is_reloading;
    KeyList list;
} KeyLoader;

static void release_all(KeyList *list) {
    while (list->count > 0)
        key_release(list->items[--list->count]);
}

/* NULL if it has none. */
static Key **find_same_secret(KeyList *list, const Key *key) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i]->padded, key->padded) == 0)
            return &list->items[i];
    return NULL;
}

static bool allows_the_same(const Key *a, const Key *b) {
    return a->may_write == b->may_write && memcmp(&a->limits, &b->limits, sizeof a->limits) == 0 &&
           strcmp(a->scope ? a->scope : "", b->scope ? b->scope : "") == 0;
}

/* Takes over the key. Gives NULL, or what it expected instead. */
static const char *add_key(KeyLoader *loader, Key *key) {
    _Static_assert(MAX_KEYS == 256, "as the message says");
    KeyList *list = &loader->list;
    if (key_has_options(key) && !key->limits.watches) /* so that it leaves some for other keys */
        key->limits.watches = divide_up(loader->settings->max_connections, 2);
    Key **same = find_same_secret(list, key);
    if (!same && list->count < MAX_KEYS) {
        list->items[list->count++] = key;
        return NULL;
    }
    const char *expected = NULL;
    if (!same)
        expected = "at most 256 keys in all";
    else if (!key_has_options(key) && !key_has_options(*same))
        (*same)->may_write &= key->may_write;
    else if (!allows_the_same(key, *same))
        expected = "a key with options to be given only once, but an earlier line or another "
                   "setting has this one too";
    key_release(key);
    return expected;
}

static bool add_list(KeyLoader *loader, const TextList *words, bool may_write,
                     const char *setting) {
    for (size_t i = 0; i < words->count; i++) {
        const char *expected;
        Key *key = key_from_word(words->items[i], may_write, &expected);
        if (!key || (expected = add_key(loader, key)))
            return complain(loader->complaint, "--%s, item %zu: expected %s", setting, i + 1,
                            expected);
    }
    return true;
}

static Text take_line(const char **rest) {
    Text line = {*rest, strcspn(*rest, "\r\n")};
    *rest += line.length;
    *rest += **rest == '\r';
    *rest += **rest == '\n';
    return line;
}

/* One key a line. Blank lines and those that start with # are passed over. */
static bool add_lines(KeyLoader *loader, const char *text, const char *path, bool may_write,
                      const char *setting) {
    bool has_key = false;
    for (size_t number = 1; *text; number++) {
        Text line = text_trimmed(take_line(&text));
        if (line.length == 0 || line.bytes[0] == '#')
            continue;
        const char *expected;
        Key *key = key_from_line(line, may_write, &expected);
        if (!key || (expected = add_key(loader, key)))
            return complain(loader->complaint, "%s, line %zu: expected %s (--%s)", path, number,
                            expected, setting);
        has_key = true;
    }
    if (!has_key)
        complain(loader->complaint,
                 "%s holds no key: expected one a line, for the server to start (--%s)", path,
                 setting);
    /* At the start it could leave the server open. Later it is how the last key is revoked. */
    return has_key || loader->is_reloading;
}

static bool add_file(KeyLoader *loader, const char *path, bool may_write, const char *setting) {
    if (!path)
        return true;
    TextFileReader *read_file = loader->is_reloading ? text_file_read_again : text_file_read;
    char *text = read_file(path, setting, loader->complaint);
    bool done = text && add_lines(loader, text, path, may_write, setting);
    free(text);
    return done;
}

static bool load(KeyLoader *loader) {
    const Settings *settings = loader->settings;
    bool done = add_list(loader, &settings->api_keys, true, "api-key") &&
                add_list(loader, &settings->read_keys, false, "read-key") &&
                add_file(loader, settings->api_key_file, true, "api-key-file") &&
                add_file(loader, settings->read_key_file, false, "read-key-file");
    if (!done)
        release_all(&loader->list);
    return done;
}

bool keys_open(Keys *keys, const Settings *settings, Complaint *complaint) {
    KeyLoader loader = {settings, complaint};
    bool done = load(&loader);
    *keys = (Keys){PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP, loader.list,
                   loader.list.count > 0};
    return done;
}

void keys_close(Keys *keys) {
    release_all(&keys->list);
}

/* An unchanged key goes on as it is, with its watches and what it has used of its limits. */
static void keep_or_revoke(Key *old, KeyList *list) {
    Key **same = find_same_secret(list, old);
    if (!same || !allows_the_same(old, *same)) {
        key_revoke(old);
        return;
    }
    key_release(*same);
    *same = key_retain(old);
}

bool keys_reload(Keys *keys, const Settings *settings, Complaint *complaint) {
    KeyLoader loader = {settings, complaint, .is_reloading = true};
    if (!load(&loader) || loader.list.count == 0)
        return false;
    KeyList old = keys->list;
    pthread_rwlock_wrlock(&keys->lock); /* a client whose watch ends must not find the old key */
    for (size_t i = 0; i < old.count; i++)
        keep_or_revoke(old.items[i], &loader.list);
    keys->list = loader.list;
    pthread_rwlock_unlock(&keys->lock);
    release_all(&old);
    return true;
}

Key *keys_find(Keys *keys, Text offered) {
    char padded[MAX_KEY_SIZE + 1] = {0};
    memcpy(padded, offered.bytes, min_size(offered.length, sizeof padded));
    Key *found = NULL;
    pthread_rwlock_rdlock(&keys->lock);
    for (size_t k = 0; k < keys->list.count; k++) {
        Key *key = keys->list.items[k];
        unsigned char difference = 0;
        for (size_t i = 0; i < sizeof padded; i++)
            difference |= (unsigned char)(padded[i] ^ key->padded[i]);
        volatile unsigned char whole = difference; /* so that the compiler cannot stop early */
        found = whole == 0 ? key : found;
    }
    key_retain(found);
    pthread_rwlock_unlock(&keys->lock);
    return found;
}
