#include "core/drivers/sort/radix.h"

#include "core/runtime/buffer.h"
#include "core/runtime/pool.h"

#include <assert.h>
#include <string.h>

enum {
    FEW_ITEMS = 24, /* for an insertion sort */
    MAX_UPWARD_PASSES = 4,
    MAX_DIGIT_BITS = 11,
    MAX_BUCKETS = 1 << MAX_DIGIT_BITS,
    PIECE_ITEMS = 1 << 17, /* items that one thread distributes at a time */
};

typedef struct Survey {
    uint64_t least, greatest;
    bool is_sorted;
} Survey;

typedef struct Digit {
    uint64_t least;
    int shift;
    size_t buckets, mask;
} Digit;

static inline size_t digit_of(Digit digit, uint64_t key) {
    return (size_t)((key - digit.least) >> digit.shift) & digit.mask;
}

/* What differs between the layouts of an item. */
typedef struct Layout {
    size_t size;
    Survey (*survey)(const void *items, size_t count);
    void (*count)(size_t *sizes, Digit digit, const void *items, size_t count);

    /* Moves each item to its bucket's next place. */
    void (*distribute)(void *to, size_t *places, Digit digit, const void *items, size_t count);

    /* An insertion sort. `to` may be `items`. */
    void (*insert)(void *to, const void *items, size_t count);
} Layout;

/* Items that are yet to be sorted among themselves, of which the first will have rank `rank`. */
typedef struct Pile {
    Task *task;
    const Layout *layout;
    char *items, *spare;
    size_t count, rank;
    Wanted wanted;
} Pile;

static bool sort_pile(const Pile *pile);

static int bit_width(uint64_t value) {
    return 64 - __builtin_clzll(value);
}

/* About a bucket for each item, where that is not too many. */
static int digit_bits(size_t count) {
    return bit_width(count) < MAX_DIGIT_BITS ? bit_width(count) : MAX_DIGIT_BITS;
}

static Digit choose_digit(Survey survey, size_t count) {
    uint64_t range = survey.greatest - survey.least;
    int bits = digit_bits(count);
    int shift = bit_width(range) > bits ? bit_width(range) - bits : 0;
    return (Digit){survey.least, shift, (size_t)(range >> shift) + 1, SIZE_MAX};
}

/* Drops the runs that end by `rank`. */
static Wanted wanted_from(Wanted wanted, size_t rank) {
    while (wanted.count > 0 && wanted.runs->end <= rank)
        wanted = (Wanted){wanted.runs + 1, wanted.count - 1};
    return wanted;
}

/* The items that were distributed to the places from `begin` up to `end` of the spare. */
static Pile bucket_of(const Pile *pile, size_t begin, size_t end) {
    size_t offset = begin * pile->layout->size, rank = pile->rank + begin;
    return (Pile){pile->task,  pile->layout, pile->spare + offset,           pile->items + offset,
                  end - begin, rank,         wanted_from(pile->wanted, rank)};
}

/* Sorts the wanted buckets from `first` up to `last`, and brings them back from the spare. */
static bool sort_buckets(const Pile *pile, const size_t *ends, size_t first, size_t last) {
    for (size_t i = first, begin = first ? ends[first - 1] : 0; i < last; begin = ends[i++]) {
        if (begin == ends[i])
            continue;
        Pile bucket = bucket_of(pile, begin, ends[i]);
        if (bucket.wanted.count == 0)
            break;
        if (bucket.wanted.runs->begin >= bucket.rank + bucket.count)
            continue;
        if (!sort_pile(&bucket))
            return false;
        memcpy(bucket.spare, bucket.items, bucket.count * pile->layout->size);
    }
    return true;
}

/* When every rank is wanted, one insertion sort finishes all the small buckets. */
static bool sort_every_bucket(const Pile *pile, const size_t *ends, size_t buckets) {
    for (size_t i = 0, begin = 0; i < buckets; begin = ends[i++]) {
        if (ends[i] - begin <= FEW_ITEMS)
            continue;
        Pile bucket = bucket_of(pile, begin, ends[i]);
        if (!sort_pile(&bucket))
            return false;
    }
    pile->layout->insert(pile->items, pile->spare, pile->count);
    return true;
}

/* Leaves the end of each bucket in `places`. */
static void distribute_alone(const Pile *pile, void *to, const void *from, Digit digit,
                             size_t *places) {
    memset(places, 0, digit.buckets * sizeof *places);
    pile->layout->count(places, digit, from, pile->count);
    for (size_t i = 0, place = 0; i < digit.buckets; i++) {
        size_t size = places[i];
        places[i] = place;
        place += size;
    }
    pile->layout->distribute(to, places, digit, from, pile->count);
}

/* A few passes from the lowest digit up cost less than an insertion sort's mispredictions. False if
 * the keys need more. */
static bool sort_upwards(const Pile *pile, Survey survey, size_t *places) {
    int width = bit_width(survey.greatest - survey.least), most = digit_bits(pile->count / 4);
    int passes = (width + most - 1) / most, bits = (width + passes - 1) / passes;
    if (passes > MAX_UPWARD_PASSES)
        return false;
    char *sides[] = {pile->items, pile->spare};
    size_t buckets = (size_t)1 << bits;
    for (int pass = 0; pass < passes; pass++)
        distribute_alone(pile, sides[!(pass & 1)], sides[pass & 1],
                         (Digit){survey.least, pass * bits, buckets, buckets - 1}, places);
    if (passes & 1)
        memcpy(pile->items, pile->spare, pile->count * pile->layout->size);
    return true;
}

