/* Halves and casts. */
#include "core/base/half.h"
#include "core/drivers/common/convert.h"
#include "core/runtime/pool.h"
#include "tests/support/check.h"
#include "tests/support/elements.h"
#include "tests/support/random.h"

#include <stdlib.h>

static const struct {
    DType dtype;
    float (*to_float)(uint16_t);
    uint16_t (*from_float)(float), (*from_double)(double);
} halves[] = {
    {DTYPE_FLOAT16, float16_to_float, float16_from_float, float16_from_double},
    {DTYPE_BFLOAT16, bfloat16_to_float, bfloat16_from_float, bfloat16_from_double},
};

TEST(every_half_widens_exactly_and_comes_back) {
    for (size_t h = 0; h < COUNT_OF(halves); h++) {
        for (unsigned bits = 0; bits <= UINT16_MAX; bits++) {
            uint16_t half = (uint16_t)bits;
            float wide = halves[h].to_float(half);
            float expected = (float)element_load(halves[h].dtype, &half, 0);
            CHECK_THAT(elements_match(DTYPE_FLOAT32, &wide, &expected, 0) &&
                           elements_match(halves[h].dtype, &half,
                                          &(uint16_t){halves[h].from_float(wide)}, 0),
                       "%s 0x%04X widens to %a", dtype_name(halves[h].dtype), bits, wide);
        }
    }
}

TEST(every_tie_between_halves_goes_to_even_and_its_neighbours_do_not) {
    for (size_t h = 0; h < COUNT_OF(halves); h++) {
        for (uint16_t inner = 0; inner < UINT16_MAX; inner++) {
            uint16_t outer = inner + 1, even = outer & 0xFFFE;
            double low = halves[h].to_float(inner), high = halves[h].to_float(outer);
            if (!isfinite(low))
                continue;
            if (isinf(high))
                high = 2 * low - halves[h].to_float(inner - 1);
            double tie = (low + high) / 2;
            CHECK_THAT(halves[h].from_double(tie) == even &&
                           halves[h].from_double(nextafter(tie, low)) == inner &&
                           halves[h].from_double(nextafter(tie, high)) == outer &&
                           halves[h].from_float((float)tie) == even &&
                           halves[h].from_float(nextafterf((float)tie, (float)low)) == inner &&
                           halves[h].from_float(nextafterf((float)tie, (float)high)) == outer,
                       "%s around %a", dtype_name(halves[h].dtype), tie);
        }
    }
}

enum { SAMPLES = 1 << 16 };

/* Every pattern of the top 16 bits, so NaNs of each kind, in runs that end around a vector. */
TEST(runs_of_halves_have_the_bits_of_single_ones) {
    static uint16_t patterns[SAMPLES], narrowed[SAMPLES];
    static float floats[SAMPLES], widened[SAMPLES];
    for (uint32_t i = 0; i < SAMPLES; i++) {
        patterns[i] = (uint16_t)i;
        floats[i] = float_from_bits(i << 16 | (i * 40503 & 0xFFFF));
    }
    for (size_t h = 0; h < COUNT_OF(halves); h++) {
        FOR_EACH_ISA {
            for (size_t at = 0, run = 0; at < SAMPLES; at += run) {
                run = min_size(run % 67 + 1, SAMPLES - at);
                convert_elements(widened + at, DTYPE_FLOAT32, patterns + at, halves[h].dtype, run);
                convert_elements(narrowed + at, halves[h].dtype, floats + at, DTYPE_FLOAT32, run);
            }
            size_t i = 0;
            while (i < SAMPLES && narrowed[i] == halves[h].from_float(floats[i]) &&
                   float_bits(widened[i]) == float_bits(halves[h].to_float(patterns[i])))
                i++;
            CHECK_THAT(i == SAMPLES, "%s differs at 0x%04zX", dtype_name(halves[h].dtype), i);
        }
    }
}

