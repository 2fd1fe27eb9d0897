#include "api/jansson_memory.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdlib.h>

static _Thread_local bool was_refused;

static void *allocate(size_t size) {
    void *bytes = was_refused ? NULL : malloc(size);
    was_refused = !bytes;
    return bytes;
}

__attribute__((constructor)) static void install(void) {
    json_set_alloc_funcs(allocate, free);
}

void jansson_memory_reset(void) {
    was_refused = false;
}
