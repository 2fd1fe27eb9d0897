/* The promises that the op reference makes about arithmetic, on every path through the drivers. */
#include "tests/support/check.h"
#include "tests/support/elements.h"
#include "tests/support/random.h"
#include "tests/unit/core/reducers/reducing.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct Series {
    DType dtype;
    const long double *period; /* repeated */
    size_t length, count;
} Series;

#define SERIES(dtype, repeats, ...)                                                                \
    ((Series){dtype, (long double[]){__VA_ARGS__}, COUNT_OF(((long double[]){__VA_ARGS__})),       \
              (repeats)*COUNT_OF(((long double[]){__VA_ARGS__}))})

typedef enum Path { ALONG_ROWS, DOWN_COLUMNS, AS_SEGMENT, PATH_COUNT } Path;

/* Reduces two copies of the series, side by side. */
static void check_path(Series series, Reduction reduction, Path path, long double expected,
                       long double tolerance) {
    Task task;
    task_start(&task, NULL, 0);
    int64_t count = (int64_t)series.count, *ids = calloc(series.count, sizeof *ids);
    Reducing reducing = {&task, reduction, .input = {series.dtype, {2, {count, 2}}}, .axes = 1};
    if (path == ALONG_ROWS)
        reducing =
            (Reducing){&task, reduction, .input = {series.dtype, {2, {2, count}}}, .axes = 2};
    if (path == AS_SEGMENT)
        reducing = (Reducing){&task, reduction, .input = reducing.input, .ids = ids};
    REQUIRE(tensor_allocate(&task, &reducing.input));
    for (size_t i = 0; i < 2 * series.count; i++)
        element_store(series.dtype, reducing.input.data, i,
                      series.period[(path == ALONG_ROWS ? i : i / 2) % series.length]);
    FOR_EACH_ISA {
        Tensor output;
        bool fits = reduce_by_driver(&reducing, &output);
        long double found = element_load(series.dtype, output.data, 1);
        CHECK_THAT(fits && fabsl(found - expected) <= tolerance, "%s is %.21Lg, not %.21Lg",
                   reducing_label(&reducing).text, found, expected);
        tensor_release(&output);
    }
    tensor_release(&reducing.input);
    free(ids);
}

static void check_near(Series series, Reduction reduction, long double expected,
                       long double tolerance) {
    for (Path path = ALONG_ROWS; path < PATH_COUNT; path++)
        check_path(series, reduction, path, expected, tolerance);
}

static void check_exact(Series series, Reduction reduction, long double expected) {
    check_near(series, reduction, expected, 0);
}

TEST(a_float32_mean_errs_by_2_ulp_of_the_mean_magnitude_at_most) {
    enum { LENGTH = 1001 };
    for (size_t round = 0; round < test_rounds(6); round++) {
        long double period[LENGTH], sum = 0, magnitude = 0;
        for (size_t i = 0; i < LENGTH; i++) {
            period[i] = (float)ldexp(random_fraction() - (round % 2 ? 0.5 : 0),
                                     random_between(0, (int)(round % 6) * 20));
            sum += period[i];
            magnitude += fabsl(period[i]);
        }
        check_near((Series){DTYPE_FLOAT32, period, LENGTH, LENGTH * (1 + random_below(500))},
                   REDUCE_MEAN, sum / LENGTH, 2 * ldexpl(FLT_EPSILON, ilogbl(magnitude / LENGTH)));
    }
}

TEST(the_mean_of_equal_values_is_that_value) {
    for (size_t count = 3; count < 1000000; count = 7 * count + 2) {
        check_exact(SERIES(DTYPE_FLOAT64, count, 0.1), REDUCE_MEAN, 0.1);
        check_exact(SERIES(DTYPE_FLOAT32, count, 0.1F), REDUCE_MEAN, 0.1F);
        check_exact(SERIES(DTYPE_BFLOAT16, count, 3), REDUCE_MEAN, 3);
    }
}

TEST(small_terms_are_not_lost_beside_large_ones) {
    for (size_t repeats = 1; repeats <= 100000; repeats *= 10) {
        check_exact(SERIES(DTYPE_FLOAT64, repeats, 1e17, 1, -1e17), REDUCE_SUM, repeats);
        check_exact(SERIES(DTYPE_FLOAT32, repeats, 1e8, 1, -1e8), REDUCE_SUM, repeats);
    }
    check_exact(SERIES(DTYPE_FLOAT16, 60000, 1), REDUCE_SUM, 60000);
}

TEST(a_result_that_fits_never_overflows_on_the_way) {
    for (size_t n = 1; n < 200000; n = 17 * n + 2) {
        check_exact(SERIES(DTYPE_FLOAT64, n, DBL_MAX), REDUCE_MEAN, DBL_MAX);
        check_exact(SERIES(DTYPE_FLOAT64, n, 0x1p1023, 0x1p1023, -0x1p1023, -0x1p1023), REDUCE_SUM,
                    0);
        check_exact(SERIES(DTYPE_FLOAT32, n, -FLT_MAX), REDUCE_MEAN, -FLT_MAX);
        check_exact(SERIES(DTYPE_FLOAT16, n, 65504), REDUCE_MEAN, 65504);
        check_exact(SERIES(DTYPE_INT64, n, INT64_MIN), REDUCE_MEAN, INT64_MIN);
        check_exact(SERIES(DTYPE_UINT64, n, UINT64_MAX), REDUCE_MEAN, UINT64_MAX);
        check_exact(SERIES(DTYPE_INT64, n, INT64_MAX, 1, INT64_MIN), REDUCE_SUM, 0);
        check_exact(SERIES(DTYPE_INT8, n, 127, 127, -127, -127), REDUCE_SUM, 0);
        check_exact(SERIES(DTYPE_FLOAT64, n, 0x1p600, 0x1p-600), REDUCE_PROD, 1);
    }
}

TEST(an_integer_mean_truncates_toward_zero) {
    check_exact(SERIES(DTYPE_INT8, 50, -1, -2), REDUCE_MEAN, -1);
    check_exact(SERIES(DTYPE_INT64, 50, INT64_MAX, INT64_MAX - 1), REDUCE_MEAN, INT64_MAX - 1);
}

/* Each lane meets the same factor again and again, so it may sink where the product does not. */
TEST(a_product_loses_no_digits_among_the_subnormals) {
    for (size_t repeats = 100; repeats <= 110; repeats++)
        check_near(SERIES(DTYPE_FLOAT64, repeats, 1e-3, 10, 10, 10), REDUCE_PROD, 1, 1e-13);
    check_exact(SERIES(DTYPE_FLOAT64, 1, 0x1p-1000, -0x1p-70), REDUCE_PROD, -0x1p-1070);
}
