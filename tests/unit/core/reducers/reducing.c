#include "tests/unit/core/reducers/reducing.h"

#include "core/drivers/reduce/reduce.h"
#include "core/drivers/segment/segments.h"
#include "tests/support/check.h"
#include "tests/support/elements.h"

#include <math.h>
#include <stdlib.h>

static void allocate_output(const Reducing *reducing, Tensor *output) {
    const Tensor *input = &reducing->input;
    bool counts = reducing->reduction == REDUCE_COUNT_NONZERO;
    *output = (Tensor){counts ? DTYPE_INT64 : input->dtype, input->shape};
    for (int i = 0; i < input->shape.rank; i++)
        if (axis_in(i, reducing->axes))
            output->shape.dims[i] = 1;
    if (reducing->ids)
        output->shape.dims[0] = reducing->ids[input->shape.dims[0] - 1] + 1;
    REQUIRE(tensor_allocate(reducing->task, output));
    memset(output->data, reducing->ids ? 0 : 0xA5, tensor_bytes(output));
}

bool reduce_by_driver(const Reducing *reducing, Tensor *output) {
    Task *task = reducing->task;
    const Tensor *input = &reducing->input;
    const Reducer *reducer =
        reduce_kernels()->of[input->dtype][reducing->skip_nan][reducing->reduction];
    allocate_output(reducing, output);
    Tensor ids = {DTYPE_INT64, .data = (void *)reducing->ids};
    SortedRows rows = {input, shape_product(&input->shape, 1, input->shape.rank),
                       (size_t)input->shape.dims[0], &ids};
    bool done = reducing->ids ? reduce_segments(task, reducer, &rows, output, NULL)
                              : reduce(task, reducer, input, reducing->axes, output, NULL);
    CHECK(task->error.code == (done ? ERROR_NONE : ERROR_BAD_VALUE));
    task_clear_error(task);
    return done;
}

/* Every reduction of one output's elements at once. */
typedef struct Summary {
    long double sum, product, least, most;
    int128_t whole_sum;
    uint64_t wrapped_product;
    size_t seen, taken, nonzero;
    bool is_spoilt; /* by a NaN */
} Summary;

static void take(Summary *summary, long double value, const Reducing *reducing) {
    summary->seen++;
    summary->nonzero += value != 0;
    if (isnan(value)) {
        summary->is_spoilt = !reducing->skip_nan;
        return;
    }
    summary->taken++;
    summary->least = value < summary->least ? value : summary->least;
    summary->most = value > summary->most ? value : summary->most;
    if (dtype_in(reducing->input.dtype, DTYPES_FLOAT)) {
        summary->sum += value;
        summary->product *= reducing->reduction == REDUCE_PROD ? value : 1;
    } else {
        int128_t whole = value < 0 ? (int128_t)(int64_t)value : (int128_t)(uint64_t)value;
        summary->whole_sum += whole;
        summary->wrapped_product *= (uint64_t)whole;
    }
}

static long double float_result(const Summary *summary, Reduction reduction) {
    bool is_all_nan = summary->seen > 0 && summary->taken == 0;
    long double results[] = {[REDUCE_SUM] = summary->sum,
                             [REDUCE_MEAN] = (double)summary->sum / (double)summary->taken,
                             [REDUCE_PROD] = summary->product,
                             [REDUCE_MIN] = is_all_nan ? NAN : summary->least,
                             [REDUCE_MAX] = is_all_nan ? NAN : summary->most};
    return summary->is_spoilt ? NAN : results[reduction];
}

static long double integer_result(const Summary *summary, Reduction reduction,
                                  const DTypeTraits *range) {
    int128_t mean = summary->taken ? summary->whole_sum / (int128_t)summary->taken : 0;
    long double results[] = {[REDUCE_SUM] = summary->whole_sum < range->lowest ||
                                                    summary->whole_sum > range->highest
                                                ? NAN
                                                : (long double)summary->whole_sum,
                             [REDUCE_MEAN] = (long double)mean,
                             [REDUCE_PROD] = summary->wrapped_product,
                             [REDUCE_MIN] = summary->taken ? summary->least : range->highest,
                             [REDUCE_MAX] = summary->taken ? summary->most : range->lowest};
    return results[reduction];
}

static size_t output_offset(const Reducing *reducing, size_t offset) {
    const Shape *shape = &reducing->input.shape;
    size_t result = 0, stride = 1;
    for (int i = shape->rank; i-- > 0; offset /= (size_t)shape->dims[i]) {
        size_t position = offset % (size_t)shape->dims[i];
        if (axis_in(i, reducing->axes))
            continue;
        result += stride * (reducing->ids && i == 0 ? (size_t)reducing->ids[position] : position);
        stride *= (size_t)shape->dims[i];
    }
    return result;
}

bool reduce_plainly(const Reducing *reducing, Tensor *output) {
    const Tensor *input = &reducing->input;
    allocate_output(reducing, output);
    size_t count = tensor_count(output);
    Summary *summaries = calloc(count + 1, sizeof *summaries);
    REQUIRE(summaries);
    for (size_t i = 0; i < count; i++)
        summaries[i] = (Summary){0, 1, INFINITY, -INFINITY, .wrapped_product = 1};
    for (size_t i = 0, end = tensor_count(input); i < end; i++)
        take(&summaries[output_offset(reducing, i)], element_load(input->dtype, input->data, i),
             reducing);
    bool fits = true, is_float = dtype_in(output->dtype, DTYPES_FLOAT);
    for (size_t i = 0; fits && i < count; i++) {
        const Summary *summary = &summaries[i];
        long double result =
            reducing->ids && summary->seen == 0           ? 0
            : reducing->reduction == REDUCE_COUNT_NONZERO ? summary->nonzero
            : is_float ? float_result(summary, reducing->reduction)
                       : integer_result(summary, reducing->reduction, &dtype_traits[input->dtype]);
        fits = is_float || !isnan(result);
        element_store(output->dtype, output->data, i, fits ? result : 0);
    }
    free(summaries);
    return fits;
}

Label reducing_label(const Reducing *reducing) {
    static const char *const names[] = {"sum", "mean", "prod", "min", "max", "count_nonzero"};
    Label label = {""};
    label_append(&label, "%s%s%s of %s %s over axes 0x%" PRIX64, reducing->ids ? "segment " : "",
                 names[reducing->reduction], reducing->skip_nan ? " skipping NaN" : "",
                 dtype_name(reducing->input.dtype), shape_label(&reducing->input.shape).text,
                 reducing->axes);
    return label;
}
