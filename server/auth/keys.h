/* Bearer keys. Nothing here prints one. */
#pragma once

#include "server/config/settings.h"

enum { MAX_KEYS = 256, MAX_KEY_SIZE = 255 };

typedef enum Right { RIGHT_NONE, RIGHT_READ, RIGHT_WRITE } Right;

typedef struct Key {
    char padded[MAX_KEY_SIZE + 1]; /* with NULs, so that comparing does not show its length */
    Right right;
} Key;

typedef struct Keys {
    Key items[MAX_KEYS];
    size_t count;
} Keys;

/* From the settings and the files that they name. Prints why, if it fails. */
bool keys_load(Keys *keys, const Settings *settings);

/* What a key allows. The time taken does not depend on how much of it is right. */
Right keys_check(const Keys *keys, Text offered);
