#include "core/drivers/common/convert.h"

#include "core/drivers/common/convert_times.h"
#include "core/kernels/elementwise/cast.h"
#include "core/kernels/elementwise/complex.h"
#include "core/runtime/pool.h"

#include <assert.h>
#include <math.h>

enum { BLOCK = 512 }; /* elements between the two steps of a conversion, well inside L1 */

/* A conversion passes through its target, or a type that holds its source exactly. Either way it
 * rounds once. */
static DType intermediate_of(DType to, DType from) {
    if (from == DTYPE_INT64 || from == DTYPE_UINT64 || from == DTYPE_FLOAT32)
        return from;
    if (from == DTYPE_FLOAT16 || to == DTYPE_FLOAT32) /* the CPU may widen float16 that far */
        return DTYPE_FLOAT32;
    return to == DTYPE_FLOAT64 || dtype_size(from) > 2 ? DTYPE_FLOAT64 : DTYPE_FLOAT32;
}

static void convert_reals(void *to, DType to_dtype, const void *from, DType from_dtype,
                          size_t count) {
    to_dtype = dtype_underlying(to_dtype);
    from_dtype = dtype_underlying(from_dtype);
    DType wide = intermediate_of(to_dtype, from_dtype);
    const Casts *source = &cast_kernels()->of[from_dtype], *target = &cast_kernels()->of[to_dtype];
    CastKernel *widen = wide == DTYPE_FLOAT32 ? source->to_float32 : source->to_float64;
    CastKernel *narrow = wide == DTYPE_FLOAT32   ? target->from_float32
                         : wide == DTYPE_FLOAT64 ? target->from_float64
                         : wide == DTYPE_INT64   ? target->from_int64
                                                 : target->from_uint64;
    if (!dtype_in(from_dtype, DTYPES_FLOAT) && dtype_in(to_dtype, DTYPES_INTEGER)) {
        source->wrap[__builtin_ctzl(dtype_size(to_dtype))](to, from, count);
    } else if (from_dtype == wide) {
        narrow(to, from, count);
    } else if (to_dtype == wide) {
        widen(to, from, count);
    } else {
        union {
            float floats[BLOCK];
            double doubles[BLOCK];
        } block;
        for (size_t done = 0; done < count; done += BLOCK) {
            size_t step = min_size(BLOCK, count - done);
            widen(&block, (const char *)from + done * dtype_size(from_dtype), step);
            narrow((char *)to + done * dtype_size(to_dtype), &block, step);
        }
    }
}

static void make_complex(void *to, DType to_dtype, const void *from, DType from_dtype,
                         size_t count) {
    static const double zeros[BLOCK];
    for (size_t done = 0; done < count; done += BLOCK) {
        union {
            float floats[BLOCK];
            double doubles[BLOCK];
        } reals;
        size_t step = min_size(BLOCK, count - done);
        convert_reals(&reals, dtype_real(to_dtype),
                      (const char *)from + done * dtype_size(from_dtype), from_dtype, step);
        complex_kernels()->of[to_dtype]->parts[COMPLEX_JOIN](
            (char *)to + done * dtype_size(to_dtype), (const void *[]){&reals, zeros}, step);
    }
}

void convert_elements(void *to, DType to_dtype, const void *from, DType from_dtype, size_t count) {
    bool is_from_complex = dtype_in(from_dtype, DTYPES_COMPLEX);
    if (dtype_in(to_dtype, DTYPES_COMPLEX) && is_from_complex)
        convert_reals(to, dtype_real(to_dtype), from, dtype_real(from_dtype), 2 * count);
    else if (dtype_in(to_dtype, DTYPES_COMPLEX))
        make_complex(to, to_dtype, from, from_dtype, count);
    else if (!is_from_complex)
        convert_reals(to, to_dtype, from, from_dtype, count);
    else
        for (size_t i = 0; i < count; i++) /* each one's real part */
            convert_reals((char *)to + i * dtype_size(to_dtype), to_dtype,
                          (const char *)from + i * dtype_size(from_dtype), dtype_real(from_dtype),
                          1);
}

bool convert_check(Task *task, DType from, DType to, const Location *location) {
    if (dtype_in(from, DTYPES_COMPLEX) && to && !dtype_in(to, DTYPES_COMPLEX))
        return task_fail(task, ERROR_BAD_DTYPE, location,
                         "%s cannot be cast to %s: take a part with real, imag or abs",
                         dtype_name(from), dtype_name(to));
    if (from != DTYPE_UNKNOWN && converts_times(from, to))
        return convert_check_times(task, from, to, location);
    if (from == DTYPE_UNKNOWN || (from == DTYPE_STRING) == (to == DTYPE_STRING))
        return true;
    return task_fail(task, ERROR_BAD_DTYPE, location, "%s cannot be cast to %s%s", dtype_name(from),
                     dtype_name(to), dtype_in(to, DTYPES_NUMBER) ? ": use string_to_number" : "");
}

