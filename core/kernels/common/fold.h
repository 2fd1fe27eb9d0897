/* The contract between a reduction's kernels and its drivers.
 *
 * A fold gathers elements into accumulators, which are wider than the dtype and opaque to drivers.
 * The order in which it combines elements depends on its arguments alone. */
#pragma once

#include "core/base/base.h"

enum { MAX_ACCUMULATOR_SIZE = 32, FOLD_WAYS = 32 };

/* A short run is taken in order. From these lengths up, a few lanes share one, or FOLD_WAYS. */
enum { FOLD_MEDIUM_RUN = 16, FOLD_LONG_RUN = 256 };

typedef struct Fold {
    size_t accumulator_size;

    /* Empties `count` accumulators. */
    void (*start)(void *accumulators, size_t count);

    /* Accumulator j takes data[r * stride + j] for each r below `rows`. */
    void (*columns)(void *accumulators, const void *data, size_t rows, size_t stride, size_t width);

    /* Accumulator i takes the `length` elements from data[i * stride] on. */
    void (*runs)(void *accumulators, const void *data, size_t count, size_t stride, size_t length);

    /* Accumulator i takes all that others[i] has taken. */
    void (*merge)(void *accumulators, const void *others, size_t count);

    /* Accumulator i % FOLD_WAYS takes data[i], in order. So it changes nothing to cut a run at a
     * multiple of FOLD_WAYS. A fold that works in larger batches has none, and its runs may
     * be cut at any multiple of 4096. */
    void (*round_robin)(void *accumulators, const void *data, size_t length);

    /* As `runs`, for medium ones from data[starts[i]] on. It asks for what lies `ahead` bytes
     * further on. Only the folds of segments need have it. */
    void (*scattered_runs)(void *accumulators, const void *data, const size_t *starts, size_t count,
                           size_t length, ptrdiff_t ahead);
} Fold;

typedef struct Reducer {
    const Fold *fold;

    /* Turns accumulators that have each taken `taken` elements into results. False if any has left
     * the range of its type. */
    bool (*finish)(void *results, const void *accumulators, size_t count, size_t taken);

    /* A slower reducer of greater range, whose `finish` replaces only those results. Without one,
     * they are an error. */
    const struct Reducer *retry;

    /* If it is set, the driver for axes applies it to the accumulators just before `finish`. */
    void (*adjust)(void *accumulators, size_t count, double adjustment);
    double adjustment;

    /* If it is set, this takes its place for a result of more elements than memory can hold. */
    const struct Reducer *vast;
} Reducer;
