#include "core/drivers/signal/fft_cache.h"

#include "core/runtime/object_cache.h"

static ObjectCache *cache;

bool fft_cache_open(void) {
    if (!cache)
        cache = object_cache_create();
    return cache != NULL;
}

void fft_cache_close(void) {
    object_cache_destroy(cache);
    cache = NULL;
}

bool fft_cache_evict(void) {
    return cache && object_cache_evict(cache);
}

static FftTables *make_tables(Task *task, size_t length, bool is_folded) {
    FftTables *tables = task_allocate(task, 1, sizeof *tables);
    bool done = tables && fft_plan(task, is_folded ? length / 2 : length, &tables->plan) &&
                (!is_folded || roots_prepare(task, length, &tables->roots));
    return done ? tables : NULL;
}

const FftTables *fft_tables(Task *task, size_t length, bool is_folded) {
    size_t key[] = {length, is_folded};
    Object *object =
        object_cache_get(cache, task, (Text){(const char *)key, sizeof key}, text_of("1"));
    if (!object)
        return NULL;
    if (!object->is_shared) {
        object_swap_arena(object, task);
        object->value = make_tables(task, length, is_folded);
        object_swap_arena(object, task);
        if (object->value && cache)
            object_cache_put(cache, task, object);
    }
    return object->value;
}
