/* The loops for elements of one size, for order.c. */
#if !IS_SIGNED

static ALWAYS_INLINE Stored TYPED(key)(Order order, Stored bits) {
    if (!order.infinity)
        return (Stored)(BITS == 64 ? bits - order.bias : bits) ^ (Stored)order.flip;
    Stored sign = (Stored)1 << (BITS - 1), magnitude = bits & (Stored)(sign - 1);
    Stored key = (Stored)(bits >= sign ? sign - magnitude : sign + magnitude) ^ (Stored)order.flip;
    return magnitude > (Stored)order.infinity ? (Stored)order.nan : key;
}

static void TYPED(keys)(Order order, uint64_t *restrict keys, const Stored *restrict data,
                        size_t stride, size_t count) {
    if (stride == 1)
        for (size_t i = 0; i < count; i++)
            keys[i] = TYPED(key)(order, data[i]);
    else
        for (size_t i = 0; i < count; i++)
            keys[i] = TYPED(key)(order, data[i * stride]);
}

static ALWAYS_INLINE Stored TYPED(least_key)(Order order, const Stored *data, size_t count) {
    Stored least = HIGHEST;
    for (size_t i = 0; i < count; i++) {
        Stored key = TYPED(key)(order, data[i]);
        least = key < least ? key : least;
    }
    return least;
}

/* Finds the first stretch that holds the least key, and then its place there. Both are vector
 * loops.
 */
static size_t TYPED(find_least)(Order order, const Stored *data, size_t count) {
    enum { STRETCH = 256 }; /* whose places fit any Stored */
    Stored least = HIGHEST, place = STRETCH - 1;
    size_t first = 0;
    for (size_t at = 0; at < count; at += STRETCH) {
        Stored key = TYPED(least_key)(order, data + at, min_size(STRETCH, count - at));
        first = key < least ? at : first;
        least = key < least ? key : least;
    }
    data += first;
    Stored here = 0;
    for (size_t i = 0, end = min_size(STRETCH, count - first); i < end; i++, here++) {
        Stored found = here | (TYPED(key)(order, data[i]) == least ? 0 : HIGHEST);
        place = found < place ? found : place;
    }
    return first + place;
}

#endif
