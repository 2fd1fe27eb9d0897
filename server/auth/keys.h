/* The server's keys, which a reload replaces while requests look them up. Nothing here prints one.
 */
#pragma once

#include "server/auth/key.h"
#include "server/config/settings.h"
#include "server/config/text_file.h"

enum { MAX_KEYS = 256 };

typedef struct KeyList {
    Key *items[MAX_KEYS]; /* references, each with a secret of its own */
    size_t count;
    char *full_text, *read_text; /* owned, or NULL: the key files, as they were read */
} KeyList;

typedef struct Keys {
    pthread_rwlock_t lock;
    KeyList list;
    bool are_required; /* it had some at the start, and so always has */
} Keys;

/* Loads them from the settings and the files that they name. Call keys_close either way. */
bool keys_open(Keys *keys, const Settings *settings, Complaint *complaint);
void keys_close(Keys *keys);

/* Loads them again, and revokes each that is gone or has changed. If it fails, nothing changes.
 * If it succeeds, it may still complain. Only one thread may call it. */
bool keys_reload(Keys *keys, const Settings *settings, Complaint *complaint);

/* A new reference, or NULL. The time taken does not depend on how much of a key matches. */
Key *keys_find(Keys *keys, Text offered);
