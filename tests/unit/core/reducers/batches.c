/* Short segments are reduced in batches, yet each has the bits that it would have alone. */
#include "core/drivers/segment/segments.h"
#include "core/kernels/reduce/reduce.h"
#include "core/kernels/reduce/segment_starts.h"
#include "core/runtime/pool.h"
#include "tests/support/check.h"
#include "tests/support/elements.h"
#include "tests/support/random.h"

#include <float.h>
#include <math.h>

/* Ascending, with gaps. Segments have up to `longest` rows, and a few have hundreds. */
static Tensor draw_ids(Task *task, size_t count, size_t longest) {
    Tensor ids = {one_in(2) ? DTYPE_INT32 : DTYPE_INT64, {1, {(int64_t)count}}};
    REQUIRE(tensor_allocate(task, &ids));
    for (size_t row = 0, id = 0; row < count; id += one_in(5) ? 2 : 1) {
        size_t length = one_in(200) ? 254 + random_below(5) : 1 + random_below(longest);
        for (size_t end = min_size(row + length, count); row < end; row++)
            element_store(ids.dtype, ids.data, row, id);
    }
    return ids;
}

TEST(every_start_is_found) {
    enum { MAX_COUNT = 200 };
    Task task;
    task_start(&task, NULL, 0);
    for (size_t count = 1; count <= MAX_COUNT; count++) {
        Tensor ids = draw_ids(&task, count, 1 + random_below(one_in(2) ? 2 : 70));
        uint16_t expected[MAX_COUNT], found[MAX_COUNT + STARTS_SLACK];
        size_t starts = 0;
        for (size_t i = 1; i < count; i++)
            if (tensor_index(&ids, i) != tensor_index(&ids, i - 1))
                expected[starts++] = (uint16_t)i;
        FOR_EACH_ISA {
            size_t listed =
                segment_start_kernels()->find(found, ids.data, count, dtype_size(ids.dtype));
            CHECK(listed == starts && memcmp(found, expected, starts * sizeof *found) == 0);
        }
        tensor_release(&ids);
    }
}

/* Terms that cancel leave a rounding error that differs in any other order. Those of float64 may
 * overflow on the way, and so need the retry. */
static long double draw_element(DType dtype, Reduction reduction) {
    if (!dtype_in(dtype, DTYPES_FLOAT))
        return random_between(0, 3);
    if (one_in(500))
        return dtype == DTYPE_FLOAT64 && one_in(2) ? NAN : 0;
    double vast = dtype == DTYPE_FLOAT64 && one_in(20) ? DBL_MAX : 0x1p60;
    if (reduction != REDUCE_PROD && dtype != DTYPE_FLOAT16 && one_in(4))
        return one_in(2) ? vast : -vast;
    return exp(random_fraction() - 0.5);
}

static void reduce_one_by_one(Task *task, const Reducer *reducer, const SortedRows *rows,
                              Tensor *output) {
    for (size_t begin = 0, end; begin < rows->count; begin = end) {
        end = segment_end(rows, begin);
        Tensor data = {rows->data->dtype, .data = tensor_at(rows->data, begin * rows->width)};
        Tensor ids = {rows->ids->dtype, .data = tensor_at(rows->ids, begin)};
        SortedRows one = {&data, rows->width, end - begin, &ids};
        CHECK(reduce_segments(task, reducer, &one, output, NULL));
    }
}

static void check_batches(Task *task, size_t count, size_t width) {
    static const DType dtypes[] = {DTYPE_FLOAT64, DTYPE_FLOAT64, DTYPE_FLOAT32, DTYPE_FLOAT32,
                                   DTYPE_FLOAT16, DTYPE_INT64,   DTYPE_INT16};
    static const size_t longest[] = {2, 18, 50, 300};
    Reduction reduction = (Reduction)random_between(REDUCE_SUM, REDUCE_MAX);
    Tensor data = {RANDOM_ITEM(dtypes), {2, {(int64_t)count, (int64_t)width}}};
    Tensor ids = draw_ids(task, count, RANDOM_ITEM(longest));
    Tensor alone = {data.dtype, {2, {tensor_index(&ids, count - 1) + 1, (int64_t)width}}};
    Tensor batched = alone;
    REQUIRE(tensor_allocate(task, &data) && tensor_allocate_zeros(task, &alone) &&
            tensor_allocate(task, &batched));
    for (size_t i = 0; i < count * width; i++)
        element_store(data.dtype, data.data, i, draw_element(data.dtype, reduction));
    SortedRows rows = {&data, width, count, &ids};
    bool skips_nan = one_in(2);
    reduce_one_by_one(task, reduce_kernels()->of[data.dtype][skips_nan][reduction], &rows, &alone);
    FOR_EACH_ISA {
        const Reducer *reducer = reduce_kernels()->of[data.dtype][skips_nan][reduction];
        memset(batched.data, 0, tensor_bytes(&batched));
        CHECK(reduce_segments(task, reducer, &rows, &batched, NULL));
        CHECK_THAT(memcmp(alone.data, batched.data, tensor_bytes(&alone)) == 0,
                   "reduction %d of %s %s", (int)reduction, dtype_name(data.dtype),
                   shape_label(&data.shape).text);
    }
    tensor_release(&data);
    tensor_release(&ids);
    tensor_release(&alone);
    tensor_release(&batched);
}

TEST(a_segment_has_the_bits_that_it_would_have_alone) {
    Task task;
    task_start(&task, pool_create(3), 0);
    for (size_t round = 0; round < test_rounds(270); round++) {
        size_t width = one_in(3) ? 1 : 1 + round % 9;
        size_t elements = round % 30 == 0 ? 300000 : 1 + random_below(4000);
        check_batches(&task, divide_up(elements, width), width);
    }
    pool_destroy(task.pool);
}
