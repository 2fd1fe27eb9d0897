/* Ops that fold lazy tensors give what they do in memory, however those are cut. */
#include "api/names.h"
#include "core/drivers/common/convert.h"
#include "core/drivers/reduce/reduce.h"
#include "core/kernels/reduce/reduce.h"
#include "core/runtime/pool.h"
#include "core/stream/stream.h"
#include "tests/support/check.h"
#include "tests/support/draft.h"
#include "tests/support/random.h"
#include "tests/unit/api/streamed.h"

#include <math.h>
#include <stdlib.h>

static Shape random_shape(int least_rank) {
    Shape shape = {random_between(least_rank, 4)};
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = random_between(1, shape.rank == 1 ? 150 : shape.rank == 2 ? 24 : 7);
    return shape;
}

/* Small whole numbers, so that ties are common and any order of adding is exact. */
static void print_element(Draft *draft, const char *dtype, bool has_gaps) {
    int value = random_between(dtype[0] == 'u' ? 0 : -3, 3);
    bool is_gap = has_gaps && one_in(12);
    if (strcmp(dtype, "bool") == 0)
        draft_print(draft, "%s", one_in(9) == has_gaps ? "true" : "false");
    else if (strcmp(dtype, "string") == 0)
        draft_print(draft, "\"%.*s\"", random_between(0, 3), &"cabbca"[value + 3 - value / 2]);
    else if (strstr(dtype, "time"))
        draft_print(draft, is_gap ? "\"NaT\"" : "\"2020-01-0%d\"", value + 4);
    else if (strstr(dtype, "complex"))
        draft_print(draft, "[%d,%d]", value % 2, value % 2 == 0);
    else
        draft_print(draft, is_gap && strstr(dtype, "float") ? "null" : "%d", value);
}

static void print_tensor(Draft *draft, const char *dtype, const Shape *shape) {
    bool has_gaps = one_in(2);
    draft_print(draft, "{\"dtype\":\"%s\",\"shape\":%s,\"data\":[", dtype, shape_label(shape).text);
    for (size_t i = 0; i < shape_count(shape); i++) {
        draft_print(draft, "%s", i ? "," : "");
        print_element(draft, dtype, has_gaps);
    }
    draft_print(draft, "]}");
}

static void print_axes(Draft *draft, int rank, AxisSet axes) {
    int64_t list[MAX_RANK];
    size_t count = 0;
    for (int i = 0; i < rank; i++)
        if (axis_in(i, axes))
            list[count++] = i;
    draft_print(draft, ",\"axis\":%s", dims_label(list, count).text);
}

static void print_flag(Draft *draft, const char *name) {
    draft_print(draft, ",\"%s\":%s", name, one_in(2) ? "true" : "false");
}

static void print_ids(Draft *draft, const Shape *shape, int lowest, int segments, bool ascend) {
    size_t count = shape_count(shape);
    draft_print(draft, "{\"dtype\":\"int%d\",\"shape\":%s,\"data\":[", one_in(2) ? 32 : 64,
                shape_label(shape).text);
    for (int i = 0, id = 0; i < (int)count; i++) {
        id = !ascend ? random_between(lowest, segments - 1)
                     : id + (id + 1 < segments && random_below(count) < (size_t)segments);
        draft_print(draft, "%s%d", i ? "," : "", id);
    }
    draft_print(draft, "]}");
}

/* Ends the body, compares, and frees it. */
static Streaming compare(const char *op, Draft *body, Streaming streaming) {
    Task task;
    task_start(&task, NULL, 0);
    REQUIRE(find_op(&task, text_of(op), NULL, &streaming.op));
    task_finish(&task);
    draft_print(body, "}");
    streaming.body = body->bytes;
    CHECK_THAT(streaming_agrees(&streaming), "%s, %s: %s\n    %.2000s", op,
               streaming.is_tiled ? "tiled" : "untiled", streaming.fault, body->bytes);
    free(body->bytes);
    *body = (Draft){0};
    return streaming;
}

/* Writes a request but for its last brace, and gives its op. `tolerance` starts as 0. */
typedef const char *Request(Draft *body, double *tolerance);

