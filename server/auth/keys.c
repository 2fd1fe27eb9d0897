#include "server/auth/keys.h"

#include "server/config/text_file.h"

#include <stdio.h>
#include <stdlib.h>

/* A comma or a quote would mean that a list, or a string, had been taken for one key. */
static bool is_well_formed(Text key) {
    for (const char *c = key.bytes; c < key.bytes + key.length; c++)
        if (*c <= ' ' || *c > '~' || *c == ',' || *c == '"')
            return false;
    return key.length <= MAX_KEY_SIZE;
}

/* `unit`, which is "line" or "item", and `number` tell a message where the setting has the key. */
static bool add_key(Keys *keys, Text key, Permission permission, const char *setting,
                    const char *unit, size_t number) {
    if (keys->count == MAX_KEYS) {
        fprintf(stderr, "tensord: --%s: expected at most %d keys in all\n", setting, MAX_KEYS);
        return false;
    }
    if (!is_well_formed(key)) {
        fprintf(stderr,
                "tensord: --%s, %s %zu: expected one key of up to %d ASCII characters, with no "
                "space, comma or double quote\n",
                setting, unit, number, MAX_KEY_SIZE);
        return false;
    }
    Key *added = &keys->items[keys->count++];
    *added = (Key){.permission = permission};
    memcpy(added->padded, key.bytes, key.length);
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
static bool add_file(Keys *keys, const char *path, Permission permission, const char *setting) {
    char *text = text_file_read(path, setting);
    const char *rest = text;
    size_t before = keys->count;
    bool done = text != NULL;
    for (size_t line = 1; done && *rest; line++) {
        Text key = text_trimmed(take_line(&rest));
        done = key.length == 0 || key.bytes[0] == '#' ||
               add_key(keys, key, permission, setting, "line", line);
    }
    free(text);
    if (done && keys->count == before) /* which would otherwise leave the server open */
        fprintf(stderr, "tensord: %s holds no key: expected one a line (--%s)\n", path, setting);
    return done && keys->count > before;
}

static bool add_all(Keys *keys, const TextList *list, Permission permission, const char *setting) {
    for (size_t i = 0; i < list->count; i++)
        if (!add_key(keys, list->items[i], permission, setting, "item", i + 1))
            return false;
    return true;
}

bool keys_load(Keys *keys, const Settings *settings) {
    keys->count = 0;
    return add_all(keys, &settings->api_keys, PERMISSION_WRITE, "api-key") &&
           add_all(keys, &settings->read_keys, PERMISSION_READ, "read-key") &&
           (!settings->api_key_file ||
            add_file(keys, settings->api_key_file, PERMISSION_WRITE, "api-key-file")) &&
           (!settings->read_key_file ||
            add_file(keys, settings->read_key_file, PERMISSION_READ, "read-key-file"));
}

Permission keys_check(const Keys *keys, Text offered) {
    char padded[MAX_KEY_SIZE + 1] = {0};
    memcpy(padded, offered.bytes, min_size(offered.length, sizeof padded));
    unsigned permissions = 0;
    for (const Key *key = keys->items; key < keys->items + keys->count; key++) {
        unsigned char difference = 0;
        for (size_t i = 0; i < sizeof padded; i++)
            difference |= (unsigned char)(padded[i] ^ key->padded[i]);
        volatile unsigned char whole = difference; /* so that the compiler cannot stop early */
        permissions |= (unsigned)(whole == 0) << key->permission;
    }
    /* A key that is listed both to read and to write may only read. */
    return permissions & 1U << PERMISSION_READ ? PERMISSION_READ
           : permissions                       ? PERMISSION_WRITE
                                               : PERMISSION_NONE;
}
