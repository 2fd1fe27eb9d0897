/* The loops for elements of one size, for order.c. */
#if !IS_SIGNED

static ALWAYS_INLINE Stored TYPED(key)(Order order, Stored bits) {
    if (!order.infinity)
        return bits ^ (Stored)order.flip;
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

static size_t TYPED(find)(Match match, const Stored *data, size_t count) {
    enum { STEP = 256 / sizeof(Stored) };
    Stored mask = (Stored)match.mask, low = (Stored)match.low, span = (Stored)match.span;
    size_t at = 0;
    for (; at + STEP <= count; at += STEP) {
        Stored found = 0;
        for (size_t i = 0; i < STEP; i++)
            found |= (Stored)((data[at + i] & mask) - low) <= span ? (Stored)-1 : 0;
        if (found)
            break;
    }
    while (at < count && (Stored)((data[at] & mask) - low) > span)
        at++;
    return at;
}

#endif