/* Powers of two, the ties of each float beside them, and the neighbours of both. */
static size_t store_edges(DType dtype, void *elements) {
    static const int precisions[] = {8, 11, 24, 53, 200};
    size_t count = 0;
    for (int power = 0; power <= 64; power++) {
        for (size_t p = 0; p < COUNT_OF(precisions); p++) {
            for (int step = -1; step <= 1; step++) {
                long double value = ldexpl(1, power) + floorl(ldexpl(1, power - precisions[p]));
                element_store(dtype, elements, count++, fminl(value + step, 0x1p64L - 1));
                element_store(dtype, elements, count++, fmaxl(step - value, -0x1p63L));
            }
        }
    }
    static const long double specials[] = {NAN, INFINITY, -INFINITY, -0.0L, -0.99L, 0x1p64L};
    for (size_t i = 0; dtype_in(dtype, DTYPES_FLOAT) && i < COUNT_OF(specials); i++)
        element_store(dtype, elements, count++, specials[i]);
    return count;
}

/* Every value of a 16-bit dtype, and a sample of any other. */
static size_t store_samples(DType dtype, void *elements) {
    if (dtype_size(dtype) == 2) {
        for (size_t i = 0; i < SAMPLES; i++)
            ((uint16_t *)elements)[i] = (uint16_t)i;
        return SAMPLES;
    }
    size_t count = dtype == DTYPE_BOOL ? 0 : store_edges(dtype, elements);
    elements_randomise(dtype, (char *)elements + count * dtype_size(dtype), 5003);
    return count + 5003;
}

static long double cast_value(long double value, DType from, DType to) {
    if (to == DTYPE_BOOL)
        return value != 0;
    if (!dtype_in(from, DTYPES_FLOAT) || dtype_in(to, DTYPES_FLOAT))
        return value;
    const DTypeTraits *range = &dtype_traits[to];
    return isnan(value) ? 0 : fminl(fmaxl(truncl(value), range->lowest), range->highest);
}

TEST(casts_round_once_saturate_or_wrap) {
    static uint64_t source[SAMPLES], expected[SAMPLES], found[SAMPLES];
    for (DType from = DTYPE_BOOL; from < DTYPE_STRING; from++) {
        size_t count = store_samples(from, source);
        for (DType to = DTYPE_BOOL; to < DTYPE_STRING; to++) {
            for (size_t i = 0; i < count; i++)
                element_store(to, expected, i, cast_value(element_load(from, source, i), from, to));
            FOR_EACH_ISA {
                memset(found, 0xA5, sizeof found);
                convert_elements(found, to, source, from, count);
                size_t at = 0;
                while (at < count && elements_match(to, found, expected, at))
                    at++;
                CHECK_THAT(at == count, "%s %La casts to %s %La", dtype_name(from),
                           element_load(from, source, at), dtype_name(to),
                           element_load(to, found, at));
            }
        }
    }
}

TEST(a_tensor_converts_whole_around_each_block_and_piece) {
    static const int64_t lengths[] = {0, 1, 511, 512, 513, PIECE_ELEMENTS, 2 * PIECE_ELEMENTS + 1};
    Task task;
    task_start(&task, pool_create(3), 0);
    for (size_t n = 0; n < COUNT_OF(lengths); n++) {
        Tensor tensor = {DTYPE_INT32, {1, {lengths[n]}}};
        REQUIRE(tensor_allocate(&task, &tensor));
        for (int32_t i = 0; i < lengths[n]; i++)
            ((int32_t *)tensor.data)[i] = i;
        CHECK(convert_tensor(&task, &tensor, DTYPE_FLOAT32) &&
              convert_to_indices(&task, &tensor, NULL) && tensor.dtype == DTYPE_INT64);
        int64_t at = 0;
        while (at < lengths[n] && ((int64_t *)tensor.data)[at] == at)
            at++;
        CHECK(at == lengths[n]);
        tensor_release(&tensor);
    }
    pool_destroy(task.pool);
}

TEST(an_index_must_be_whole_and_fit) {
    static const struct {
        long double value;
        DType dtype;
    } cases[] = {{2.5, DTYPE_FLOAT16},
                 {NAN, DTYPE_FLOAT32},
                 {-INFINITY, DTYPE_BFLOAT16},
                 {0x1p63L, DTYPE_FLOAT64},
                 {0x1p63L, DTYPE_UINT64}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Task task;
        task_start(&task, NULL, 0);
        uint64_t elements[2 * 400] = {0};
        element_store(cases[i].dtype, elements, 400 + 321, cases[i].value);
        Tensor tensor = {cases[i].dtype, {2, {2, 400}}, elements};
        CHECK(!convert_to_indices(&task, &tensor, NULL) && task.error.code == ERROR_BAD_VALUE);
        CHECK(strstr(task.error.detail, "[1,321]"));
    }
}
