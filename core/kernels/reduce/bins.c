#include "core/kernels/reduce/bins.h"

#include "core/kernels/common/cache.h"

enum { BLOCK = 64, AHEAD = 4096 /* bytes */ };

static size_t search_bins(const Bins *bins, double value) {
    size_t bin = 0;
    for (size_t length = bins->count, half; length > 1; length -= half) {
        half = length / 2;
        bin += value >= bins->bounds[bin + half] ? half : 0;
    }
    return bin;
}

static void count(const Bins *given, int64_t *restrict counts, const double *values,
                  size_t length) {
    const Bins bins = *given;
    double last = (double)min_size(bins.count - 1, INT32_MAX);
    for (size_t taken; length > 0; length -= taken, values += taken) {
        taken = min_size(BLOCK, length);
        prefetch_near(values, AHEAD, taken * sizeof *values);
        int32_t guesses[BLOCK];
        for (size_t i = 0; i < taken; i++) {
            double guess = 1 + (values[i] - bins.origin) * bins.scale;
            guess = guess > 0 ? guess : 0;
            guesses[i] = (int32_t)(guess < last ? guess : last);
        }
        for (size_t i = 0; i < taken; i++) {
            size_t bin = (size_t)guesses[i];
            if (__builtin_expect(
                    !(values[i] >= bins.bounds[bin]) || values[i] >= bins.bounds[bin + 1], 0))
                bin = search_bins(given, values[i]);
            counts[bin]++;
        }
    }
}

const BinKernels THIS_ISA(bin_kernels) = {count};
