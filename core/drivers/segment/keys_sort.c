/* The sort is by radix, lowest digit first. In a pass each piece counts its digits, learns from all
 * the counts where its keys belong, and moves them there.
 *
 * The sort in radix.h carries only an index. Fetching rows by it afterwards would miss the cache
 * for each, so here they move with their keys. */
#include "core/drivers/segment/keys_sort.h"

#include "core/drivers/common/copy_item.h"
#include "core/drivers/segment/keys.h"
#include "core/runtime/pool.h"

#include <assert.h>

enum { MAX_DIGIT_BITS = 12, MIN_PIECE = 1 << 17, MAX_PIECES = 256 };

typedef struct Pass {
    const Tensor *keys, *items;
    Tensor moved_keys, moved_items;
    size_t item_size, piece;
    unsigned shift;
    size_t radix;   /* the digit of a negative key, one more than any other */
    size_t *places; /* radix + 1 for each piece: first a count, then where the next key goes */
} Pass;

static inline size_t digit_of(int64_t key, unsigned shift, size_t radix) {
    return key < 0 ? radix : (size_t)key >> shift & (radix - 1);
}

static size_t *places_of(const Pass *pass, size_t piece) {
    return pass->places + piece * (pass->radix + 1);
}

static bool count_digits(void *context, size_t begin, size_t end) {
    const Pass *pass = context;
    const int64_t *keys = pass->keys->data;
    size_t radix = pass->radix, *counts = places_of(pass, begin / pass->piece);
    memset(counts, 0, (radix + 1) * sizeof *counts);
    for (size_t i = begin; i < end; i++)
        counts[digit_of(keys[i], pass->shift, radix)]++;
    return true;
}

/* Returns how many keys are not negative. */
static size_t assign_places(const Pass *pass, size_t pieces) {
    size_t next = 0;
    for (size_t digit = 0; digit < pass->radix; digit++) {
        for (size_t piece = 0; piece < pieces; piece++) {
            size_t *place = &places_of(pass, piece)[digit], count = *place;
            *place = next;
            next += count;
        }
    }
    return next;
}

static bool move_piece(void *context, size_t begin, size_t end) {
    const Pass *pass = context;
    const int64_t *keys = pass->keys->data;
    const char *items = pass->items->data;
    int64_t *moved_keys = pass->moved_keys.data;
    char *moved_items = pass->moved_items.data;
    size_t radix = pass->radix, size = pass->item_size;
    size_t *places = places_of(pass, begin / pass->piece);
    unsigned shift = pass->shift;
    for (size_t i = begin; i < end; i++) {
        int64_t key = keys[i];
        if (key < 0)
            continue;
        size_t place = places[digit_of(key, shift, radix)]++;
        moved_keys[place] = key;
        copy_item(moved_items + place * size, items + i * size, size);
    }
    return true;
}

static bool touch_pages(void *bytes, size_t begin, size_t end) {
    for (size_t at = begin; at < end; at += 4 * KIB)
        ((char *)bytes)[at] = 0;
    return true;
}

/* The first piece to move would write all over it, and take every page fault in one piece. */
static bool allocate_flat(Task *task, Tensor *tensor, DType dtype, size_t count) {
    *tensor = (Tensor){.dtype = dtype, .shape = {1, {(int64_t)count}}};
    return tensor_allocate(task, tensor) &&
           parallel_for(task, tensor_bytes(tensor), 2 * MIB, touch_pages, tensor->data);
}

static bool sort_by_digit(Task *task, Tensor *keys, Tensor *items, unsigned shift, unsigned bits) {
    size_t count = tensor_count(keys), width = tensor_count(items) / count;
    Pass pass = {keys,
                 items,
                 .item_size = width * dtype_size(items->dtype),
                 .piece = max_size(MIN_PIECE, divide_up(count, MAX_PIECES)),
                 .shift = shift,
                 .radix = (size_t)1 << bits};
    size_t pieces = divide_up(count, pass.piece);
    Buffer *places = buffer_new(task, pieces * (pass.radix + 1) * sizeof *pass.places);
    pass.places = places ? places->bytes : NULL;
    bool done = places && parallel_for(task, count, pass.piece, count_digits, &pass);
    size_t kept = done ? assign_places(&pass, pieces) : 0;
    done = done && allocate_flat(task, &pass.moved_keys, DTYPE_INT64, kept) &&
           allocate_flat(task, &pass.moved_items, items->dtype, kept * width) &&
           parallel_for(task, count, pass.piece, move_piece, &pass);
    if (done)
        tensor_share_strings(&pass.moved_items, items);
    buffer_release(places);
    tensor_release(keys);
    tensor_release(items);
    *keys = pass.moved_keys;
    *items = pass.moved_items;
    return done;
}

bool keys_sort(Task *task, Tensor *keys, Tensor *items, size_t bound) {
    assert(keys->dtype == DTYPE_INT64);
    keys->shape = (Shape){1, {(int64_t)tensor_count(keys)}};
    items->shape = (Shape){1, {(int64_t)tensor_count(items)}};
    if (keys_ascend(task, keys))
        return true;
    unsigned bits = bound > 2 ? 64 - (unsigned)__builtin_clzll(bound - 1) : 1;
    unsigned digit = (unsigned)divide_up(bits, divide_up(bits, MAX_DIGIT_BITS));
    for (unsigned shift = 0; shift < bits && tensor_count(keys) > 0; shift += digit)
        if (!sort_by_digit(task, keys, items, shift, digit))
            return false;
    return true;
}
