/* A pass counts the true elements in each stretch of the mask. A region of the positions is then
 * found in just the stretches that hold it. If there is room, the pass also keeps the mask as bits,
 * so that it is never computed again. */
#include "core/stream/rows/trues.h"

#include "core/stream/folds/fold.h"
#include "core/stream/internal.h"
#include "core/stream/reshape.h"

enum { WORD = 64, STRETCHES_IN_BLOCK = 32 };

struct Trues {
    Lazy lazy; /* first */
    Streamer *streamer;
    const Lazy *key; /* the mask's, as it was given */
    Tensor *mask;    /* flat */
    size_t stretch;  /* elements, in whole words */
    Tensor *before;  /* for each stretch and for the end, the true elements before it */
    Tensor *bits;    /* may have no elements */
    Tensor *positions;
    bool is_counted;
    Trues *next;
};

/* Of at most a word of bools. The product moves the low bit of each byte into the top byte. */
static uint64_t pack_word(const uint8_t *flags, size_t count) {
    uint64_t word = 0, eight;
    size_t i = 0;
    for (; i + sizeof eight <= count; i += sizeof eight) {
        memcpy(&eight, flags + i, sizeof eight);
        word |= (eight * 0x0102040810204080) >> 56 << i;
    }
    for (; i < count; i++)
        word |= (uint64_t)flags[i] << i;
    return word;
}

/* Finding positions */

/* The true elements that are still wanted, by their ranks among all. */
typedef struct Wanted {
    SliceRange ranks;
    int64_t *positions;
    int64_t seen; /* the rank of the next that the search comes to */
} Wanted;

static void search_word(Wanted *wanted, uint64_t word, size_t start) {
    Wanted now = *wanted;
    for (; word && now.ranks.count > 0; word &= word - 1) {
        if (now.seen++ != now.ranks.start)
            continue;
        *now.positions++ = (int64_t)start + __builtin_ctzll(word);
        now.ranks.start += now.ranks.step;
        now.ranks.count--;
    }
    *wanted = now;
}