/* A request may be wrong for its dtype or overflow, but most must be answered. */
static void compare_many(Request *request, size_t usual_rounds) {
    size_t rounds = test_rounds(usual_rounds), answered = 0;
    for (size_t round = 0; round < rounds; round++) {
        Draft body = {0};
        Streaming streaming = {.block = 1 + random_below(30), .is_tiled = !one_in(3)};
        const char *op = request(&body, &streaming.tolerance);
        forced_kept_size = one_in(3) ? 0 : (size_t)1 << random_between(3, 11);
        answered += compare(op, &body, streaming).was_answered;
    }
    forced_kept_size = 0;
    CHECK_THAT(answered > rounds * 3 / 4, "only %zu of %zu were answered", answered, rounds);
}

static const char *const numbers[] = {"float64", "float32", "float16", "int8",
                                      "int32",   "int64",   "uint16",  "uint64"};
static const char *const others[] = {"string", "datetime64[D]", "bool"};

static const char *ordered_dtype(void) {
    return one_in(2) ? RANDOM_ITEM(others) : RANDOM_ITEM(numbers);
}

static const char *reduction(Draft *body, double *tolerance) {
    static const char *const ops[] = {
        "sum", "mean", "prod",          "min",          "max",       "std",           "variance",
        "any", "all",  "count_nonzero", "wrapping_sum", "logsumexp", "euclidean_norm"};
    size_t which = random_below(COUNT_OF(ops));
    const char *op = ops[which], *dtype = RANDOM_ITEM(numbers);
    bool is_complex = which < 3 && one_in(5);
    dtype = is_complex                                       ? "complex64"
            : op[0] == 'a' || op[0] == 'w'                   ? "bool"
            : op[0] == 'c' || (op[0] == 'm' && op[1] != 'e') ? ordered_dtype()
                                                             : dtype;
    Shape shape = random_shape(1);
    draft_print(body, "{\"input\":");
    print_tensor(body, dtype, &shape);
    print_axes(body, shape.rank, random_bits());
    print_flag(body, "keep_dims");
    if (which < 7 && !is_complex)
        print_flag(body, "skip_nan");
    *tolerance = which == 2 || which > 4 ? 16 : 0;
    return op;
}

TEST(reductions_of_any_axes_and_dtype) {
    compare_many(reduction, 2500);
}

static const char *selection(Draft *body, double *tolerance) {
    static const char *const ops[] = {"top_k", "top_k", "argmax", "argmin"};
    const char *op = RANDOM_ITEM(ops);
    Shape shape = random_shape(1);
    *tolerance = 0;
    draft_print(body, "{\"input\":");
    print_tensor(body, ordered_dtype(), &shape);
    print_flag(body, "skip_nan");
    if (op[0] == 't') {
        print_flag(body, "smallest");
        draft_print(body, ",\"k\":%d", random_between(1, (int)shape.dims[shape.rank - 1]));
    } else {
        draft_print(body, ",\"axis\":%d", random_between(0, shape.rank - 1));
    }
    return op;
}

TEST(ties_and_nans_are_selected_as_in_memory) {
    compare_many(selection, 1000);
}

static const char *flattened(Draft *body, double *tolerance) {
    static const char *const ops[][2] = {{"top_k", ",\"k\":3"},
                                         {"top_k", ",\"k\":2,\"smallest\":true"},
                                         {"argmax", ""},
                                         {"argmin", ",\"skip_nan\":true"},
                                         {"mean", ",\"keep_dims\":true"},
                                         {"max", ""},
                                         {"histogram", ",\"edges\":[-2,0,3]"}};
    const char *const *op = RANDOM_ITEM(ops);
    Shape shape = random_shape(2);
    *tolerance = 0;
    const char *dtype = one_in(4) ? ordered_dtype() : RANDOM_ITEM(numbers);
    bool has_two = one_in(2);
    draft_print(body, "{\"input\":%s", has_two ? "{\"op\":\"maximum\",\"x\":" : "");
    for (int i = 0; i <= has_two; i++) {
        draft_print(body, "%s{\"op\":\"reshape\",\"shape\":[-1],\"tensor\":", i ? ",\"y\":" : "");
        print_tensor(body, dtype, &shape);
        draft_print(body, "}");
        if (one_in(4))
            shape = (Shape){2, {1, (int64_t)shape_count(&shape)}};
    }
    draft_print(body, "%s%s", has_two ? "}" : "", op[1]);
    return *op;
}