typedef struct Conversion {
    const Tensor *to;
    const Tensor *from;
} Conversion;

static bool convert_piece(void *context, size_t begin, size_t end) {
    const Conversion *conversion = context;
    convert_elements(tensor_at(conversion->to, begin), conversion->to->dtype,
                     tensor_at(conversion->from, begin), conversion->from->dtype, end - begin);
    return true;
}

bool convert_tensor(Task *task, Tensor *tensor, DType dtype) {
    assert(tensor->dtype == dtype || (tensor->dtype != DTYPE_STRING && dtype != DTYPE_STRING));
    if (tensor->dtype == dtype_underlying(dtype) || dtype == dtype_underlying(tensor->dtype))
        tensor->dtype = dtype;
    if (tensor->dtype == dtype)
        return true;
    Tensor converted = tensor_described(tensor);
    converted.dtype = dtype;
    bool done = tensor_allocate(task, &converted) &&
                (converts_times(tensor->dtype, dtype)
                     ? convert_times(task, tensor, &converted)
                     : parallel_for(task, tensor_count(tensor), PIECE_ELEMENTS, convert_piece,
                                    &(Conversion){&converted, tensor}));
    if (done && tensor->is_sparse)
        memcpy(converted.offsets, tensor->offsets, tensor->entries * sizeof *tensor->offsets);
    tensor_release(done ? tensor : &converted);
    if (done)
        *tensor = converted;
    return done;
}

/* Wrapping and saturating both show in a double, except that the highest integers round up to the
 * first float beyond them. Gives `end` if every element fits. */
static size_t find_misfit(const Conversion *conversion, size_t begin, size_t end) {
    const Tensor *from = conversion->from, *to = conversion->to;
    double beyond = dtype_in(from->dtype, DTYPES_FLOAT)
                        ? (double)dtype_traits[to->dtype].highest + 1
                        : INFINITY;
    for (size_t done = begin; done < end; done += BLOCK) {
        double before[BLOCK], after[BLOCK];
        size_t step = min_size(BLOCK, end - done);
        convert_elements(before, DTYPE_FLOAT64, tensor_at(from, done), from->dtype, step);
        convert_elements(after, DTYPE_FLOAT64, tensor_at(to, done), to->dtype, step);
        for (size_t i = 0; i < step; i++)
            if (!(fabs(before[i] - after[i]) < 1 && before[i] < beyond))
                return done + i;
    }
    return end;
}

static bool fit_piece(void *context, size_t begin, size_t end) {
    return find_misfit(context, begin, end) == end;
}

bool convert_check_range(Task *task, const Tensor *tensor, const Tensor *converted,
                         const Location *location) {
    Conversion conversion = {converted, tensor};
    size_t count = tensor_count(tensor);
    return parallel_for(task, count, PIECE_ELEMENTS, fit_piece, &conversion) ||
           (!task->failed &&
            task_fail(task, ERROR_BAD_VALUE, location, "%.17g is out of bounds for %s",
                      tensor_real(tensor, find_misfit(&conversion, 0, count)),
                      dtype_name(converted->dtype)));
}

/* The offset of the first element that is no int64, or the count. */
static size_t find_non_index(const Tensor *tensor) {
    size_t count = tensor_count(tensor);
    if (tensor->dtype == DTYPE_UINT64) {
        const uint64_t *values = tensor->data;
        size_t at = 0;
        while (at < count && values[at] <= INT64_MAX)
            at++;
        return at;
    }
    for (size_t done = 0; dtype_in(tensor->dtype, DTYPES_FLOAT) && done < count; done += BLOCK) {
        double block[BLOCK];
        size_t step = min_size(BLOCK, count - done);
        convert_elements(block, DTYPE_FLOAT64, tensor_at(tensor, done), tensor->dtype, step);
        for (size_t i = 0; i < step; i++)
            if (!(block[i] >= -0x1p63 && block[i] < 0x1p63 && block[i] == trunc(block[i])))
                return done + i;
    }
    return count;
}

bool convert_to_indices(Task *task, Tensor *tensor, const Location *location) {
    size_t odd = find_non_index(tensor);
    if (odd == tensor_count(tensor))
        return convert_tensor(task, tensor, DTYPE_INT64);
    return task_fail(task, ERROR_BAD_VALUE, location,
                     "found %.17g at position %s: expected a whole number that fits int64",
                     tensor_real(tensor, odd), position_label(&tensor->shape, odd).text);
}
