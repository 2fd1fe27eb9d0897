/* float32's exp and softmax. With TEST_EFFORT=20000, every float is tried. */
#include "core/kernels/common/exponential.h"
#include "core/kernels/elementwise/functions.h"
#include "core/kernels/reduce/softmax.h"
#include "tests/support/check.h"
#include "tests/support/random.h"

enum { COUNT = 1024 };

static double ulps_from(float found, double exact) {
    float rounded = (float)exact;
    if (found == rounded || (isnan(found) && isnan(exact)))
        return 0;
    return fabs(found - exact) / (nextafterf(rounded, INFINITY) - rounded);
}

static bool same_bits(const float *a, const float *b, size_t count) {
    return memcmp((const char *)a, (const char *)b, count * sizeof *a) == 0;
}

TEST(exp_is_within_an_ulp_and_the_same_on_every_set) {
    uint64_t step = divide_up((size_t)1 << 32, test_rounds(256) * COUNT) | 1;
    for (uint64_t bits = 0; bits >> 32 == 0;) {
        float x[COUNT], first[COUNT], found[COUNT];
        for (size_t i = 0; i < COUNT; i++, bits += step)
            x[i] = float_from_bits((uint32_t)bits);
        FOR_EACH_ISA {
            float *results = isa_in_use == ISA_BASELINE ? first : found;
            function_kernels()->of[DTYPE_FLOAT32][FUNCTION_EXP](results, (const void *[]){x},
                                                                COUNT);
            REQUIRE(same_bits(first, results, COUNT));
        }
        size_t i = 0;
        while (i < COUNT && ulps_from(first[i], exp((double)x[i])) < 1)
            i++;
        REQUIRE(CHECK_THAT(i == COUNT, "exp(%a) is %a", x[i], first[i]));
    }
}

TEST(fusing_changes_no_part) {
    uint32_t last = float_bits(EXPONENTIAL_RANGE);
    for (uint32_t bits = 0; bits <= last; bits += (uint32_t)divide_up(last, test_rounds(1 << 16))) {
        float x = float_from_bits(bits);
        REQUIRE(CHECK_THAT(
            exponential_parts(x, true).mantissa == exponential_parts(x, false).mantissa &&
                exponential_parts(-x, true).mantissa == exponential_parts(-x, false).mantissa,
            "at %a", x));
    }
}

static void draw_logits(float *logits, size_t length) {
    static const float centres[] = {0, -90, 90, 500, -511, 513, -1e4F, 1e9F, 3e38F};
    static const float spreads[] = {0, 1, 20, 110, 170, 300};
    static const float odd[] = {-INFINITY, -INFINITY, -1e9F, -3e38F, NAN, -NAN, INFINITY};
    float centre = RANDOM_ITEM(centres), spread = RANDOM_ITEM(spreads);
    for (size_t i = 0; i < length; i++)
        logits[i] = centre + spread * (float)(random_fraction() - 0.5);
    while (one_in(2))
        logits[random_below(length)] = RANDOM_ITEM(odd);
}

TEST(softmax_is_within_four_ulp_and_the_same_on_every_set) {
    for (size_t round = 0; round < test_rounds(600); round++) {
        _Alignas(64) float logits[COUNT] = {0}, first[COUNT] = {0}, found[COUNT];
        size_t length = (size_t)random_between(SOFTMAX_MIN_ROW, one_in(2) ? 140 : COUNT);
        draw_logits(logits, length);
        FOR_EACH_ISA {
            float *results = isa_in_use == ISA_BASELINE ? first : found;
            softmax_kernels()->of_rows(results, logits, 1, length, one_in(2));
            REQUIRE(same_bits(first, results, length));
        }
        double peak = -INFINITY, sum = 0;
        for (size_t i = 0; i < length; i++)
            peak = fmax(peak, logits[i]);
        for (size_t i = 0; i < length; i++)
            sum += exp(logits[i] - peak);
        for (size_t i = 0; i < length; i++)
            REQUIRE(CHECK_THAT(ulps_from(first[i], exp(logits[i] - peak) / sum) < 4,
                               "round %zu: %a gives %a beside %a", round, logits[i], first[i],
                               peak));
    }
}

/* A row that follows one with vast logits is worked out another way. */
TEST(a_row_of_softmax_has_the_same_bits_in_any_company) {
    enum { ROWS = 5 };
    for (size_t round = 0; round < test_rounds(200); round++) {
        _Alignas(64) float logits[ROWS * COUNT] = {0}, together[ROWS * COUNT], alone[COUNT];
        size_t length = (size_t)random_between(SOFTMAX_MIN_ROW, COUNT);
        length = one_in(2) ? round_up(length, 16) : length;
        for (size_t i = 0; i < ROWS * length; i++)
            logits[i] = (float)(110.02 * (random_fraction() - 0.5));
        draw_logits(logits + random_below(ROWS) * length, length);
        FOR_EACH_ISA {
            softmax_kernels()->of_rows(together, logits, ROWS, length, one_in(2));
            for (size_t row = 0; row < ROWS; row++) {
                softmax_kernels()->of_rows(alone, logits + row * length, 1, length, false);
                REQUIRE(CHECK_THAT(same_bits(alone, together + row * length, length),
                                   "round %zu, row %zu", round, row));
            }
        }
    }
}
