/* Each reducer and both drivers against a plain loop, on data whose results are exact in any order.
 * The sizes lie around the kernels' lanes and groups, and the drivers' tiles, slices and bands. */
#include "core/runtime/pool.h"
#include "tests/support/check.h"
#include "tests/support/elements.h"
#include "tests/support/random.h"
#include "tests/unit/core/reducers/reducing.h"

#include <math.h>
#include <stdlib.h>

static long double draw_exact_float(Reduction reduction, size_t taken) {
    if (one_in(4 * taken))
        return one_in(4) ? INFINITY : NAN;
    if (reduction != REDUCE_PROD)
        return random_between(-250, 250) / 4.0;
    return (one_in(2) ? 1 : -1) * (one_in(taken / 8 + 1) ? (one_in(2) ? 2 : 0.5) : 1);
}

/* `taken` is about how many elements each result takes. */
static void fill(Tensor *input, Reduction reduction, size_t taken) {
    DType dtype = input->dtype;
    size_t count = tensor_count(input);
    elements_randomise(dtype, input->data, count);
    bool may_overflow = one_in(4), is_signed = dtype_in(dtype, DTYPES_SIGNED);
    for (size_t i = 0; i < count; i++) {
        if (dtype_in(dtype, DTYPES_FLOAT))
            element_store(dtype, input->data, i, draw_exact_float(reduction, taken));
        else if (dtype == DTYPE_BOOL)
            element_store(dtype, input->data, i, one_in(taken) != (reduction == REDUCE_MIN));
        else if (reduction == REDUCE_PROD) /* odd factors never wrap to 0 */
            *(uint8_t *)tensor_at(input, i) |= 1;
        else if (reduction == REDUCE_SUM && !may_overflow)
            element_store(dtype, input->data, i,
                          dtype_size(dtype) > 2 || one_in(taken / 8 + 1)
                              ? random_between(is_signed ? -5 : 0, 5)
                              : 0);
    }
}

static void compare(const Reducing *reducing, const Tensor *expected, bool fits) {
    Tensor found;
    if (CHECK_THAT(reduce_by_driver(reducing, &found) == fits, "%s should %s",
                   reducing_label(reducing).text, fits ? "fit" : "overflow") &&
        fits) {
        size_t at = 0, count = tensor_count(expected);
        while (at < count && elements_match(found.dtype, found.data, expected->data, at))
            at++;
        CHECK_THAT(at == count, "%s: result %zu is %Lg, not %Lg", reducing_label(reducing).text, at,
                   element_load(found.dtype, found.data, at),
                   element_load(found.dtype, expected->data, at));
    }
    tensor_release(&found);
}

static void check_against_plain(Reducing reducing, size_t taken) {
    REQUIRE(tensor_allocate(reducing.task, &reducing.input));
    fill(&reducing.input, reducing.reduction, max_size(taken, 1));
    Tensor expected;
    bool fits = reduce_plainly(&reducing, &expected);
    FOR_EACH_ISA {
        compare(&reducing, &expected, fits);
    }
    tensor_release(&expected);
    tensor_release(&reducing.input);
}

static void check_axes(Reducing reducing, Shape shape, AxisSet axes) {
    size_t taken = 1;
    for (int i = 0; i < shape.rank; i++)
        taken *= axis_in(i, axes) ? (size_t)shape.dims[i] : 1;
    reducing.input.shape = shape;
    reducing.axes = axes;
    check_against_plain(reducing, taken);
}

/* Counts through every reducer that there is, again and again. */
static Reducing next_reducer(Task *task) {
    static size_t turn;
    for (;;) {
        turn += 37; /* prime to the table's size, and mixes the dtypes */
        Reducing next = {task,
                         (Reduction)(turn % REDUCTION_COUNT),
                         turn / REDUCTION_COUNT % 2,
                         {(DType)(turn / REDUCTION_COUNT / 2 % DTYPE_STRING)}};
        if (reduce_kernels()->of[next.input.dtype][next.skip_nan][next.reduction])
            return next;
    }
}

