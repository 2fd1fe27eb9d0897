/* Correlation by FFT, a tile at a time. A window's offsets in a block are those of a vector, so one
 * real transform of the whole block serves at any rank. */
#include "core/drivers/filter/transformed.h"

#include "core/drivers/signal/fft.h"
#include "core/kernels/filter/taps.h"

#include <math.h>

/* A transform's error is in proportion to the largest values. Results under this share of those
 * would keep too few digits, or not be the 0 that they should, and so are summed directly. */
#define FAINT 1e-7

typedef struct Transformed {
    Taps taps;
    size_t length;
    Tensor response; /* the weights' spectrum */
    double largest_weight;
    bool has_whole_weights;

    /* Of the tile at hand. */
    const double *block;
    Tensor sums;
    double faint;
    bool is_whole;
} Transformed;

static double largest_of(const double *values, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fabs(values[i]) > largest ? fabs(values[i]) : largest;
    return largest;
}

static bool are_whole(const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (values[i] != rint(values[i]))
            return false;
    return true;
}

static bool transform_block(const Stencil *stencil, const void *block, void *context) {
    Transformed *self = context;
    size_t count = stencil->block_size;
    Tensor samples = {DTYPE_FLOAT64, {1, {(int64_t)count}}, (void *)block}, spectrum = {0};
    tensor_release(&self->sums);
    bool done =
        fft(stencil->task, (Fft){FFT_REAL_FORWARD, 0, self->length, 1}, &samples, &spectrum);
    Complex128 *bins = spectrum.data;
    const Complex128 *response = self->response.data;
    for (size_t i = 0; done && i <= self->length / 2; i++) {
        Complex128 x = bins[i], w = response[i];
        bins[i] =
            (Complex128){x.real * w.real + x.imag * w.imag, x.imag * w.real - x.real * w.imag};
    }
    Fft inverse = {FFT_REAL_INVERSE, 0, self->length, 1 / (double)self->length};
    done = done && fft(stencil->task, inverse, &spectrum, &self->sums);
    tensor_release(&spectrum);
    if (!done)
        return false;
    self->block = block;
    self->is_whole = self->has_whole_weights && are_whole(block, count);
    self->faint = FAINT * fmax(largest_of(self->sums.data, self->length),
                               largest_of(block, count) * self->largest_weight);
    return true;
}

static bool copy_run(const Stencil *stencil, const StencilRun *run, const void *context) {
    enum { PART = 64 };
    const Transformed *self = context;
    const double *samples = run->samples;
    const double *sums = (const double *)self->sums.data + (samples - self->block);
    double *results = run->results;
    for (size_t start = 0; start < run->count; start += PART) {
        size_t count = min_size(PART, run->count - start);
        bool is_faint = false;
        for (size_t i = start; i < start + count; i++) {
            results[i] = self->is_whole ? rint(sums[i]) : sums[i];
            is_faint |= fabs(sums[i]) < self->faint;
        }
        if (is_faint) {
            tap_kernels()->sum_reals(results + start, samples + start, count, &self->taps);
            if (!task_continues(stencil->task))
                return false;
        }
    }
    return true;
}

bool correlate_transformed(Stencil *stencil, const Tensor *weights) {
    const double *values = weights->data;
    size_t count = tensor_count(weights);
    stencil->prepare = transform_block;
    stencil_plan(stencil);
    Transformed self = {{count, stencil_offsets(stencil), weights->data},
                        .largest_weight = largest_of(values, count),
                        .has_whole_weights = are_whole(values, count)};
    if (!self.taps.offsets)
        return false;
    Tensor spread = {DTYPE_FLOAT64, {1, {(int64_t)self.taps.offsets[count - 1] + 1}}};
    self.length = 2 * fft_fast_length(min_size(stencil->block_size, MAX_ELEMENTS) / 2 + 1);
    bool done = tensor_allocate_zeros(stencil->task, &spread);
    for (size_t i = 0; done && i < count; i++)
        ((double *)spread.data)[self.taps.offsets[i]] = values[i];
    done = done &&
           fft(stencil->task, (Fft){FFT_REAL_FORWARD, 0, self.length, 1}, &spread, &self.response);
    tensor_release(&spread);
    done = done && stencil_apply(stencil, copy_run, &self);
    tensor_release(&self.response);
    tensor_release(&self.sums);
    return done;
}
