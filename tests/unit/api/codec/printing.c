/* What is printed is shortest, reads back, and is the same on every instruction set. */
#include "api/codec/common/rope.h"
#include "api/codec/json/encode.h"
#include "api/codec/kernels/digits.h"
#include "core/base/half.h"
#include "tests/support/check.h"
#include "tests/support/draft.h"
#include "tests/support/elements.h"
#include "tests/support/random.h"
#include "tests/unit/api/codec/decoding.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

/* The list, without its last comma. The caller frees it. */
static char *print_everywhere(DType dtype, const void *elements, size_t count, NumberStyle style) {
    char *first = NULL;
    FOR_EACH_ISA {
        char *text = malloc(count * MAX_NUMBER_LENGTH + PRINT_SLACK);
        REQUIRE(text);
        numbers_print(text, elements, dtype, count, style)[-1] = '\0';
        if (first) {
            CHECK_THAT(strcmp(text, first) == 0, "%s prints differently", dtype_name(dtype));
            free(text);
        } else {
            first = text;
        }
    }
    REQUIRE(first);
    return first;
}

static int significant_digits(const char *number) {
    const char *first = number + strspn(number, "-0."), *end = number + strcspn(number, "e");
    while (end > first && (end[-1] == '0' || end[-1] == '.'))
        end--;
    return (int)(end - first) - (memchr(first, '.', (size_t)(end - first)) != NULL);
}

static bool reads_back(const char *number, DType dtype, const void *element) {
    uint64_t read;
    read_by_libc(dtype, &read, 0, number);
    return elements_match(dtype, &read, element, 0);
}

static bool could_be_shorter(const char *number, DType dtype, const void *element) {
    static const int directions[] = {FE_DOWNWARD, FE_UPWARD};
    int digits = significant_digits(number);
    double value = (double)element_load(dtype, element, 0);
    for (size_t i = 0; digits > 1 && i < COUNT_OF(directions); i++) {
        char shorter[64];
        fesetround(directions[i]);
        snprintf(shorter, sizeof shorter, "%.*e", digits % 20 - 2, value);
        fesetround(FE_TONEAREST);
        if (reads_back(shorter, dtype, element))
            return true;
    }
    return false;
}

static bool is_well_printed(const char *number, DType dtype, const void *element) {
    long double value = element_load(dtype, element, 0);
    if (!isfinite(value))
        return strcmp(number, isnan(value) ? "\"NaN\""
                              : value > 0  ? "\"Infinity\""
                                           : "\"-Infinity\"") == 0;
    double size = fabs(strtod(number, NULL));
    bool needs_exponent = size != 0 && (size < 1e-5 || size >= 1e16);
    return strlen(number) < MAX_NUMBER_LENGTH && (strchr(number, 'e') != NULL) == needs_exponent &&
           (needs_exponent || strchr(number, '.')) && reads_back(number, dtype, element) &&
           !could_be_shorter(number, dtype, element);
}

static void check_floats(DType dtype, const void *elements, size_t count) {
    char *list = print_everywhere(dtype, elements, count, (NumberStyle){0}), *rest = list;
    check_list_decodes(text_of(list), dtype, elements);
    for (size_t i = 0; i < count; i++) {
        const char *number = strsep(&rest, ",");
        REQUIRE(number);
        CHECK_THAT(is_well_printed(number, dtype, (const char *)elements + i * dtype_size(dtype)),
                   "%s %La prints as %s", dtype_name(dtype), element_load(dtype, elements, i),
                   number);
    }
    free(list);
}

TEST(every_half) {
    static uint16_t halves[1 << 16];
    for (size_t i = 0; i < COUNT_OF(halves); i++)
        halves[i] = (uint16_t)i;
    check_floats(DTYPE_FLOAT16, halves, COUNT_OF(halves));
    check_floats(DTYPE_BFLOAT16, halves, COUNT_OF(halves));
}

TEST(floats_of_every_size) {
    enum { COUNT = 30003 };
    static uint64_t elements[COUNT];
    for (size_t round = 0; round < test_rounds(2); round++) {
        DType dtype = round % 2 ? DTYPE_FLOAT32 : DTYPE_FLOAT64;
        elements_randomise(dtype, elements, COUNT);
        for (size_t i = 0; i < COUNT; i++)
            if (!one_in(4))
                element_store(dtype, elements, i,
                              one_in(2) ? ldexp(random_fraction() - 0.5, random_between(-20, 60))
                                        : random_between(-9999, 9999) /
                                              powl(10, random_between(-16, 10)));
        check_floats(dtype, elements, COUNT);
    }
}

TEST(floats_beside_each_power_of_two_and_ten) {
    static uint64_t elements[3 * (2100 + 640)];
    for (DType dtype = DTYPE_FLOAT32; dtype <= DTYPE_FLOAT64; dtype++) {
        size_t count = 0;
        for (int power = 0; power < 2100 + 640; power++) {
            uint64_t bits = 0;
            element_store(dtype, &bits, 0,
                          power < 2100 ? ldexpl(1, power - 1075) : powl(10, power - 2100 - 325));
            for (uint64_t near = bits - 1; near != bits + 2; near++)
                memcpy((char *)elements + count++ * dtype_size(dtype), &near, dtype_size(dtype));
        }
        check_floats(dtype, elements, count);
    }
}

enum { BATCH = 1021 };

