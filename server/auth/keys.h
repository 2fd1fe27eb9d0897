/* Bearer keys. Nothing here prints one. */
#pragma once

#include "server/config/settings.h"

enum { MAX_KEYS = 256, MAX_KEY_SIZE = 255 };

typedef enum Permission { PERMISSION_NONE, PERMISSION_READ, PERMISSION_WRITE } Permission;

typedef struct Key {
    char padded[MAX_KEY_SIZE + 1]; /* with NULs, so that comparing does not show its length */
    Permission permission;
} Key;

typedef struct Keys {
    Key items[MAX_KEYS];
    size_t count;
} Keys;

/* Loads the keys from the settings and the files that they name. Prints why, if it fails. */
bool keys_load(Keys *keys, const Settings *settings);

/* What a key allows. The time taken does not depend on how much of it matches. */
Permission keys_check(const Keys *keys, Text offered);
