/* Quantiles of windows, by two heaps. One holds the window's numbers up to the quantile and the
 * other the rest, so their tops are the two that it lies between. */
#include "core/drivers/window/rolling.h"

#include "core/runtime/pool.h"

#include <math.h>

enum { LOW, HIGH };

typedef struct HeapEntry {
    double key; /* negated in the low heap, so that both have their least key on top */
    size_t slot;
} HeapEntry;

typedef struct Heaps {
    HeapEntry *entries[2];
    size_t counts[2];
    size_t *places; /* for each slot: twice its entry's position, plus its side */
    size_t mask;    /* gives a row's slot, which no other row of the window has */
} Heaps;

static inline void put(Heaps *heaps, int side, size_t position, HeapEntry entry) {
    heaps->entries[side][position] = entry;
    heaps->places[entry.slot] = 2 * position + side;
}

/* Fills the hole at `position` with an entry, which then rises or sinks to where it belongs. */
static void settle(Heaps *heaps, int side, size_t position, HeapEntry entry) {
    const HeapEntry *entries = heaps->entries[side];
    size_t count = heaps->counts[side];
    for (; position > 0 && entry.key < entries[(position - 1) / 2].key;
         position = (position - 1) / 2)
        put(heaps, side, position, entries[(position - 1) / 2]);
    for (size_t child; (child = 2 * position + 1) < count; position = child) {
        child += child + 1 < count && entries[child + 1].key < entries[child].key;
        if (entries[child].key >= entry.key)
            break;
        put(heaps, side, position, entries[child]);
    }
    put(heaps, side, position, entry);
}

static void push(Heaps *heaps, int side, HeapEntry entry) {
    settle(heaps, side, heaps->counts[side]++, entry);
}

static void take_out(Heaps *heaps, int side, size_t position) {
    size_t last = --heaps->counts[side];
    if (position < last)
        settle(heaps, side, position, heaps->entries[side][last]);
}

static void enter(Heaps *heaps, size_t row, double x) {
    if (isnan(x))
        return;
    bool is_high = heaps->counts[HIGH] > 0 && x > heaps->entries[HIGH]->key;
    push(heaps, is_high, (HeapEntry){is_high ? x : -x, row & heaps->mask});
}

static void leave(Heaps *heaps, size_t row, double x) {
    if (isnan(x))
        return;
    size_t place = heaps->places[row & heaps->mask];
    take_out(heaps, (int)(place % 2), place / 2);
}

/* With the high heap empty, a number enters the low one, which is right whatever its size. */
static bool balance(Task *task, Heaps *heaps, size_t low_count) {
    for (size_t moves = 1; heaps->counts[LOW] != low_count; moves++) {
        int from = heaps->counts[LOW] < low_count;
        HeapEntry top = *heaps->entries[from];
        take_out(heaps, from, 0);
        push(heaps, !from, (HeapEntry){-top.key, top.slot});
        if (!continues_at(task, moves))
            return false;
    }
    return true;
}

/* The heaps are balanced, and `rank` is the quantile's position among their numbers. */
static double interpolate(const Heaps *heaps, double rank, Interpolation interpolation) {
    size_t below = heaps->counts[LOW] - 1;
    double low = -heaps->entries[LOW]->key, fraction = rank - (double)below;
    if (fraction == 0 || interpolation == INTERPOLATION_LOWER)
        return low;
    double high = heaps->entries[HIGH]->key;
    if (interpolation == INTERPOLATION_HIGHER || low == high)
        return high;
    if (interpolation == INTERPOLATION_NEAREST)
        return fraction < 0.5 || (fraction == 0.5 && below % 2 == 0) ? low : high;
    if (interpolation == INTERPOLATION_MIDPOINT)
        return isfinite(low + high) ? (low + high) / 2 : low / 2 + high / 2;
    return isfinite(high - low) ? low + (high - low) * fraction
                                : low * (1 - fraction) + high * fraction;
}

/* Makes the heaps, which hold `held`, hold `window`. */
static bool move_window(const Rolling *job, Heaps *heaps, Window held, Window window) {
    for (size_t row = held.start; row < min_size(window.start, held.end); row++) {
        leave(heaps, row, job->input[row]);
        if (!continues_at(job->task, row))
            return false;
    }
    for (size_t row = max_size(held.end, window.start); row < window.end; row++) {
        enter(heaps, row, job->input[row]);
        if (!continues_at(job->task, row))
            return false;
    }
    return true;
}

static bool slide(const Rolling *job, Heaps *heaps, size_t begin, size_t end) {
    Window held = {0};
    for (size_t row = begin; row < end; row++) {
        Window window = window_at(&job->windows, row);
        if (!move_window(job, heaps, held, window))
            return false;
        held = window;
        double count = (double)(heaps->counts[LOW] + heaps->counts[HIGH]);
        double rank = job->q * (count - 1);
        if (count > 0 && !balance(job->task, heaps, (size_t)rank + 1))
            return false;
        job->output[row] = count > 0 && count >= job->rule.min_count
                               ? interpolate(heaps, rank, job->interpolation)
                               : NAN;
    }
    return true;
}

static bool select_piece(void *context, size_t begin, size_t end) {
    const Rolling *job = context;
    size_t longest = job->windows.longest, slots = 1;
    while (slots < longest)
        slots *= 2;
    Buffer *memory =
        buffer_new(job->task, 2 * longest * sizeof(HeapEntry) + slots * sizeof(size_t));
    if (!memory)
        return false;
    HeapEntry *entries = memory->bytes;
    Heaps heaps = {{entries, entries + longest},
                   .places = (size_t *)(entries + 2 * longest),
                   .mask = slots - 1};
    bool done = slide(job, &heaps, begin, end);
    buffer_release(memory);
    return done;
}

bool rolling_quantile(Rolling *rolling) {
    return parallel_for(rolling->task, rolling->windows.rows, windows_grain(&rolling->windows),
                        select_piece, rolling);
}
