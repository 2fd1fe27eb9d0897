/* Makes the Nth request for memory fail, whoever makes it. For one thread only. */
#pragma once

#include "core/base/base.h"

typedef enum Allocator {
    BY_MALLOC, /* which also serves jansson */
    BY_MMAP,
    BY_MREMAP,
    BY_BUDGET,
    BY_ARENA,
    BY_SQLITE,
    ALLOCATOR_COUNT
} Allocator;

typedef struct Refusing {
    size_t granted; /* before the first refusal */
    bool lasts;     /* and so refuses all that follow */
} Refusing;

extern const char *const allocator_names[ALLOCATOR_COUNT];

void refusal_start(Refusing plan);

/* False if everything was granted. If not, gives who was refused first. */
bool refusal_stop(Allocator *first);