size_t find_stretch(const Tensor *counts_before, int64_t rank) {
    const int64_t *before = counts_before->data;
    size_t low = 0, high = tensor_count(counts_before) - 1;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (before[middle] <= rank)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* Searches at most a block, from the stretch that has the next one wanted. */
static bool search_further(const Trues *trues, Wanted *wanted) {
    const int64_t *before = trues->before->data;
    size_t first = find_stretch(trues->before, wanted->ranks.start);
    size_t end = min_size(first + STRETCHES_IN_BLOCK,
                          find_stretch(trues->before, range_last(wanted->ranks)) + 1);
    end = find_stretch(trues->before, before[end] - 1) + 1;
    size_t start = first * trues->stretch;
    size_t stop = min_size(end * trues->stretch, tensor_count(trues->mask));
    Region region = {1, {range_of((int64_t)start, 1, (int64_t)(stop - start))}};
    const uint64_t *bits = trues->bits->data;
    Tensor flags = {0};
    bool done = bits || stream_read(trues->streamer, trues->mask, &region, &flags);
    wanted->seen = before[first];
    for (size_t at = start; done && at < stop; at += WORD)
        search_word(wanted,
                    bits ? bits[at / WORD]
                         : pack_word(tensor_at(&flags, at - start), min_size(WORD, stop - at)),
                    at);
    tensor_release(&flags);
    return done && (wanted->ranks.count == 0 || wanted->seen == before[end] ||
                    fail_changed_between_passes(trues->streamer->task));
}

static bool read_positions(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    bool done = tensor_allocate(task, block);
    Wanted wanted = {region->axes[0], block->data};
    while (done && wanted.ranks.count > 0)
        done = task_continues(task) && search_further((Trues *)lazy, &wanted);
    return done;
}

/* Counting. Each call has a pass. Those of one mask go side by side, and the first does the work.
 */

typedef struct Counting {
    Pass pass; /* first */
    Trues *trues;
    bool is_first;
    TruesFound *found;
} Counting;

static bool count_block(Pass *pass, const Region *region, const Tensor *flags) {
    const Counting *counting = (Counting *)pass;
    const Trues *trues = counting->trues;
    int64_t *counts = (int64_t *)trues->before->data + 1;
    uint64_t *bits = trues->bits->data;
    size_t start = (size_t)region->axes->start, stop = start + tensor_count(flags);
    for (size_t at = start, count; counting->is_first && at < stop; at += count) {
        count = min_size(WORD - at % WORD, stop - at);
        uint64_t word = pack_word((const uint8_t *)flags->data + (at - start), count);
        counts[at / trues->stretch] += __builtin_popcountll(word);
        if (bits)
            bits[at / WORD] |= word << at % WORD;
    }
    return true;
}

/* Positions that are fewer than the words are kept in their place. */
static bool settle_positions(Trues *trues) {
    int64_t *before = trues->before->data;
    size_t stretches = tensor_count(trues->before) - 1;
    for (size_t i = 0; i < stretches; i++)
        before[i + 1] += before[i];
    *trues->positions = (Tensor){DTYPE_INT64, {1, {before[stretches]}}, .lazy = &trues->lazy};
    trues->is_counted = true;
    if (!trues->bits->data || tensor_count(trues->positions) > tensor_count(trues->bits))
        return true;
    bool done = stream_load(trues->streamer, trues->positions);
    tensor_release(trues->bits);
    return done;
}

static bool finish_counting(Pass *pass) {
    const Counting *counting = (Counting *)pass;
    return (!counting->is_first || settle_positions(counting->trues)) &&
           counting->found(pass->call, counting->trues->positions);
}

static bool has_room_for_bits(const Streamer *streamer, size_t words) {
    for (const Trues *other = streamer->trues; other; other = other->next)
        words += other->bits->data        ? tensor_count(other->bits)
                 : other->positions->data ? tensor_count(other->positions)
                                          : 0;
    return stream_can_keep(words, sizeof(uint64_t));
}

static bool allocate_counts(Trues *trues) {
    Task *task = trues->streamer->task;
    size_t count = tensor_count(trues->mask), words = divide_up(count, WORD);
    trues->stretch = WORD * divide_up(block_elements(), (size_t)WORD * STRETCHES_IN_BLOCK);
    *trues->before = (Tensor){DTYPE_INT64, {1, {(int64_t)divide_up(count, trues->stretch) + 1}}};
    *trues->bits = (Tensor){DTYPE_UINT64, {1, {(int64_t)words}}};
    return tensor_allocate_zeros(task, trues->before) &&
           (!has_room_for_bits(trues->streamer, words) || tensor_allocate_zeros(task, trues->bits));
}

static Trues *trues_new(Streamer *streamer, const Tensor *mask) {
    Trues *trues = task_allocate_raw(streamer->task, sizeof *trues);
    if (!trues)
        return NULL;
    *trues = (Trues){{read_positions, .depth = mask->lazy ? mask->lazy->depth + 1 : 1,
                      .max_elements = max_read_elements()},
                     streamer,
                     mask->lazy,
                     stream_hold(streamer),
                     .before = stream_hold(streamer),
                     .bits = stream_hold(streamer),
                     .positions = stream_hold(streamer),
                     .next = streamer->trues};
    if (streamer->task->failed)
        return NULL;
    *trues->mask = (Tensor){DTYPE_BOOL, {1, {(int64_t)tensor_count(mask)}}};
    if (!reshape_any(streamer, mask, trues->mask) || !allocate_counts(trues))
        return NULL;
    return streamer->trues = trues;
}

static Trues *find_trues(const Streamer *streamer, const Tensor *mask) {
    Trues *trues = mask->lazy ? streamer->trues : NULL;
    while (trues && trues->key != mask->lazy)
        trues = trues->next;
    return trues;
}

bool stream_trues(Call *call, const Tensor *mask, TruesFound *found) {
    Trues *trues = find_trues(call->streamer, mask);
    bool is_first = !trues;
    if (is_first && !(trues = trues_new(call->streamer, mask)))
        return false;
    trues->lazy.readers++;
    if (trues->is_counted)
        return found(call, trues->positions);
    Counting *counting = task_allocate_raw(call->task, sizeof *counting);
    if (!counting)
        return false;
    if (trues->mask->lazy != mask->lazy)
        trues->mask->lazy->readers++;
    Cut cut = usual_folding_cut(trues->mask);
    *counting = (Counting){
        {call, {trues->mask}, cut, count_block, finish_counting}, trues, is_first, found};
    stream_queue(&counting->pass);
    return true;
}
