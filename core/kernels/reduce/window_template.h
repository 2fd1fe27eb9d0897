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

static ALWAYS_INLINE double TYPED(mean)(const Tallies *heads, const Tallies *tails, size_t row) {
    double count = heads->counts[row] + tails->counts[row];
#if BITS == 64
    Compensated head = {heads->sums[row], heads->errors[row]};
    Compensated tail = {tails->sums[row], tails->errors[row]};
    return compensated_divide(compensated_join(head, tail), count);
#else
    return (heads->sums[row] + tails->sums[row]) / count;
#endif
}

static Tally TYPED(tally)(const Sliding *sliding, Tally tally, const void *elements, size_t rows) {
    for (size_t row = 0; row < rows; row++)
        tally = TYPED(add)(*sliding, tally, ((const Stored *)elements)[row * sliding->stride]);
    return tally;
}

/* Notes the head and the tail of each window, for `rows` rows of the stretch from `first` on. */
static ALWAYS_INLINE void TYPED(run)(Sliding sliding, Stretch *stretch, size_t first, size_t rows,
                                     Tallies *restrict heads, Tallies *restrict tails) {
    const Stored *entering = stretch->entering, *leaving = stretch->leaving;
    const Tally later = stretch->tail;
    Tally earlier = stretch->head, head = earlier;
    for (size_t begin = 0; begin < rows; begin += sliding.window, earlier = (Tally){0}) {
        size_t end = min_size(begin + sliding.window, rows);
        Tally tail = later;
        head = earlier;
        for (size_t up = begin, down = end - 1; up < end; up++, down--) {
            head = TYPED(add)(sliding, head, entering[(first + up) * sliding.stride]);
            note_tally(heads, up, head, BITS == 64);
            note_tally(tails, down, tail, BITS == 64);
            if (leaving)
                tail = TYPED(add)(sliding, tail, leaving[(first + down) * sliding.stride]);
        }
    }
    stretch->head = rows < sliding.window ? head : (Tally){0};
}

static bool TYPED(slide)(const Sliding *sliding, Stretch *stretch) {
    Tallies heads, tails;
    Stored results[STRETCH_ROWS];
    size_t stride = sliding->stride, most = STRETCH_ROWS;
    if (stretch->rows > STRETCH_ROWS)
        most -= most % sliding->window;
    int64_t spoilt = 0;
    for (size_t first = 0; first < stretch->rows; first += most) {
        size_t rows = min_size(most, stretch->rows - first);
        TYPED(run)(*sliding, stretch, first, rows, &heads, &tails);
        for (size_t i = 0; i < rows; i++) {
            double mean = TYPED(mean)(&heads, &tails, i);
            spoilt |= !isfinite(mean);
            results[i] = ROUND(isnan(mean) ? (double)NAN : mean);
        }
        Stored *means = (Stored *)stretch->means + first * stride;
        for (size_t i = 0; i < rows; i++) {
            if (BITS < 64 || !sliding->is_rescue)
                means[i * stride] = results[i];
            else if (!isfinite(LOAD(means[i * stride])))
                means[i * stride] = ROUND((double)LOAD(results[i]) / RESCUE_SCALE);
        }
    }
    return BITS < 64 || !spoilt;
}

#endif