TEST(folds_of_a_flattened_tensor) {
    compare_many(flattened, 700);
}

static void print_segments(Draft *body, const char *dtype, Shape shape, int ids_rank, bool ascend) {
    int segments = random_between(1, 9);
    draft_print(body, "{\"data\":");
    print_tensor(body, dtype, &shape);
    draft_print(body, ",\"segment_ids\":");
    shape.rank = ids_rank;
    print_ids(body, &shape, -1, segments, ascend);
    if (one_in(2))
        draft_print(body, ",\"num_segments\":%d", segments + (one_in(10) ? -1 : 1));
}

static const char *segment_reduction(Draft *body, double *tolerance) {
    static const char *const ops[] = {"unsorted_segment_min", "unsorted_segment_max",
                                      "unsorted_segment_sum", "unsorted_segment_mean",
                                      "unsorted_segment_prod"};
    size_t which = random_below(COUNT_OF(ops));
    const char *dtype = which < 2 ? ordered_dtype() : RANDOM_ITEM(numbers);
    bool is_sorted = one_in(2);
    Shape shape = random_shape(1);
    print_segments(body, dtype, shape, is_sorted ? 1 : random_between(0, shape.rank), is_sorted);
    print_flag(body, "skip_nan");
    if (one_in(3)) {
        draft_print(body, ",\"empty_value\":");
        print_element(body, dtype, false);
    }
    *tolerance = which == 4 ? 16 : 0;
    return ops[which] + (is_sorted ? strlen("unsorted_") : 0);
}

TEST(segments_sorted_or_not) {
    compare_many(segment_reduction, 2000);
}

static const char *picked_segments(Draft *body, double *tolerance) {
    static const char *const ops[] = {"sparse_segment_sum", "sparse_segment_mean",
                                      "sparse_segment_sqrt_n"};
    Shape shape = random_shape(1), picks = {1, {random_between(1, 20)}};
    *tolerance = 0;
    draft_print(body, "{\"data\":");
    print_tensor(body, RANDOM_ITEM(numbers), &shape);
    draft_print(body, ",\"indices\":");
    print_ids(body, &picks, 0, (int)shape.dims[0], false);
    draft_print(body, ",\"segment_ids\":");
    print_ids(body, &picks, 0, 5, true);
    print_flag(body, "skip_nan");
    return RANDOM_ITEM(ops);
}

TEST(segments_of_picked_rows) {
    compare_many(picked_segments, 400);
}

static const char *ranges(Draft *body, double *tolerance) {
    static const char *const reductions[] = {"sum", "mean", "min", "max"};
    Shape shape = random_shape(1);
    *tolerance = 0;
    draft_print(body, "{\"reduction\":\"%s\",\"data\":", RANDOM_ITEM(reductions));
    print_tensor(body, RANDOM_ITEM(numbers), &shape);
    int row = (int)random_below((size_t)shape.dims[0] / 2 + 1);
    draft_print(body, ",\"indices\":[%d", row);
    while ((row += one_in(20) ? 0 : random_between(1, 9)) < shape.dims[0])
        draft_print(body, ",%d", row);
    draft_print(body, "]");
    return "reduceat";
}

TEST(ranges_of_rows) {
    compare_many(ranges, 300);
}

static const char *segment_statistic(Draft *body, double *tolerance) {
    static const char *const ops[] = {"unsorted_segment_pick", "unsorted_segment_count",
                                      "unsorted_segment_variance", "unsorted_segment_std"};
    static const char *const picks[] = {"first", "last", "min", "max"};
    size_t which = random_below(COUNT_OF(ops));
    print_segments(body, which < 2 ? ordered_dtype() : RANDOM_ITEM(numbers),
                   (Shape){1, {random_between(1, 90)}}, 1, false);
    print_flag(body, "skip_missing");
    if (which == 0)
        draft_print(body, ",\"which\":\"%s\"", RANDOM_ITEM(picks));
    *tolerance = which < 2 ? 0 : 16;
    return ops[which];
}

