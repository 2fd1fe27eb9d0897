/* Lines of the input are packed into rows of complex128, transformed, and unpacked into the output.
 * A real signal of even length is folded: each two samples are one complex number, of a row half as
 * long. */
#include "core/drivers/signal/fft.h"

#include "core/base/nan.h"
#include "core/drivers/signal/fft_cache.h"

#include <math.h>

typedef struct Batch {
    Task *task;
    Fft fft;
    const Tensor *input, *output;
    size_t step; /* between the elements of a line */
    bool is_folded;
    const FftTables *tables;
} Batch;

/* The elements of a tensor along the axis. */
typedef struct Line {
    void *first;
    DType dtype;
    size_t step, length;
} Line;

/* A line and its row. */
typedef struct Transfer {
    const Batch *batch;
    Line line;
    Complex128 *row;
} Transfer;

static Line line_of(const Batch *batch, const Tensor *tensor, size_t index) {
    size_t step = batch->step, length = (size_t)tensor->shape.dims[batch->fft.axis];
    void *first = length ? tensor_at(tensor, index / step * length * step + index % step) : NULL;
    return (Line){first, tensor->dtype, step, length};
}

/* Past the line's end are zeros. */
static ALWAYS_INLINE Complex128 get(Line line, size_t j) {
    size_t at = j * line.step;
    if (j >= line.length)
        return (Complex128){0};
    if (line.dtype == DTYPE_FLOAT64)
        return (Complex128){((const double *)line.first)[at]};
    if (line.dtype == DTYPE_FLOAT32)
        return (Complex128){((const float *)line.first)[at]};
    if (line.dtype == DTYPE_COMPLEX128)
        return ((const Complex128 *)line.first)[at];
    Complex64 z = ((const Complex64 *)line.first)[at];
    return (Complex128){z.real, z.imag};
}

/* A real line takes the real part. */
static ALWAYS_INLINE void put(Line line, size_t j, Complex128 z, double scale) {
    size_t at = j * line.step;
    z = (Complex128){canonical(z.real * scale), canonical(z.imag * scale)};
    if (line.dtype == DTYPE_COMPLEX128)
        ((Complex128 *)line.first)[at] = z;
    else if (line.dtype == DTYPE_COMPLEX64)
        ((Complex64 *)line.first)[at] = (Complex64){(float)z.real, (float)z.imag};
    else if (line.dtype == DTYPE_FLOAT64)
        ((double *)line.first)[at] = z.real;
    else
        ((float *)line.first)[at] = (float)z.real;
}

/* Bin k of a real signal's whole spectrum, from the lower half. */
static Complex128 mirrored_bin(Line line, size_t k, size_t length) {
    Complex128 z = get(line, min_size(k, length - k));
    return k == 0 ? (Complex128){z.real} : 2 * k > length ? complex_conjugate(z) : z;
}

static bool pack_piece(void *context, size_t begin, size_t end) {
    Transfer transfer = *(const Transfer *)context;
    Fft fft = transfer.batch->fft;
    for (size_t j = begin; j < end; j++) {
        Complex128 z = fft.kind == FFT_REAL_INVERSE ? mirrored_bin(transfer.line, j, fft.length)
                                                    : get(transfer.line, j);
        transfer.row[j] = fft_is_inverse(fft.kind) ? parts_swapped(z) : z;
    }
    return true;
}

static bool unpack_piece(void *context, size_t begin, size_t end) {
    Transfer transfer = *(const Transfer *)context;
    Fft fft = transfer.batch->fft;
    for (size_t k = begin; k < end; k++) {
        Complex128 z = transfer.row[k];
        if (k == 0 && fft.kind == FFT_REAL_FORWARD)
            z.imag = 0;
        put(transfer.line, k, fft_is_inverse(fft.kind) ? parts_swapped(z) : z, fft.scale);
    }
    return true;
}

static bool fold_samples_piece(void *context, size_t begin, size_t end) {
    Transfer transfer = *(const Transfer *)context;
    for (size_t j = begin; j < end; j++)
        transfer.row[j] =
            (Complex128){get(transfer.line, 2 * j).real, get(transfer.line, 2 * j + 1).real};
    return true;
}

/* The row's parts are still swapped. */
static bool unfold_samples_piece(void *context, size_t begin, size_t end) {
    Transfer transfer = *(const Transfer *)context;
    double scale = transfer.batch->fft.scale;
    for (size_t j = begin; j < end; j++) {
        put(transfer.line, 2 * j, (Complex128){transfer.row[j].imag}, scale);
        put(transfer.line, 2 * j + 1, (Complex128){transfer.row[j].real}, scale);
    }
    return true;
}

typedef struct Bins {
    Complex128 low, high; /* at k, and at half the signal's length less k */
} Bins;

/* Turns two bins of the folded signal into twice those of the real one, given the root for k. Given
 * the root's conjugate, negated, it turns them back. */
static ALWAYS_INLINE Bins recombined(Complex128 low, Complex128 high, Complex128 root) {
    Complex128 even = {low.real + high.real, low.imag - high.imag};
    Complex128 odd = complex_times((Complex128){low.imag + high.imag, high.real - low.real}, root);
    return (Bins){{even.real + odd.real, even.imag + odd.imag},
                  {even.real - odd.real, odd.imag - even.imag}};
}

