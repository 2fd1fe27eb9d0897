/* Strings are first sorted as numbers, by their leading bytes. Each group that ties is then sorted
 * by the next bytes, and so on. The time is linear in the bytes that tell them apart. */
#include "core/drivers/sort/sort_texts.h"

enum { KEY_BYTES = 7 }; /* a key's last byte says how many of these the text has */

typedef struct TextRanking {
    const Ranking *ranking;
    const Text *texts;
    size_t stride;
    WorkCounter *counter;
} TextRanking;

/* The items from `begin` up to `end`, whose texts share their first `depth` bytes. */
typedef struct Group {
    size_t begin, end, depth;
} Group;

static Text rest_of(const TextRanking *job, size_t position, size_t depth) {
    const IndexedKey *items = (const IndexedKey *)job->ranking->items;
    Text text = job->texts[items[position].index * job->stride];
    return depth ? (Text){text.bytes + depth, text.length - depth} : text;
}

static uint64_t key_of(Text text) {
    size_t length = min_size(text.length, KEY_BYTES);
    uint64_t key = length;
    for (size_t i = 0; i < length; i++)
        key |= (uint64_t)(unsigned char)text.bytes[i] << 8 * (KEY_BYTES - i);
    return key;
}

/* Whether the items are all copies of one element, which then need not be read at all. */
static bool is_uniform(const TextRanking *job, Group group) {
    Text first = rest_of(job, group.begin, group.depth);
    for (size_t i = group.begin + 1; i < group.end; i++) {
        Text text = rest_of(job, i, group.depth);
        if (text.bytes != first.bytes || text.length != first.length)
            return false;
    }
    return true;
}

static bool sort_by_next_key(TextRanking *job, Group group) {
    const Ranking *ranking = job->ranking;
    IndexedKey *items = (IndexedKey *)ranking->items;
    for (size_t i = group.begin; i < group.end; i++) {
        items[i].key = key_of(rest_of(job, i, group.depth)) ^ ranking->order.flip;
        if (!count_work(job->counter, sizeof(Text)))
            return false;
    }
    size_t count = group.end - group.begin;
    return ranking->sorter->sort(ranking->task, items + group.begin, ranking->spare, count,
                                 (Wanted){&(Ranks){0, count}, 1});
}

/* Recursion takes all but the largest of the tied groups, so each level at least halves. */
static bool sort_group(TextRanking *job, Group group) {
    const IndexedKey *items = (const IndexedKey *)job->ranking->items;
    while (group.end - group.begin > 1 && !is_uniform(job, group)) {
        if (!sort_by_next_key(job, group))
            return false;
        Group largest = {0};
        for (size_t begin = group.begin, end = begin; begin < group.end; begin = end) {
            while (end < group.end && items[end].key == items[begin].key)
                end++;
            if (((items[begin].key ^ job->ranking->order.flip) & 0xFF) < KEY_BYTES)
                continue; /* these texts have ended, and are equal */
            Group tied = {begin, end, group.depth + KEY_BYTES};
            bool is_largest = end - begin > largest.end - largest.begin;
            if (!sort_group(job, is_largest ? largest : tied))
                return false;
            largest = is_largest ? tied : largest;
        }
        group = largest;
    }
    return true;
}

bool rank_texts(const Ranking *ranking, const Text *texts, size_t count, size_t stride,
                WorkCounter *counter) {
    IndexedKey *items = (IndexedKey *)ranking->items;
    for (size_t i = 0; i < count; i++)
        items[i].index = (uint32_t)i;
    return sort_group(&(TextRanking){ranking, texts, stride, counter}, (Group){0, count, 0});
}