enum { REDUCERS = 2 * 12 * REDUCTION_COUNT + 3 };

/* Exact in every element, so that one missed or taken twice always shows. */
static Reducing telling_reducer(Task *task) {
    return (Reducing){task, REDUCE_MEAN, true, {one_in(2) ? DTYPE_FLOAT64 : DTYPE_FLOAT32}};
}

TEST(every_reducer_around_each_lane_and_group) {
    static const int64_t runs[] = {0,  1,  2,   3,   4,   5,   15,  16,   17,   31,   95,
                                   96, 97, 127, 128, 255, 256, 257, 1023, 1025, 8192, 8193};
    static const int64_t widths[] = {1, 2, 3, 4, 7, 8, 9, 33, 64, 127, 128, 129, 257};
    static const int64_t heights[] = {1, 3, 4, 5, 7, 8, 9, 31, 33, 65};
    Task task;
    task_start(&task, NULL, 0);
    for (size_t r = 0; r < test_rounds(REDUCERS); r++) {
        Reducing reducing = next_reducer(&task);
        for (size_t i = 0; i < COUNT_OF(runs); i++)
            check_axes(reducing,
                       (Shape){2,
                               {runs[i] < 100    ? 19
                                : runs[i] < 1000 ? 2
                                                 : 1,
                                runs[i]}},
                       2);
        for (size_t i = 0; i < COUNT_OF(widths); i++)
            check_axes(reducing, (Shape){2, {RANDOM_ITEM(heights), widths[i]}}, 1);
        check_axes(reducing, (Shape){2, {random_between(1020, 2100), random_between(2, 5)}}, 1);
    }
}

TEST(every_set_of_axes) {
    Task task;
    task_start(&task, NULL, 0);
    for (size_t round = 0; round < test_rounds(60); round++) {
        Shape shape = {random_between(0, 6)};
        for (int i = 0; i < shape.rank; i++)
            shape.dims[i] = one_in(30) ? 0 : random_between(1, 5);
        for (AxisSet axes = 0; axes < (AxisSet)1 << shape.rank; axes++)
            check_axes(next_reducer(&task), shape, axes);
    }
}

static const struct {
    Shape shape;
    AxisSet axes;
} large[] = {
    {{1, {1 << 18}}, 1},          {{1, {(1 << 18) + 1}}, 1},
    {{1, {(2 << 18) - 1}}, 1},    {{2, {(1 << 17) + 1, 3}}, 1},
    {{2, {3, (1 << 18) + 7}}, 2}, {{2, {70001, 4}}, 2},
    {{2, {3, 4095}}, 1},          {{2, {5, 4096}}, 1},
    {{2, {257, 4097}}, 1},        {{2, {4097, 65}}, 2},
    {{3, {41, 5, 3001}}, 5},      {{3, {3, 50000, 3}}, 2},
    {{3, {3, 9, 4100}}, 2},       {{4, {300, 2, 311, 3}}, 5},
    {{4, {70, 7, 71, 9}}, 10},    {{5, {29, 2, 31, 2, 101}}, 21},
};

TEST(around_each_tile_and_slice) {
    Task task;
    task_start(&task, pool_create(3), 0);
    for (size_t i = 0; i < COUNT_OF(large); i++) {
        check_axes(telling_reducer(&task), large[i].shape, large[i].axes);
        for (size_t round = 0; round < test_rounds(1); round++)
            check_axes(next_reducer(&task), large[i].shape, large[i].axes);
    }
    pool_destroy(task.pool);
}

enum { BAND = 1 << 17 };

/* Sorted, with gaps. Runs are about as long as `scale`, its double or nothing at all. */
static int64_t *draw_ids(size_t rows, size_t scale) {
    int64_t *ids = malloc(rows * sizeof *ids), id = 0;
    REQUIRE(ids);
    for (size_t row = 0; row < rows; id += one_in(5) ? 2 : 1) {
        size_t end = row + scale * random_below(3) + random_below(3);
        for (end -= end > row; row < min_size(end, rows); row++)
            ids[row] = id;
    }
    return ids;
}

