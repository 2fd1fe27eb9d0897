/* One float dtype's Windower, for window.c. A double is wide enough for the narrower floats, and
 * float64 is compensated. */
#if IS_FLOAT

static ALWAYS_INLINE Tally TYPED(add)(Sliding sliding, Tally tally, Stored element) {
    double x = (double)LOAD(element);
    if (sliding.skip_nan && isnan(x))
        return tally;
#if BITS == 64
    Compensated total = compensated_add((Compensated){tally.sum, tally.error},
                                        sliding.is_rescue ? x * RESCUE_SCALE : x);
    return (Tally){total.sum, total.error, tally.count + 1};
#else
    return (Tally){tally.sum + x, 0, tally.count + 1};
#endif
}

static ALWAYS_INLINE double TYPED(mean)(Tally head, Tally tail) {
#if BITS == 64
    Compensated total =
        compensated_join((Compensated){head.sum, head.error}, (Compensated){tail.sum, tail.error});
    return compensated_divide(total, head.count + tail.count);
#else
    return (head.sum + tail.sum) / (head.count + tail.count);
#endif
}

static Tally TYPED(tally)(const Sliding *sliding, Tally tally, const void *elements, size_t rows) {
    for (size_t row = 0; row < rows; row++)
        tally = TYPED(add)(*sliding, tally, ((const Stored *)elements)[row * sliding->stride]);
    return tally;
}

static bool TYPED(slide)(const Sliding *settings, Stretch *stretch) {
    const Sliding sliding = *settings;
    const Stored *entering = stretch->entering, *leaving = stretch->leaving;
    Stored *means = stretch->means;
    Tally tails[STRETCH_ROWS];
    bool finite = true;
    for (size_t first = 0; first < stretch->rows; first += sliding.window) {
        size_t rows = min_size(sliding.window, stretch->rows - first);
        Tally head = first ? (Tally){0} : stretch->head, tail = stretch->tail;
        for (size_t row = rows; row-- > 0;) {
            tails[row] = tail;
            if (leaving)
                tail = TYPED(add)(sliding, tail, leaving[(first + row) * sliding.stride]);
        }
        for (size_t row = 0, at = first * sliding.stride; row < rows; row++, at += sliding.stride) {
            head = TYPED(add)(sliding, head, entering[at]);
            double mean = TYPED(mean)(head, tails[row]);
            if (UNLIKELY(!isfinite(mean))) {
                finite = false;
                mean = isnan(mean) ? (double)NAN : mean;
            }
            if (BITS < 64 || !sliding.is_rescue)
                means[at] = ROUND(mean);
            else if (!isfinite(LOAD(means[at])))
                means[at] = ROUND(mean / RESCUE_SCALE);
        }
        stretch->head = head;
    }
    return finite || BITS < 64;
}

#endif
