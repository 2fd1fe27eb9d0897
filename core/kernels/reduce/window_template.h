/* One float dtype's Windower, for window.c. A double is wide enough for the narrower floats, and
 * float64 is compensated. */
#if IS_FLOAT

static ALWAYS_INLINE RunningSum TYPED(add)(Sliding sliding, RunningSum running, Stored element) {
    double x = (double)LOAD(element);
    if (sliding.skip_nan && isnan(x))
        return running;
#if BITS == 64
    Compensated total = compensated_add((Compensated){running.sum, running.error},
                                        sliding.is_retry ? x * RETRY_SCALE : x);
    return (RunningSum){total.sum, total.error, running.count + 1};
#else
    return (RunningSum){running.sum + x, 0, running.count + 1};
#endif
}

static ALWAYS_INLINE double TYPED(mean)(const RunningSums *heads, const RunningSums *tails,
                                        size_t row) {
    double count = heads->counts[row] + tails->counts[row];
#if BITS == 64
    Compensated head = {heads->sums[row], heads->errors[row]};
    Compensated tail = {tails->sums[row], tails->errors[row]};
    return compensated_divide(compensated_join(head, tail), count);
#else
    return (heads->sums[row] + tails->sums[row]) / count;
#endif
}

static RunningSum TYPED(accumulate)(const Sliding *sliding, RunningSum running,
                                    const void *elements, size_t rows) {
    for (size_t row = 0; row < rows; row++)
        running = TYPED(add)(*sliding, running, ((const Stored *)elements)[row * sliding->stride]);
    return running;
}

/* Notes the head and the tail of each window, for `rows` rows of the span from `first` on. */
static ALWAYS_INLINE void TYPED(run)(Sliding sliding, WindowSpan *span, size_t first, size_t rows,
                                     RunningSums *restrict heads, RunningSums *restrict tails) {
    const Stored *entering = span->entering, *leaving = span->leaving;
    const RunningSum later = span->tail;
    RunningSum earlier = span->head, head = earlier;
    for (size_t begin = 0; begin < rows; begin += sliding.window, earlier = (RunningSum){0}) {
        size_t end = min_size(begin + sliding.window, rows);
        RunningSum tail = later;
        head = earlier;
        for (size_t up = begin, down = end - 1; up < end; up++, down--) {
            head = TYPED(add)(sliding, head, entering[(first + up) * sliding.stride]);
            note_sum(heads, up, head, BITS == 64);
            note_sum(tails, down, tail, BITS == 64);
            if (leaving)
                tail = TYPED(add)(sliding, tail, leaving[(first + down) * sliding.stride]);
        }
    }
    span->head = rows < sliding.window ? head : (RunningSum){0};
}

static bool TYPED(slide)(const Sliding *sliding, WindowSpan *span) {
    RunningSums heads, tails;
    Stored results[SPAN_ROWS];
    size_t stride = sliding->stride, most = SPAN_ROWS;
    if (span->rows > SPAN_ROWS)
        most -= most % sliding->window;
    int64_t spoilt = 0;
    for (size_t first = 0; first < span->rows; first += most) {
        size_t rows = min_size(most, span->rows - first);
        TYPED(run)(*sliding, span, first, rows, &heads, &tails);
        for (size_t i = 0; i < rows; i++) {
            double mean = TYPED(mean)(&heads, &tails, i);
            spoilt |= !isfinite(mean);
            results[i] = ROUND(canonical(mean));
        }
        Stored *means = (Stored *)span->means + first * stride;
        for (size_t i = 0; i < rows; i++) {
            if (BITS < 64 || !sliding->is_retry)
                means[i * stride] = results[i];
            else if (!isfinite(LOAD(means[i * stride])))
                means[i * stride] = ROUND((double)LOAD(results[i]) / RETRY_SCALE);
        }
    }
    return BITS < 64 || !spoilt;
}

#endif
