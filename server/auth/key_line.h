/* A key as the settings spell it: `KEY`, or in a file `KEY graphs=a,b-* rate=20 concurrency=4`. */
#pragma once

#include "server/auth/key.h"

/* Each gives a new key, or NULL and what it `expected`. That never quotes the text. */
Key *key_from_word(Text word, bool may_write, const char **expected);
Key *key_from_line(Text line, bool may_write, const char **expected);
