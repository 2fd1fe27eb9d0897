/* An open-addressed hash table. Its hashes are seeded afresh for each call, so nobody can choose
 * elements that collide. The results do not depend on the seed. */
#include "core/drivers/sort/unique.h"

#include "core/base/digest.h"
#include "core/drivers/common/copy_item.h"
#include "core/drivers/common/work_counter.h"
#include "core/kernels/sort/order.h"
#include "core/runtime/pool.h"

#include <assert.h>

enum { GROWTH = 4, LOOKAHEAD = 16 };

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

static uint64_t hash_text(const Seed *seed, Text text) {
    uint64_t state = hash_number(seed, text.length), words[2];
    size_t at = 0;
    for (; at + sizeof words <= text.length; at += sizeof words)
        state = absorb(seed, state, memcpy(words, text.bytes + at, sizeof words));
    words[0] = words[1] = 0;
    if (at < text.length)
        memcpy(words, text.bytes + at, text.length - at);
    return hash_number(seed, absorb(seed, state, words));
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

static bool group_numbers(GroupTable *table, int64_t *ids, size_t first, size_t count) {
    Order order = order_of(table->input->dtype, false, false);
    uint64_t hashes[KEY_BLOCK], nan = hash_number(&table->seed, order.nan);
    order_kernels()->keys(&order, hashes, tensor_at(table->input, first), 1, count);
    for (size_t i = 0; i < count; i++)
        hashes[i] = hash_number(&table->seed, hashes[i]);
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(
            &table->slots[home_of(table, hashes[min_size(i + LOOKAHEAD, count - 1)])]);
        ids[first + i] = order.has_nan && hashes[i] == nan && !table->equal_nan
                             ? (int64_t)table->groups++
                             : id_of(table, first + i, hashes[i], NULL);
    }
    return task_continues(table->task);
}

static bool group_texts(GroupTable *table, int64_t *ids, size_t first, size_t count) {
    const Text *texts = tensor_at(table->input, first);
    WorkCounter counter = {table->task};
    for (size_t i = 0; i < count; i++) {
        if (!count_work(&counter, texts[i].length))
            return false;
        ids[first + i] = id_of(table, first + i, hash_text(&table->seed, texts[i]), &texts[i]);
    }
    return task_continues(table->task);
}

bool number_groups(Task *task, const Tensor *input, bool equal_nan, Tensor *ids, size_t *groups) {
    assert(ids->dtype == DTYPE_INT64 && tensor_count(input) <= MAX_ELEMENTS);
    Seed seed;
    random_fill(&seed, sizeof seed);
    GroupTable table = {task, input, equal_nan, seed};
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
