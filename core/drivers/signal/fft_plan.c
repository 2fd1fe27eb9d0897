#include "core/drivers/signal/fft_plan.h"

#include "core/drivers/signal/fft.h"
#include "core/runtime/buffer.h"

#include <assert.h>
#include <stdlib.h>

enum { MAX_IN_CACHE = 2048, MAX_CHEAP_RADIX = 331 };

/* Lists the radices, with the even ones last: no twiddle then touches the highest frequency, which
 * stays real for a real signal. False if a prime factor is too large to be one. */
static bool factorise(size_t length, Passes *passes) {
    *passes = (Passes){.length = length};
    size_t twos = (size_t)__builtin_ctzll(length), odd = length >> twos;
    for (size_t prime = 3; prime <= min_size(odd, FFT_MAX_RADIX); prime += 2)
        for (; odd % prime == 0; odd /= prime)
            passes->radices[passes->count++] = (uint16_t)prime;
    for (; twos > 0; twos -= min_size(twos, 2))
        passes->radices[passes->count++] = twos > 1 ? 4 : 2;
    return odd == 1;
}

/* A large radix is slower than a convolution. For a long row it is still the more accurate. */
static bool suits_radices(size_t length) {
    Passes passes;
    bool suits = factorise(length, &passes);
    for (size_t i = 0; i < passes.count; i++) {
        size_t radix = passes.radices[i];
        suits = suits && (radix <= MAX_CHEAP_RADIX || radix * radix <= length);
    }
    return suits;
}

size_t fft_fast_length(size_t least) {
    size_t best = SIZE_MAX;
    for (size_t fives = 1; fives < best; fives *= 5) {
        for (size_t odd = fives; odd < best; odd *= 3) {
            size_t length = odd;
            while (length < least)
                length *= 2;
            best = min_size(best, length);
        }
    }
    return best;
}

static bool prepare_passes(Task *task, size_t length, Passes *passes) {
    Roots roots;
    Complex128 *table = task_allocate(task, length, sizeof *table);
    if (!table || !roots_prepare(task, length, &roots))
        return false;
    for (size_t k = 0; k < length; k++)
        table[k] = root_at(&roots, k);
    factorise(length, passes);
    passes->roots = table;
    return true;
}

static int larger_first(const void *a, const void *b) {
    return *(const uint16_t *)b - *(const uint16_t *)a;
}

/* Deals the radices to two sides, as evenly as it can. */
static bool prepare_sides(Task *task, FftPlan *plan) {
    if (plan->pitch <= MAX_IN_CACHE)
        return prepare_passes(task, plan->pitch, &plan->first);
    Passes whole;
    factorise(plan->pitch, &whole);
    qsort(whole.radices, whole.count, sizeof *whole.radices, larger_first);
    size_t sides[2] = {1, 1};
    for (size_t i = 0; i < whole.count; i++)
        sides[sides[1] < sides[0]] *= whole.radices[i];
    bool swaps = sides[1] % 2; /* an even side goes last, as even radices do */
    return prepare_passes(task, sides[swaps], &plan->first) &&
           prepare_passes(task, sides[!swaps], &plan->second) &&
           roots_prepare(task, plan->pitch, &plan->twiddles);
}

bool fft_rows_allocate(Task *task, const FftPlan *plan, size_t count, FftRows *rows) {
    size_t elements = count * plan->pitch;
    *rows = (FftRows){task, plan, count};
    rows->buffer = buffer_new(task, 2 * elements * sizeof(Complex128));
    if (!rows->buffer)
        return false;
    rows->data = rows->buffer->bytes;
    rows->spare = rows->data + elements;
    return true;
}

bool fft_along_row(const FftRows *rows, size_t count, size_t size, Piece *piece, void *context) {
    if (!fft_shares_rows(rows->plan))
        return piece(context, 0, count);
    return parallel_for(rows->task, count, round_up(grain_for(4 * size), FFT_LANES), piece,
                        context);
}

/* One row, and the like part of the spare room. */
typedef struct Row {
    const FftRows *rows;
    Complex128 *data, *spare;
    const Roots *roots; /* while the chirp is being made */
} Row;

static bool each_row(const FftRows *rows, size_t count, size_t size, Piece *piece) {
    for (size_t at = 0; at < rows->count * rows->plan->pitch; at += rows->plan->pitch)
        if (!fft_along_row(rows, count, size, piece,
                           &(Row){rows, rows->data + at, rows->spare + at}))
            return false;
    return true;
}

static bool run_passes(Task *task, const Passes *passes, ComplexLines to, ComplexLines from,
                       size_t lines) {
    Buffer *scratch = buffer_new(task, butterfly_scratch_size(passes));
    if (!scratch)
        return false;
    butterfly_kernels()->transform(passes, to, from, lines, scratch->bytes);
    buffer_release(scratch);
    return true;
}

/* Transforms columns of the matrix into rows of the spare one, and twiddles them. */
static bool first_side_piece(void *context, size_t begin, size_t end) {
    const Row *row = context;
    const FftPlan *plan = row->rows->plan;
    size_t length = plan->first.length;
    if (!run_passes(row->rows->task, &plan->first,
                    (ComplexLines){row->spare + begin * length, length, 1},
                    (ComplexLines){row->data + begin, 1, plan->second.length}, end - begin))
        return false;
    for (size_t j = max_size(begin, 1); j < end; j++) {
        Complex128 *line = row->spare + j * length;
        for (size_t k = 1; k < length; k++)
            line[k] = complex_times(line[k], root_at(&plan->twiddles, j * k));
    }
    return true;
}