TEST(statistics_of_segments) {
    compare_many(segment_statistic, 1000);
}

static const char *binning(Draft *body, double *tolerance) {
    static const char *const ops[][2] = {
        {"histogram", ",\"edges\":[-2,0,1,3]"},
        {"histogram_fixed_width", ",\"value_range\":[-2,2],\"nbins\":5"},
        {"histogram_bin_edges", ",\"nbins\":3"},
        {"searchsorted", ",\"sorted_sequence\":[0,1,1,2]"},
        {"bincount", ",\"minlength\":4"},
    };
    const char *const *op = RANDOM_ITEM(ops);
    Shape shape = random_shape(1);
    bool has_ids = strcmp(*op, "bincount") == 0;
    *tolerance = 0;
    draft_print(body, has_ids ? "{\"arr\":" : "{\"values\":");
    if (has_ids)
        print_ids(body, &shape, -one_in(10), random_between(1, 9), false);
    if (!has_ids || one_in(2)) {
        draft_print(body, "%s", has_ids ? ",\"weights\":" : "");
        print_tensor(body, RANDOM_ITEM(numbers), &shape);
    }
    draft_print(body, "%s", op[1]);
    return *op;
}

TEST(bins_and_histograms) {
    compare_many(binning, 800);
}

static const char *product(Draft *body, double *tolerance) {
    static const char *const equations[][3] = {
        {"ij", "jk", "ik"}, {"ij", "ik", "jk"}, {"i", "ij", "j"},      {"ij", "ij", "i"},
        {"i", "j", "ji"},   {"ijk", "jk", "i"}, {"bij", "bjk", "kbi"}, {"ij", "ij", ""},
        {"ii", "ij", "j"},  {"ijk", "l", "lk"},
    };
    const char *const *terms = RANDOM_ITEM(equations);
    const char *dtype = RANDOM_ITEM(numbers);
    int64_t sizes[128];
    for (int letter = 'a'; letter <= 'l'; letter++)
        sizes[letter] = random_between(1, 9);
    bool is_matmul = one_in(2), flips[] = {one_in(2), one_in(2)};
    const char *matrices[] = {&(flips[0] ? "bji" : "bij")[one_in(2)],
                              &(flips[1] ? "bkj" : "bjk")[one_in(2)]};
    dtype = is_matmul && one_in(6) ? "complex64" : dtype;
    for (size_t i = 0; i < 2; i++) {
        Shape shape = {0};
        for (const char *letter = is_matmul ? matrices[i] : terms[i]; *letter; letter++)
            shape.dims[shape.rank++] =
                is_matmul && *letter == 'b' && one_in(4) ? 1 : sizes[(int)*letter];
        draft_print(body, "%s",
                    is_matmul ? (i ? ",\"b\":" : "{\"a\":")
                    : i       ? ","
                              : "{\"inputs\":[");
        print_tensor(body, dtype, &shape);
    }
    if (is_matmul)
        draft_print(body, ",\"transpose_a\":%s,\"transpose_b\":%s", flips[0] ? "true" : "false",
                    flips[1] ? "true" : "false");
    else
        draft_print(body, "],\"equation\":\"%s,%s->%s\"", terms[0], terms[1], terms[2]);
    *tolerance = 1; /* for the sign of a zero */
    return is_matmul ? "matmul" : "einsum";
}

TEST(products_over_any_axes) {
    compare_many(product, 1500);
}

/* Numbers of many magnitudes, whose sums and statistics show any change in the order. */
static void print_noise(Draft *body, const Shape *shape) {
    draft_print(body,
                "{\"input\":{\"op\":\"reshape\",\"shape\":%s,\"tensor\":{\"op\":\"tan\",\"x\":"
                "{\"op\":\"range\",\"limit\":%zu}}}",
                shape_label(shape).text, shape_count(shape));
}

