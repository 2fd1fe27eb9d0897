/* The Sorter named ITEM(sorter), whose Item has a Key and, if HAS_INDEX, an index. For radix.c. */

static inline Item ITEM(of)(uint64_t key, size_t index) {
#if HAS_INDEX
    return (Item){(Key)key, (uint32_t)index};
#else
    (void)index;
    return (Item){(Key)key};
#endif
}

static void ITEM(pack)(void *items, const uint64_t *keys, size_t first, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((Item *)items)[i] = ITEM(of)(keys[i], first + i);
}

static size_t ITEM(pack_below)(void *items, const uint64_t *keys, size_t first, size_t count,
                               uint64_t limit) {
    size_t packed = 0;
    for (size_t i = 0; i < count; i++)
        if (UNLIKELY(keys[i] < limit))
            ((Item *)items)[packed++] = ITEM(of)(keys[i], first + i);
    return packed;
}

static uint64_t ITEM(key)(const void *items, size_t position) {
    return ((const Item *)items)[position].key;
}

static void ITEM(keys)(uint64_t *keys, const void *items, size_t count) {
    for (size_t i = 0; i < count; i++)
        keys[i] = ((const Item *)items)[i].key;
}

#if HAS_INDEX
static void ITEM(indices)(uint64_t *indices, const void *items, size_t count) {
    for (size_t i = 0; i < count; i++)
        indices[i] = ((const Item *)items)[i].index;
}
#endif

static Survey ITEM(survey)(const void *from, size_t count) {
    const Item *items = from;
    Key least = items->key, greatest = least, falls = 0;
    for (size_t i = 1; i < count; i++) {
        Key key = items[i].key;
        least = key < least ? key : least;
        greatest = key > greatest ? key : greatest;
        falls += key < items[i - 1].key;
    }
    return (Survey){least, greatest, falls == 0};
}

static void ITEM(count)(size_t *restrict sizes, Digit digit, const void *items, size_t count) {
    for (size_t i = 0; i < count; i++)
        sizes[digit_of(digit, ((const Item *)items)[i].key)]++;
}

static void ITEM(distribute)(void *restrict to, size_t *restrict places, Digit digit,
                             const void *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Item item = ((const Item *)items)[i];
        ((Item *)to)[places[digit_of(digit, item.key)]++] = item;
    }
}

static void ITEM(insert)(void *to, const void *items, size_t count) {
    Item *sorted = to;
    for (size_t i = 0; i < count; i++) {
        Item item = ((const Item *)items)[i];
        size_t place = i;
        for (; place > 0 && sorted[place - 1].key > item.key; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = item;
    }
}

static bool ITEM(sort)(Task *task, void *items, void *spare, size_t count, Wanted wanted) {
    static const Layout layout = {sizeof(Item), ITEM(survey), ITEM(count), ITEM(distribute),
                                  ITEM(insert)};
    return sort_pile(&(Pile){task, &layout, items, spare, count, 0, wanted});
}

static const Sorter ITEM(sorter) = {
    .item_size = sizeof(Item),
    .pack = ITEM(pack),
    .pack_below = ITEM(pack_below),
    .key = ITEM(key),
    .keys = ITEM(keys),
#if HAS_INDEX
    .indices = ITEM(indices),
#endif
    .sort = ITEM(sort),
};

#undef Item
#undef ITEM
#undef Key
#undef HAS_INDEX