static bool second_side_piece(void *context, size_t begin, size_t end) {
    const Row *row = context;
    const FftPlan *plan = row->rows->plan;
    ComplexLines columns = {row->spare + begin, 1, plan->first.length};
    return run_passes(row->rows->task, &plan->second, columns, columns, end - begin);
}

/* The transform of the length `pitch`. */
static bool transform_whole(FftRows *rows) {
    const FftPlan *plan = rows->plan;
    Complex128 *data = rows->data;
    if (plan->second.length == 1) {
        ComplexLines lines = {data, plan->pitch, 1};
        return run_passes(rows->task, &plan->first, lines, lines, rows->count);
    }
    bool done = each_row(rows, plan->second.length, plan->first.length, first_side_piece) &&
                each_row(rows, plan->first.length, plan->second.length, second_side_piece);
    rows->data = rows->spare;
    rows->spare = data;
    return done;
}

static bool modulate_piece(void *context, size_t begin, size_t end) {
    const Row *row = context;
    const FftPlan *plan = row->rows->plan;
    for (size_t j = begin; j < end; j++)
        row->data[j] =
            j < plan->length ? complex_times(row->data[j], plan->chirp[j]) : (Complex128){0};
    return true;
}

static bool filter_piece(void *context, size_t begin, size_t end) {
    const Row *row = context;
    for (size_t k = begin; k < end; k++)
        row->data[k] = parts_swapped(complex_times(row->data[k], row->rows->plan->filter[k]));
    return true;
}

static bool demodulate_piece(void *context, size_t begin, size_t end) {
    const Row *row = context;
    const FftPlan *plan = row->rows->plan;
    double pitch = (double)plan->pitch;
    for (size_t k = begin; k < end; k++) {
        Complex128 z = complex_times(parts_swapped(row->data[k]), plan->chirp[k]);
        row->data[k] = (Complex128){z.real / pitch, z.imag / pitch};
    }
    return true;
}

bool fft_rows(FftRows *rows) {
    const FftPlan *plan = rows->plan;
    if (!plan->chirp)
        return transform_whole(rows);
    return each_row(rows, plan->pitch, 1, modulate_piece) && transform_whole(rows) &&
           each_row(rows, plan->pitch, 1, filter_piece) && transform_whole(rows) &&
           each_row(rows, plan->length, 1, demodulate_piece);
}

/* Writes the conjugate of the chirp exp(-pi i j^2 / length), for j of either sign, round a row. */
static bool wrapped_chirp_piece(void *context, size_t begin, size_t end) {
    const Row *row = context;
    const FftPlan *plan = row->rows->plan;
    for (size_t at = begin; at < end; at++) {
        size_t j = min_size(at, plan->pitch - at);
        row->data[at] = j < plan->length
                            ? complex_conjugate(root_at(row->roots, j * j % (2 * plan->length)))
                            : (Complex128){0};
    }
    return true;
}

/* Keeps the chirp, which is at the start of the row, in the spare room. */
static bool keep_chirp_piece(void *context, size_t begin, size_t end) {
    const Row *row = context;
    for (size_t j = begin; j < end; j++)
        row->spare[j] = complex_conjugate(row->data[j]);
    return true;
}

/* The filter is even, so averaging its two halves takes out some of their rounding. */
static bool keep_filter_piece(void *context, size_t begin, size_t end) {
    const Row *row = context;
    for (size_t k = begin; k < end; k++) {
        Complex128 a = row->data[k], b = row->data[k ? row->rows->plan->pitch - k : 0];
        row->spare[k] = (Complex128){(a.real + b.real) / 2, (a.imag + b.imag) / 2};
    }
    return true;
}

static bool prepare_convolution(Task *task, FftPlan *plan) {
    size_t length = plan->length, pitch = plan->pitch;
    Roots roots;
    FftRows rows;
    Complex128 *chirp = task_allocate_raw(task, (length + pitch) * sizeof *chirp);
    if (!chirp || !roots_prepare(task, 2 * length, &roots) ||
        !fft_rows_allocate(task, plan, 1, &rows))
        return false;
    Complex128 *filter = chirp + length;
    bool done =
        fft_along_row(&rows, pitch, 1, wrapped_chirp_piece,
                      &(Row){&rows, rows.data, NULL, &roots}) &&
        fft_along_row(&rows, length, 1, keep_chirp_piece, &(Row){&rows, rows.data, chirp}) &&
        transform_whole(&rows) &&
        fft_along_row(&rows, pitch, 1, keep_filter_piece, &(Row){&rows, rows.data, filter});
    buffer_release(rows.buffer);
    plan->chirp = chirp;
    plan->filter = filter;
    return done;
}

bool fft_plan(Task *task, size_t length, FftPlan *plan) {
    assert(length > 0 && length <= FFT_MAX_LENGTH);
    bool is_smooth = suits_radices(length);
    *plan =
        (FftPlan){length, is_smooth ? length : fft_fast_length(2 * length - 1), .second.length = 1};
    return prepare_sides(task, plan) && (is_smooth || prepare_convolution(task, plan));
}