TEST(an_untiled_reduction_has_the_same_bits_in_any_blocks) {
    static const Shape shapes[] = {
        {1, {700001}},      {2, {100003, 7}},   {2, {7, 100003}},   {2, {6007, 100}},
        {2, {290, 4099}},   {2, {41, 8193}},    {2, {19, 131075}},  {3, {35, 101, 131}},
        {3, {3001, 5, 45}}, {3, {5, 2311, 65}}, {3, {9, 5, 12345}}, {4, {11, 37, 45, 41}},
    };
    static const char *const ops[] = {"variance", "variance", "logsumexp", "euclidean_norm",
                                      "prod"};
    Pool *pool = pool_create(2);
    for (size_t round = 0; round < test_rounds(2 * COUNT_OF(shapes)); round++) {
        const Shape *shape = &shapes[round % COUNT_OF(shapes)];
        Draft body = {0};
        print_noise(&body, shape);
        print_axes(&body, shape->rank, round < COUNT_OF(shapes) ? 1 : random_bits());
        Streaming streaming = {.block = (size_t)1 << random_between(12, 18), .pool = pool};
        forced_kept_size = one_in(2) ? 0 : (size_t)1 << random_between(13, 20);
        CHECK(compare(RANDOM_ITEM(ops), &body, streaming).was_answered);
    }
    forced_kept_size = 0;
    pool_destroy(pool);
}

TEST(a_result_that_overflows_on_the_way_is_gathered_again) {
    static const char *const ops[] = {"sum", "mean", "std", "unsorted_segment_sum"};
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        Draft body = {0};
        draft_print(&body, "{\"input\":[[1,1.5e308],[2,1.5e308],[4,-1.5e308],[5,-1.5e308]]");
        draft_print(&body, "%s", ops[i][0] == 'u' ? ",\"segment_ids\":[0,0,0,0]" : ",\"axis\":0");
        Streaming streaming = compare(ops[i], &body, (Streaming){.block = 2});
        CHECK_THAT(streaming.was_answered && streaming.elements_read > 8, "%s", ops[i]);
    }
}

/* Doubling an accumulator stands for more elements than there is time to add. */
TEST(an_integer_mean_is_exact_however_many_it_takes) {
    enum { DOUBLINGS = 40 };
    static const DType dtypes[] = {DTYPE_INT32, DTYPE_UINT32, DTYPE_INT64, DTYPE_UINT64};
    for (size_t i = 0; i < COUNT_OF(dtypes); i++) {
        size_t count = (size_t)1 << DOUBLINGS;
        const Reducer *mean =
            reducer_for_count(reduce_kernels()->of[dtypes[i]][false][REDUCE_MEAN], count);
        Element highest = element_of(dtypes[i], INFINITY), result = {0};
        _Alignas(64) char total[MAX_ACCUMULATOR_SIZE] = {0}, copy[MAX_ACCUMULATOR_SIZE];
        mean->fold->start(total, 1);
        mean->fold->runs(total, &highest, 1, 1, 1);
        for (size_t n = 0; n < DOUBLINGS; n++)
            mean->fold->merge(total, memcpy(copy, total, sizeof total), 1);
        CHECK_THAT(mean->finish(&result, total, 1, count) && result.words[0] == highest.words[0],
                   "%s", dtype_name(dtypes[i]));
    }
}

TEST(a_fold_reads_each_element_once_and_a_block_at_a_time) {
    static const char *const requests[][2] = {
        {"mean", ",\"axis\":0"},
        {"std", ""},
        {"argmax", ""},
        {"top_k", ",\"k\":2"},
        {"histogram", ",\"edges\":[0,2]"},
        {"softmax", ""},
        {"median", ",\"axis\":1"},
    };
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        Draft body = {0};
        draft_print(&body, "{\"input\":");
        print_tensor(&body, "int32", &(Shape){2, {60, 10}});
        draft_print(&body, "%s", requests[i][1]);
        Streaming streaming = {.block = 20, .is_tiled = true, .tolerance = 16};
        streaming = compare(requests[i][0], &body, streaming);
        CHECK_THAT(streaming.was_answered && streaming.elements_read == 600 &&
                       streaming.largest_read <= 80,
                   "%s read %zu, and %zu at once", requests[i][0], streaming.elements_read,
                   streaming.largest_read);
    }
}
