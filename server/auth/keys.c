#include "server/auth/keys.h"

#include "server/auth/key_line.h"

#include <stdlib.h>

typedef struct KeyLoader {
    const Settings *settings;
    Complaint *complaint;
    const KeyList *in_force; /* NULL at the start */
    KeyList list;
} KeyLoader;

static void release_all(KeyList *list) {
    while (list->count > 0)
        key_release(list->items[--list->count]);
    free(list->full_text);
    free(list->read_text);
    list->full_text = list->read_text = NULL;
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
    return has_key || loader->in_force;
}

/* Without its line break. It is empty if the text ends with one. */
static Text unfinished_line(const char *text) {
    const char *start = text + strlen(text);
    while (start > text && start[-1] != '\n' && start[-1] != '\r')
        start--;
    return text_trimmed(text_of(start));
}

/* A line that stops early still parses, but gives a short key or one with no scope. Some editors
 * never end the last line, so that alone is no sign: it takes the `earlier` text to tell. */
static bool looks_cut_short(const char *text, const char *earlier) {
    Text last = unfinished_line(text);
    if (last.length == 0)
        return false;
    bool is_suspect = unfinished_line(earlier).length == 0;
    while (*earlier) {
        Text line = text_trimmed(take_line(&earlier));
        if (text_equals(line, last))
            return false;
        is_suspect |= line.length > last.length && memcmp(line.bytes, last.bytes, last.length) == 0;
    }
    return is_suspect;
}

static bool add_file(KeyLoader *loader, const char *path, bool may_write, const char *setting) {
    if (!path)
        return true;
    const KeyList *old = loader->in_force;
    char *text = (old ? text_file_read_again : text_file_read)(path, setting, loader->complaint);
    *(may_write ? &loader->list.full_text : &loader->list.read_text) = text;
    if (!text)
        return false;
    if (old && looks_cut_short(text, may_write ? old->full_text : old->read_text))
        return complain(loader->complaint,
                        "%s may be half written: expected a line break after its last line (--%s)",
                        path, setting);
    return add_lines(loader, text, path, may_write, setting);
}

/* A read key may have been published. If it is listed as both kinds, it would come to write as soon
 * as the read-key file lost its line, even to revoke it. */
static bool check_none_gains_writing(KeyLoader *loader) {
    const KeyList *old = loader->in_force;
    for (size_t i = 0; old && i < old->count; i++) {
        Key **same = find_same_secret(&loader->list, old->items[i]);
        if (same && (*same)->may_write && !old->items[i]->may_write)
            return complain(loader->complaint,
                            "a key that only reads would become a full key: take it out of "
                            "--api-key-file or --api-key too, or restart if that is what you want");
    }
    return true;
}

static bool load(KeyLoader *loader) {
    const Settings *settings = loader->settings;
    bool done = add_list(loader, &settings->api_keys, true, "api-key") &&
                add_list(loader, &settings->read_keys, false, "read-key") &&
                add_file(loader, settings->api_key_file, true, "api-key-file") &&
                add_file(loader, settings->read_key_file, false, "read-key-file") &&
                check_none_gains_writing(loader);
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
    KeyLoader loader = {settings, complaint, &keys->list};
    if (!load(&loader) || loader.list.count == 0) {
        release_all(&loader.list);
        return false;
    }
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
