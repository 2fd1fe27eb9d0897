/* An open-addressed hash table. Its hashes are seeded afresh for each call, so nobody can choose
 * elements that collide. The results do not depend on the seed.
 *
 * A block of numbers that come in runs, or that lie close together, seldom needs to ask it. */
#include "core/drivers/sort/unique.h"

#include "core/base/digest.h"
#include "core/drivers/common/copy_item.h"
#include "core/drivers/common/work_counter.h"
#include "core/kernels/sort/order.h"
#include "core/runtime/pool.h"

#include <assert.h>

enum { GROWTH = 4, LOOKAHEAD = 16, MAX_CACHED_SLOTS = 1 << 14 };
enum { WINDOW = 1 << 14, MIN_MEAN_RUN = 8 };
enum { MAX_PACKED_TEXT = 7 }; /* bytes that fit in a key, beside their count */

typedef struct Seed {
    uint64_t words[3];
} Seed;

typedef struct Slot {
    uint64_t hash;
    uint32_t first;   /* where the group's first element is */
    uint32_t ordinal; /* its id + 1, or 0 if the slot is free */
} Slot;

typedef struct GroupTable {
    Task *task;
    const Tensor *input;
    bool equal_nan;
    Seed seed;
    Buffer *buffer;
    Slot *slots;
    size_t capacity, groups;
    uint32_t *window; /* NULL, or the ordinals seen so far of WINDOW keys from `window_start` on */
    uint64_t window_start;
} GroupTable;

/* Every step can be undone, so numbers with the same hash are the same. */
static uint64_t hash_number(const Seed *seed, uint64_t key) {
    uint64_t hash = (key ^ seed->words[0]) * 0x9E3779B97F4A7C15;
    hash = ((hash ^ hash >> 32) + seed->words[1]) * 0xBF58476D1CE4E5B9;
    return (hash ^ hash >> 29) * 0x94D049BB133111EB;
}

static uint64_t absorb(const Seed *seed, uint64_t state, const uint64_t words[2]) {
    uint128_t product = (uint128_t)(words[0] ^ seed->words[2]) * (words[1] ^ state);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* It reads no byte past the text, by letting its loads overlap. */
static inline uint64_t pack_text(Text text) {
    const uint8_t *bytes = (const uint8_t *)text.bytes;
    size_t length = text.length;
    uint64_t key = (uint64_t)length << 56;
    if (length >= 4) {
        uint32_t head, tail;
        memcpy(&head, bytes, 4);
        memcpy(&tail, bytes + length - 4, 4);
        return key | head | (uint64_t)tail << 8 * (length - 4);
    }
    return length == 0 ? 0 : key | bytes[0] | bytes[length / 2] << 8 | bytes[length - 1] << 16;
}

/* Its top bit is set, unlike that of any packed text. */
static uint64_t digest_text(const Seed *seed, Text text) {
    uint64_t state = hash_number(seed, text.length), words[2];
    for (size_t at = 0; at + sizeof words < text.length; at += sizeof words)
        state = absorb(seed, state, memcpy(words, text.bytes + at, sizeof words));
    memcpy(&words[0], text.bytes + text.length - min_size(text.length, 16), 8);
    memcpy(&words[1], text.bytes + text.length - 8, 8);
    return absorb(seed, state, words) | (uint64_t)1 << 63;
}

/* Short texts with the same hash are the same. */
static inline uint64_t hash_text(const Seed *seed, Text text) {
    return hash_number(seed,
                       text.length <= MAX_PACKED_TEXT ? pack_text(text) : digest_text(seed, text));
}

static size_t home_of(const GroupTable *table, uint64_t hash) {
    return (size_t)((uint128_t)hash * table->capacity >> 64);
}

/* The slot of the group that has this hash and, unless it is NULL, this text; or a free one. */
static inline Slot *find_slot(const GroupTable *table, uint64_t hash, const Text *text) {
    const Text *texts = table->input->data;
    for (size_t at = home_of(table, hash);; at = at + 1 < table->capacity ? at + 1 : 0) {
        Slot *slot = &table->slots[at];
        if (!slot->ordinal ||
            (slot->hash == hash && (!text || text_equals(*text, texts[slot->first]))))
            return slot;
    }
}

static bool clear_piece(void *slots, size_t begin, size_t end) {
    memset((Slot *)slots + begin, 0, (end - begin) * sizeof(Slot));
    return true;
}

static bool move_slots(GroupTable *table, const GroupTable *old) {
    const Text *texts = table->input->dtype == DTYPE_STRING ? table->input->data : NULL;
    for (size_t i = 0; i < old->capacity; i++) {
        Slot slot = old->slots[i];
        if (slot.ordinal)
            *find_slot(table, slot.hash, texts ? &texts[slot.first] : NULL) = slot;
        if ((i + 1) % PIECE_ELEMENTS == 0 && !task_continues(table->task))
            return false;
    }
    return true;
}

/* Keeps the table at most two thirds full. The capacities are fractions of the most that could be
 * needed, so the memory for distinct elements is in proportion to their count. */
static bool make_room(GroupTable *table, size_t more) {
    size_t needed = (table->groups + more) * 3 / 2 + 1;
    if (table->slots && needed <= table->capacity)
        return true;
    GroupTable old = *table;
    table->capacity = tensor_count(table->input) * 3 / 2 + 1;
    while (table->capacity / GROWTH >= needed)
        table->capacity /= GROWTH;
    table->buffer = buffer_new(table->task, table->capacity * sizeof(Slot));
    table->slots = table->buffer ? table->buffer->bytes : NULL;
    bool done =
        table->buffer &&
        parallel_for(table->task, table->capacity, PIECE_ELEMENTS, clear_piece, table->slots) &&
        move_slots(table, &old);
    buffer_release(old.buffer);
    return done;
}

static inline int64_t id_of(GroupTable *table, size_t position, uint64_t hash, const Text *text) {
    Slot *slot = find_slot(table, hash, text);
    if (slot->ordinal)
        return slot->ordinal - 1;
    *slot = (Slot){hash, (uint32_t)position, (uint32_t)(table->groups + 1)};
    return (int64_t)table->groups++;
}

static bool is_in_runs(const uint64_t *keys, size_t count) {
    size_t changes = 0;
    for (size_t i = 1; i < count; i++)
        changes += keys[i] != keys[i - 1];
    return changes < count / MIN_MEAN_RUN;
}

static void group_runs(GroupTable *table, int64_t *ids, const uint64_t *keys, size_t first,
                       size_t count) {
    int64_t id = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || keys[i] != keys[i - 1])
            id = id_of(table, first + i, hash_number(&table->seed, keys[i]), NULL);
        ids[first + i] = id;
    }
}