static void check_segments(Reducing reducing, size_t rows, size_t width, size_t scale) {
    int64_t *ids = draw_ids(rows, scale);
    reducing.ids = ids;
    reducing.input.shape = (Shape){2, {(int64_t)rows, (int64_t)width}};
    check_against_plain(reducing, scale);
    free(ids);
}

TEST(every_reducer_on_short_segments) {
    static const size_t scales[] = {1, 3, 32, 64, 96, 192};
    Task task;
    task_start(&task, NULL, 0);
    for (size_t r = 0; r < test_rounds(REDUCERS); r++) {
        Reducing reducing = next_reducer(&task);
        for (size_t i = 0; i < COUNT_OF(scales); i++)
            check_segments(reducing, 1 + random_below(8 * scales[i]), 1 + r % 2 * random_below(9),
                           scales[i]);
    }
}

TEST(segments_around_each_band) {
    static const size_t widths[] = {1, 3, 2047, 2048, 2049, BAND / 2, BAND + 1};
    Task task;
    task_start(&task, pool_create(3), 0);
    for (size_t i = 0; i < test_rounds(COUNT_OF(widths)); i++) {
        size_t width = widths[i % COUNT_OF(widths)], band = max_size(1, BAND / width);
        check_segments(telling_reducer(&task), 5 * band + random_below(2), width, band);
        check_segments(next_reducer(&task), 2 * band + 1, width, band / 5 + 1);
    }
    pool_destroy(task.pool);
}

/* Vast terms that cancel leave mostly rounding error, which differs in any other order. So does a
 * product of terms near 1. */
static void fill_with_cancelling_pairs(Tensor *input, double vast) {
    for (size_t i = 0, count = tensor_count(input); i < count; i++)
        element_store(input->dtype, input->data, i,
                      i % 3 == 0   ? exp(random_fraction() / 10 - 0.05)
                      : i % 3 == 1 ? vast
                                   : -vast);
}

static void check_same_bits(Reducing *reducing, Pool *const pools[3]) {
    Tensor first, other;
    CHECK(reduce_by_driver(reducing, &first));
    FOR_EACH_ISA {
        for (size_t p = 0; p < 3; p++) {
            reducing->task->pool = pools[p];
            CHECK(reduce_by_driver(reducing, &other));
            CHECK_THAT(memcmp(first.data, other.data, tensor_bytes(&first)) == 0, "%s",
                       reducing_label(reducing).text);
            tensor_release(&other);
        }
    }
    tensor_release(&first);
}

TEST(bits_are_the_same_at_any_thread_count_and_instruction_set) {
    Pool *pools[] = {NULL, pool_create(2), pool_create(7)};
    Task task;
    task_start(&task, NULL, 0);
    for (size_t i = 0; i < COUNT_OF(large); i++) {
        Reducing reducing = {&task,
                             .input = {i % 4 == 1 ? DTYPE_FLOAT32 : DTYPE_FLOAT64, large[i].shape}};
        REQUIRE(tensor_allocate(&task, &reducing.input));
        fill_with_cancelling_pairs(&reducing.input, i % 2 ? 0x1p60 : 1);
        size_t rows = (size_t)large[i].shape.dims[0];
        int64_t *ids = draw_ids(rows, rows / 2 + 1);
        for (reducing.reduction = REDUCE_SUM;
             reducing.reduction <= (i % 2 ? REDUCE_MEAN : REDUCE_PROD); reducing.reduction++) {
            bool by_segments = one_in(3);
            reducing.ids = by_segments ? ids : NULL;
            reducing.axes = by_segments ? 0 : large[i].axes;
            check_same_bits(&reducing, pools);
        }
        free(ids);
        tensor_release(&reducing.input);
    }
    pool_destroy(pools[1]);
    pool_destroy(pools[2]);
}