static bool unfold_bins_piece(void *context, size_t begin, size_t end) {
    Transfer transfer = *(const Transfer *)context;
    Roots roots = transfer.batch->tables->roots;
    size_t half = transfer.batch->tables->plan.length;
    double scale = transfer.batch->fft.scale;
    const Complex128 *row = transfer.row;
    if (begin == 0) {
        put(transfer.line, 0, (Complex128){row->real + row->imag}, scale);
        put(transfer.line, half, (Complex128){row->real - row->imag}, scale);
    }
    for (size_t k = max_size(begin, 1); k < end; k++) {
        Bins bins = recombined(row[k], row[half - k], root_at(&roots, k));
        put(transfer.line, k, bins.low, scale / 2);
        put(transfer.line, half - k, bins.high, scale / 2);
    }
    return true;
}

static bool fold_bins_piece(void *context, size_t begin, size_t end) {
    Transfer transfer = *(const Transfer *)context;
    Roots roots = transfer.batch->tables->roots;
    size_t half = transfer.batch->tables->plan.length;
    if (begin == 0) {
        double low = get(transfer.line, 0).real, high = get(transfer.line, half).real;
        transfer.row[0] = parts_swapped((Complex128){low + high, low - high});
    }
    for (size_t k = max_size(begin, 1); k < end; k++) {
        Complex128 root = root_at(&roots, k);
        Bins bins = recombined(get(transfer.line, k), get(transfer.line, half - k),
                               (Complex128){-root.real, root.imag});
        transfer.row[k] = parts_swapped(bins.low);
        transfer.row[half - k] = parts_swapped(bins.high);
    }
    return true;
}

/* How each line of a tensor goes to its row, or comes from it. */
typedef struct Stage {
    const Tensor *tensor;
    Piece *piece;
    size_t count;
} Stage;

static Stage packing(const Batch *batch) {
    size_t length = batch->tables->plan.length;
    if (batch->is_folded && batch->fft.kind == FFT_REAL_INVERSE)
        return (Stage){batch->input, fold_bins_piece, length / 2 + 1};
    return (Stage){batch->input, batch->is_folded ? fold_samples_piece : pack_piece, length};
}

static Stage unpacking(const Batch *batch) {
    size_t length = batch->tables->plan.length;
    if (!batch->is_folded)
        return (Stage){batch->output, unpack_piece, fft_result_length(batch->fft.kind, length)};
    if (batch->fft.kind == FFT_REAL_INVERSE)
        return (Stage){batch->output, unfold_samples_piece, length};
    return (Stage){batch->output, unfold_bins_piece, length / 2 + 1};
}

static bool run_stage(const Batch *batch, Stage stage, const FftRows *rows, size_t first_line) {
    for (size_t i = 0; i < rows->count; i++) {
        Transfer transfer = {batch, line_of(batch, stage.tensor, first_line + i),
                             rows->data + i * batch->tables->plan.pitch};
        if (!fft_along_row(rows, stage.count, 1, stage.piece, &transfer))
            return false;
    }
    return true;
}

/* Enough to fill the kernel's lanes, which the sides of a longer row do by themselves. */
static size_t rows_at_once(const FftPlan *plan) {
    return plan->second.length > 1 ? 1 : FFT_LANES * divide_up(128, plan->pitch);
}

static bool lines_piece(void *context, size_t begin, size_t end) {
    const Batch *batch = context;
    FftRows rows;
    bool done = fft_rows_allocate(batch->task, &batch->tables->plan,
                                  min_size(rows_at_once(&batch->tables->plan), end - begin), &rows);
    for (size_t line = begin; done && line < end; line += rows.count) {
        rows.count = min_size(rows.count, end - line);
        done = run_stage(batch, packing(batch), &rows, line) && fft_rows(&rows) &&
               run_stage(batch, unpacking(batch), &rows, line);
    }
    buffer_release(rows.buffer);
    return done;
}

static bool transform_lines(Batch *batch, size_t lines) {
    Task *task = batch->task;
    batch->tables = fft_tables(task, batch->fft.length, batch->is_folded);
    if (!batch->tables)
        return false;
    const FftPlan *plan = &batch->tables->plan;
    if (fft_shares_rows(plan))
        return lines_piece(batch, 0, lines);
    size_t grain = round_up(grain_for(2 * plan->pitch), rows_at_once(plan));
    return parallel_for(task, lines, grain, lines_piece, batch);
}

bool fft(Task *task, Fft transform, const Tensor *input, Tensor *output) {
    FftKind kind = transform.kind;
    size_t result_length = fft_result_length(kind, transform.length);
    *output = (Tensor){.dtype = fft_result_dtype(kind, input->dtype), .shape = input->shape};
    output->shape.dims[transform.axis] = (int64_t)result_length;
    if (!tensor_allocate(task, output))
        return false;
    size_t lines = tensor_count(output) / result_length;
    if (lines == 0)
        return true;
    Batch batch = {task,
                   transform,
                   input,
                   output,
                   shape_product(&input->shape, transform.axis + 1, input->shape.rank),
                   .is_folded = kind >= FFT_REAL_FORWARD && transform.length % 2 == 0};
    Arena own = task_swap_arena(task, (Arena){0}); /* so the tables are held no longer than this */
    bool done = transform_lines(&batch, lines);
    Arena holds = task_swap_arena(task, own);
    arena_free(&holds, task);
    return done;
}