static void check_against_dragonbox(DType dtype, const void *values) {
    char quick[BATCH * MAX_NUMBER_LENGTH + PRINT_SLACK], slow[sizeof quick];
    *numbers_print_singly(slow, values, dtype, BATCH, (NumberStyle){0}) = '\0';
    FOR_EACH_ISA {
        if (isa_in_use == ISA_BASELINE) /* which is Dragonbox */
            continue;
        *numbers_print(quick, values, dtype, BATCH, (NumberStyle){0}) = '\0';
        CHECK_THAT(strcmp(quick, slow) == 0, "from %La on", element_load(dtype, values, 0));
    }
}

/* With a TEST_EFFORT of 128, this tries every float32 that the vector path covers. */
TEST(the_float32_kernel_agrees_with_dragonbox) {
    uint32_t step = (uint32_t)(128 / min_size(test_rounds(1), 128)) | 1;
    for (uint32_t bits = float_bits(0x1p-17F); bits < float_bits(0x1p24F);) {
        float values[BATCH];
        for (size_t i = 0; i < BATCH; i++, bits += step)
            values[i] = float_from_bits(bits);
        check_against_dragonbox(DTYPE_FLOAT32, values);
    }
}

/* Few bits make ties. Few digits make carries, and beside those a shorter decimal only just fails.
 */
static double awkward_double(void) {
    uint64_t bits = double_bits(ldexp(1, random_between(-18, 54))) | random_below((size_t)1 << 52);
    if (one_in(3)) {
        bits &= UINT64_MAX << random_between(0, 52);
    } else if (one_in(2)) {
        Label decimal = {""};
        label_append(&decimal, "%.*e", random_between(0, 15), double_from_bits(bits));
        bits = double_bits(strtod(decimal.text, NULL));
    }
    return double_from_bits(bits + random_between(-1, 1)) * (one_in(2) ? 1 : -1);
}

TEST(the_float64_kernel_agrees_with_dragonbox) {
    for (size_t round = 0; round < test_rounds(1000); round++) {
        double values[BATCH];
        for (size_t i = 0; i < BATCH; i++)
            values[i] = one_in(100) ? -0.0 : awkward_double();
        check_against_dragonbox(DTYPE_FLOAT64, values);
    }
}

TEST(integers_as_printf_has_them) {
    enum { COUNT = 2001 };
    for (DType dtype = DTYPE_INT8; dtype <= DTYPE_UINT64; dtype++) {
        uint64_t elements[COUNT];
        elements_randomise(dtype, elements, COUNT);
        element_store(dtype, elements, 50, dtype_traits[dtype].lowest);
        element_store(dtype, elements, 51, dtype_traits[dtype].highest);
        for (size_t i = 0, power = 1; i < 40; i++, power *= i % 2 ? 1 : 10)
            element_store(dtype, elements, i, power - i % 2);
        for (size_t i = COUNT / 2; i < COUNT; i++) /* of every length; adding 0 makes -0 plain */
            element_store(dtype, elements, i,
                          truncl(ldexpl(element_load(dtype, elements, i),
                                        -random_between(0, 8 * (int)dtype_size(dtype)))) +
                              0);
        for (int quotes = 0; quotes <= 1; quotes++) {
            Draft expected = {0};
            for (size_t i = 0; i < COUNT; i++)
                draft_print(&expected, quotes && dtype_size(dtype) == 8 ? ",\"%.0Lf\"" : ",%.0Lf",
                            element_load(dtype, elements, i));
            char *list =
                print_everywhere(dtype, elements, COUNT, (NumberStyle){.quotes_int64 = quotes});
            CHECK_THAT(strcmp(list, expected.bytes + 1) == 0, "%s", dtype_name(dtype));
            free(list);
            free(expected.bytes);
        }
    }
}

static void draft_nested(Draft *text, const Tensor *tensor, int axis, size_t *leaf) {
    if (axis == tensor->shape.rank) {
        char number[MAX_NUMBER_LENGTH + PRINT_SLACK];
        numbers_print_singly(number, tensor_at(tensor, (*leaf)++), tensor->dtype, 1,
                             (NumberStyle){0})[-1] = '\0';
        draft_repeat(text, number, 1);
        return;
    }
    for (int64_t i = 0; i < tensor->shape.dims[axis]; i++) {
        draft_repeat(text, i ? "," : "[", 1);
        draft_nested(text, tensor, axis + 1, leaf);
    }
    draft_repeat(text, "]", 1);
}

/* Rows of any length straddle the stretches and the pieces that are printed at once. */
TEST(brackets_stand_where_the_shape_says) {
    for (size_t round = 0; round < test_rounds(100); round++) {
        Task task;
        task_start(&task, NULL, 0);
        Tensor tensor = {.dtype = (DType)random_between(DTYPE_BOOL, DTYPE_FLOAT64),
                         .shape.rank = random_between(0, 4)};
        for (int i = tensor.shape.rank, room = 20000; i-- > 0; room /= (int)tensor.shape.dims[i])
            tensor.shape.dims[i] = random_between(1, i == 0 || room < 40 ? room
                                                     : one_in(2)         ? 3
                                                                         : 40);
        REQUIRE(tensor_allocate(&task, &tensor));
        elements_randomise(tensor.dtype, tensor.data, tensor_count(&tensor));
        Draft expected = {0};
        draft_nested(&expected, &tensor, 0, &(size_t){0});
        FOR_EACH_ISA {
            Rope rope = {0};
            Text found;
            REQUIRE(encode_data(&task, &rope, &tensor, (JsonStyle){0}) &&
                    rope_join(&task, &rope, &found));
            CHECK_THAT(text_equals(found, draft_text(&expected)), "%s %s", dtype_name(tensor.dtype),
                       shape_label(&tensor.shape).text);
        }
        free(expected.bytes);
        tensor_release(&tensor);
        task_finish(&task);
    }
}