static bool is_in_window(const GroupTable *table, const uint64_t *keys, size_t count) {
    uint64_t offsets = 0;
    for (size_t i = 0; i < count; i++)
        offsets |= keys[i] - table->window_start;
    return offsets < WINDOW;
}

static void group_in_window(GroupTable *table, int64_t *ids, const uint64_t *keys, size_t first,
                            size_t count) {
    uint32_t *window = table->window;
    uint64_t start = table->window_start;
    for (size_t i = 0; i < count; i++) {
        uint32_t *ordinal = &window[keys[i] - start];
        if (UNLIKELY(!*ordinal))
            *ordinal =
                (uint32_t)id_of(table, first + i, hash_number(&table->seed, keys[i]), NULL) + 1;
        ids[first + i] = (int64_t)*ordinal - 1;
    }
}

static inline void prefetch_slot(const GroupTable *table, const uint64_t *hashes, size_t i,
                                 size_t count) {
    if (table->capacity > MAX_CACHED_SLOTS)
        __builtin_prefetch(
            &table->slots[home_of(table, hashes[min_size(i + LOOKAHEAD, count - 1)])]);
}

static bool group_numbers(GroupTable *table, int64_t *ids, size_t first, size_t count) {
    Order order = order_of(table->input->dtype, false, false);
    bool nans_differ = order.has_nan && !table->equal_nan;
    uint64_t keys[KEY_BLOCK], nan = hash_number(&table->seed, order.nan);
    order_kernels()->keys(&order, keys, tensor_at(table->input, first), 1, count);
    if (first == 0)
        table->window_start = keys[0] - WINDOW / 2;
    if (!nans_differ && table->window && is_in_window(table, keys, count)) {
        group_in_window(table, ids, keys, first, count);
    } else if (!nans_differ && is_in_runs(keys, count)) {
        group_runs(table, ids, keys, first, count);
    } else {
        for (size_t i = 0; i < count; i++)
            keys[i] = hash_number(&table->seed, keys[i]);
        for (size_t i = 0; i < count; i++) {
            prefetch_slot(table, keys, i, count);
            ids[first + i] = nans_differ && keys[i] == nan ? (int64_t)table->groups++
                                                           : id_of(table, first + i, keys[i], NULL);
        }
    }
    return task_continues(table->task);
}

static bool group_texts(GroupTable *table, int64_t *ids, size_t first, size_t count) {
    const Text *texts = tensor_at(table->input, first);
    WorkCounter counter = {table->task};
    Seed seed = table->seed;
    uint64_t hashes[KEY_BLOCK];
    for (size_t i = 0; i < count; i++) {
        if (texts[i].length > MAX_PACKED_TEXT && !count_work(&counter, 2 * texts[i].length))
            return false;
        hashes[i] = hash_text(&seed, texts[i]);
    }
    for (size_t i = 0; i < count; i++) {
        prefetch_slot(table, hashes, i, count);
        ids[first + i] = id_of(table, first + i, hashes[i],
                               texts[i].length > MAX_PACKED_TEXT ? &texts[i] : NULL);
    }
    return task_continues(table->task);
}

bool number_groups(Task *task, const Tensor *input, bool equal_nan, Tensor *ids, size_t *groups) {
    assert(ids->dtype == DTYPE_INT64 && tensor_count(input) <= MAX_ELEMENTS);
    Seed seed;
    random_fill(&seed, sizeof seed);
    GroupTable table = {task, input, equal_nan, seed};
    uint32_t window[WINDOW];
    if (tensor_count(input) >= WINDOW / 4)
        table.window = memset(window, 0, sizeof window);
    bool done = true;
    for (size_t first = 0, total = tensor_count(input); done && first < total; first += KEY_BLOCK) {
        size_t count = min_size(KEY_BLOCK, total - first);
        done = make_room(&table, count) &&
               (input->dtype == DTYPE_STRING ? group_texts(&table, ids->data, first, count)
                                             : group_numbers(&table, ids->data, first, count));
    }
    buffer_release(table.buffer);
    *groups = table.groups;
    return done;
}

bool describe_groups(Task *task, const Tensor *input, const Tensor *ids, Tensor *firsts,
                     Tensor *sizes) {
    const int64_t *id = ids->data;
    int64_t *size = sizes->data, seen = 0;
    for (size_t i = 0, count = tensor_count(input); i < count; i++) {
        if (id[i] == seen) {
            copy_item(tensor_at(firsts, (size_t)seen), tensor_at(input, i),
                      dtype_size(input->dtype));
            size[seen++] = 0;
        }
        size[id[i]]++;
        if ((i + 1) % PIECE_ELEMENTS == 0 && !task_continues(task))
            return false;
    }
    return true;
}