static bool sort_alone(const Pile *pile) {
    Survey survey = pile->layout->survey(pile->items, pile->count);
    const Ranks *run = pile->wanted.runs;
    bool wants_all = run->begin <= pile->rank && run->end >= pile->rank + pile->count;
    size_t places[MAX_BUCKETS];
    if (survey.is_sorted || (wants_all && sort_upwards(pile, survey, places)))
        return true;
    Digit digit = choose_digit(survey, pile->count);
    distribute_alone(pile, pile->spare, pile->items, digit, places);
    return wants_all ? sort_every_bucket(pile, places, digit.buckets)
                     : sort_buckets(pile, places, 0, digit.buckets);
}

/* A large pile is surveyed, counted and distributed in pieces, which the threads share. */

typedef struct PieceCounts {
    Survey survey;
    size_t places[MAX_BUCKETS];
} PieceCounts;

typedef struct Sharing {
    const Pile *pile;
    PieceCounts *pieces;
    size_t piece_count;
    Digit digit;
} Sharing;

static const void *item_at(const Pile *pile, size_t position) {
    return pile->items + position * pile->layout->size;
}

static bool survey_piece(void *context, size_t begin, size_t end) {
    const Sharing *job = context;
    size_t first = begin ? begin - 1 : 0; /* so that the seam is checked too */
    job->pieces[begin / PIECE_ITEMS].survey =
        job->pile->layout->survey(item_at(job->pile, first), end - first);
    return true;
}

static bool count_piece(void *context, size_t begin, size_t end) {
    const Sharing *job = context;
    size_t *sizes = memset(job->pieces[begin / PIECE_ITEMS].places, 0, sizeof job->pieces->places);
    job->pile->layout->count(sizes, job->digit, item_at(job->pile, begin), end - begin);
    return true;
}

static bool distribute_piece(void *context, size_t begin, size_t end) {
    const Sharing *job = context;
    job->pile->layout->distribute(job->pile->spare, job->pieces[begin / PIECE_ITEMS].places,
                                  job->digit, item_at(job->pile, begin), end - begin);
    return true;
}

static bool buckets_piece(void *context, size_t begin, size_t end) {
    const Sharing *job = context;
    return sort_buckets(job->pile, job->pieces[job->piece_count - 1].places, begin, end);
}

static Survey join_surveys(const Sharing *job) {
    Survey all = job->pieces->survey;
    for (size_t i = 1; i < job->piece_count; i++) {
        Survey next = job->pieces[i].survey;
        all = (Survey){min_size(all.least, next.least), max_size(all.greatest, next.greatest),
                       all.is_sorted && next.is_sorted};
    }
    return all;
}

/* Within a bucket the pieces keep their order, which makes the sort stable. */
static void assign_places(const Sharing *job) {
    for (size_t bucket = 0, place = 0; bucket < job->digit.buckets; bucket++) {
        for (size_t i = 0; i < job->piece_count; i++) {
            size_t size = job->pieces[i].places[bucket];
            job->pieces[i].places[bucket] = place;
            place += size;
        }
    }
}

static bool sort_shared(Sharing *job) {
    const Pile *pile = job->pile;
    if (!parallel_for(pile->task, pile->count, PIECE_ITEMS, survey_piece, job))
        return false;
    Survey survey = join_surveys(job);
    if (survey.is_sorted)
        return true;
    job->digit = choose_digit(survey, pile->count);
    if (!parallel_for(pile->task, pile->count, PIECE_ITEMS, count_piece, job))
        return false;
    assign_places(job);
    return parallel_for(pile->task, pile->count, PIECE_ITEMS, distribute_piece, job) &&
           parallel_for(pile->task, job->digit.buckets, 2, buckets_piece, job);
}

static bool sort_pile(const Pile *pile) {
    if (pile->count <= FEW_ITEMS) {
        pile->layout->insert(pile->items, pile->items, pile->count);
        return true;
    }
    if (pile->count <= PIECE_ITEMS)
        return sort_alone(pile);
    size_t piece_count = divide_up(pile->count, PIECE_ITEMS);
    Buffer *pieces = buffer_new(pile->task, piece_count * sizeof(PieceCounts));
    bool done = pieces && sort_shared(&(Sharing){pile, pieces->bytes, piece_count});
    buffer_release(pieces);
    return done;
}

typedef struct NarrowKey {
    uint32_t key;
} NarrowKey;

typedef struct WideKey {
    uint64_t key;
} WideKey;

typedef struct IndexedNarrowKey {
    uint32_t key, index;
} IndexedNarrowKey;

#define ITEM(name) narrow_##name
#define Item NarrowKey
#define Key uint32_t
#define HAS_INDEX 0
#include "core/drivers/sort/radix_template.h"

#define ITEM(name) wide_##name
#define Item WideKey
#define Key uint64_t
#define HAS_INDEX 0
#include "core/drivers/sort/radix_template.h"

#define ITEM(name) narrow_indexed_##name
#define Item IndexedNarrowKey
#define Key uint32_t
#define HAS_INDEX 1
#include "core/drivers/sort/radix_template.h"

#define ITEM(name) wide_indexed_##name
#define Item IndexedKey
#define Key uint64_t
#define HAS_INDEX 1
#include "core/drivers/sort/radix_template.h"

const Sorter *sorter_for(size_t key_size, bool has_indices) {
    assert(key_size <= sizeof(uint64_t));
    if (key_size <= sizeof(uint32_t))
        return has_indices ? &narrow_indexed_sorter : &narrow_sorter;
    return has_indices ? &wide_indexed_sorter : &wide_sorter;
}
