/* Numbers through the array decoder, bit for bit against strtod and strtof. */
#include "tests/support/check.h"
#include "tests/support/draft.h"
#include "tests/support/elements.h"
#include "tests/support/random.h"
#include "tests/unit/api/codec/decoding.h"

#include <math.h>
#include <stdlib.h>

/* Appends one number without a sign. */
typedef void Writer(Draft *text, DType dtype);

static double moderate_value(DType dtype) {
    int power = dtype == DTYPE_FLOAT16 ? random_between(-26, 15) : random_between(-26, 54);
    return ldexp(1 + random_fraction(), power);
}

static void write_digits(Draft *text, int count) {
    static const char *const digits[] = {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"};
    const char *usual = one_in(4) ? digits[9 * random_below(2)] : NULL;
    while (count-- > 0)
        draft_repeat(text, usual && !one_in(8) ? usual : RANDOM_ITEM(digits), 1);
}

static void write_decimal(Draft *text, int whole, int places) {
    draft_print(text, "%d", whole ? random_between(1, 9) : 0);
    write_digits(text, whole - 1);
    draft_repeat(text, ".", places > 0);
    write_digits(text, places);
}

static void write_short(Draft *text, DType dtype) {
    write_decimal(text, random_between(0, dtype == DTYPE_FLOAT16 ? 4 : 7), random_between(0, 9));
}

static void write_long(Draft *text, DType dtype) {
    write_decimal(text, one_in(2) ? 0 : random_between(1, dtype == DTYPE_FLOAT16 ? 4 : 18),
                  random_between(0, one_in(200) ? 900 : 25));
}

/* As Python and JavaScript do. */
static void write_17_digits(Draft *text, DType dtype) {
    draft_print(text, "%.*g", random_between(16, 17), moderate_value(dtype));
}

static void write_with_exponent(Draft *text, DType dtype) {
    static const char *const marks[] = {"e", "E", "e+", "e-", "E-", "e-00"};
    write_short(text, dtype);
    draft_print(text, "%s%d", RANDOM_ITEM(marks),
                random_between(0, dtype == DTYPE_FLOAT64   ? 330
                                  : dtype == DTYPE_FLOAT16 ? 9
                                                           : 50));
}

static long double tie_above(DType dtype, uint64_t element) {
    return (element_load(dtype, &element, 0) + element_load(dtype, &(uint64_t){element + 1}, 0)) /
           2;
}

/* As close to a tie as few enough digits for the quick path can come. */
static void write_near_tie(Draft *text, DType dtype) {
    uint64_t element = 0;
    element_store(dtype, &element, 0, moderate_value(dtype));
    long double tie = tie_above(dtype, element);
    draft_print(text, "%.*Lg", random_between(8, 24), isfinite(tie) ? tie : 0);
}

/* A tie of any size in full, or with a last digit that tips it. */
static void write_whole_tie(Draft *text, DType dtype) {
    uint64_t element = 0;
    elements_randomise(dtype, &element, 1);
    long double tie = fabsl(tie_above(dtype, one_in(20) ? element % 4 : element));
    Draft digits = {0};
    draft_print(&digits, "%.*Le", dtype == DTYPE_FLOAT64 ? 780 : 120, isfinite(tie) ? tie : 0);
    char *last = strchr(digits.bytes, 'e') - 1;
    if (one_in(3)) {
        *last = '1';
    } else if (isfinite(tie) && one_in(2)) {
        for (; *last == '0' || *last == '.'; last--)
            *last = *last == '0' ? '9' : '.';
        --*last;
    }
    draft_repeat(text, digits.bytes, 1);
    free(digits.bytes);
}

static void write_anything(Draft *text, DType dtype) {
    static Writer *const writers[] = {write_short, write_long, write_17_digits, write_with_exponent,
                                      write_near_tie};
    RANDOM_ITEM(writers)(text, dtype);
}

static void check_floats(Writer *write, size_t count) {
    for (DType dtype = DTYPE_FLOAT16; dtype <= DTYPE_FLOAT64; dtype++) {
        size_t wanted = test_rounds(dtype_in(dtype, DTYPES_HALF) ? count / 3 : count);
        double *expected = malloc(wanted * sizeof *expected);
        Draft list = {0};
        for (size_t i = 0; i < wanted;) {
            size_t before = list.length;
            draft_print(&list, ",%s%s", one_in(2) ? " " : "", one_in(2) ? "-" : "");
            write(&list, dtype);
            read_by_libc(dtype, expected, i, list.bytes + before + 1);
            if (isfinite(element_load(dtype, expected, i)))
                i++;
            else
                list.length = before;
        }
        check_list_decodes((Text){list.bytes + 1, list.length - 1}, dtype, expected);
        free(list.bytes);
        free(expected);
    }
}

/* A block of tokens is read in as many words of 8 bytes as its longest needs. */
static int max_digits;

static void write_bounded(Draft *text, DType dtype) {
    int digits = random_between(1, max_digits), most_whole = dtype == DTYPE_FLOAT16 ? 4 : 15;
    int whole = random_between(1, digits < most_whole ? digits : most_whole);
    write_decimal(text, whole == 1 && one_in(2) ? 0 : whole, digits - whole);
}

TEST(decimals_up_to_each_length) {
    for (max_digits = 1; max_digits <= 32; max_digits++)
        check_floats(write_bounded, 600);
}

TEST(short_decimals) {
    check_floats(write_short, 30000);
}

TEST(long_decimals) {
    check_floats(write_long, 30000);
}

TEST(doubles_of_17_digits) {
    check_floats(write_17_digits, 60000);
}

TEST(exponents) {
    check_floats(write_with_exponent, 15000);
}

TEST(decimals_near_a_tie) {
    check_floats(write_near_tie, 60000);
}

TEST(ties_in_full) {
    check_floats(write_whole_tie, 3000);
}

TEST(every_kind_side_by_side) {
    check_floats(write_anything, 15000);
}

TEST(integers_in_any_spelling) {
    static const char *const formats[] = {"%.0Lf", "%.0Lf",  "%.0Lf",  " %.0Lf",
                                          "%.1Lf", "%.25Lf", "%.20Le", "\"%.0Lf\""};
    enum { COUNT = 3000 };
    for (DType dtype = DTYPE_BOOL; dtype <= DTYPE_UINT64; dtype++) {
        uint64_t expected[COUNT];
        elements_randomise(dtype, expected, COUNT);
        element_store(dtype, expected, 100, dtype_traits[dtype].lowest);
        element_store(dtype, expected, 200, dtype_traits[dtype].highest);
        Draft list = {0};
        for (size_t i = 0; i < COUNT; i++) {
            draft_repeat(&list, ",", i > 0);
            draft_print(&list, formats[random_below(COUNT_OF(formats) - (dtype == DTYPE_BOOL))],
                        element_load(dtype, expected, i));
        }
        check_list_decodes(draft_text(&list), dtype, expected);
        free(list.bytes);
    }
}

/* The token stands among others, where the vector path meets it. */
static void check_verdict(const char *token, DType dtype, bool is_guess, ErrorCode expected) {
    const char *other = dtype == DTYPE_BOOL && is_guess ? "true," : "1,";
    Draft array = {0};
    draft_print(&array, "[");
    draft_repeat(&array, other, 40);
    draft_print(&array, "%s,", token);
    draft_repeat(&array, other, 40);
    array.bytes[array.length - 1] = ']';
    FOR_EACH_ISA {
        Decoding decoding;
        const Error *error = &decoding.task.error;
        if (decoding_open(&decoding, draft_text(&array), dtype, NULL))
            span_decode(&decoding.span, NULL, &decoding.tensor, is_guess);
        CHECK_THAT(error->code == expected &&
                       (expected != ERROR_BAD_VALUE || error->location->index == 40),
                   "%s as %s gives error %d: %s", token, dtype_name(dtype), error->code,
                   error->detail);
        decoding_close(&decoding);
    }
    free(array.bytes);
}

TEST(an_integer_must_be_whole_and_in_range) {
    static const char *const misfits[] = {"0.5",  "1.0000000000000000001", "1e-400", "1e400", "NaN",
                                          "null", "\"Infinity\"",          "\" 1\"", "\"\""};
    for (DType dtype = DTYPE_BOOL; dtype <= DTYPE_UINT64; dtype++) {
        long double beyond[] = {dtype_traits[dtype].lowest - 1.0L,
                                dtype_traits[dtype].highest + 1.0L};
        for (size_t i = 0; i < COUNT_OF(beyond); i++) {
            Label token = {""};
            label_append(&token, "%.0Lf", beyond[i]);
            check_verdict(token.text, dtype, false, ERROR_BAD_VALUE);
        }
        for (size_t i = 0; i < COUNT_OF(misfits); i++)
            check_verdict(misfits[i], dtype, false, ERROR_BAD_VALUE);
        check_verdict("-0", dtype, false, ERROR_NONE);
        check_verdict("0e99999999999999999999999", dtype, false, ERROR_NONE);
    }
}

TEST(a_float_must_round_to_a_finite_value) {
    static const char *const edges[DTYPE_COUNT][2] = {
        [DTYPE_FLOAT16] = {"65519.999999999999999", "65520"},
        [DTYPE_BFLOAT16] = {"3.3961775292304e38", "-3.3961775292305e38"},
        [DTYPE_FLOAT32] = {"340282356779733661637539395458142568447",
                           "340282356779733661637539395458142568448"},
        [DTYPE_FLOAT64] = {"1.7976931348623158e308", "1.7976931348623159e308"},
    };
    for (DType dtype = DTYPE_FLOAT16; dtype <= DTYPE_FLOAT64; dtype++) {
        check_verdict(edges[dtype][0], dtype, false, ERROR_NONE);
        check_verdict(edges[dtype][1], dtype, false, ERROR_BAD_VALUE);
        check_verdict("1e99999999999999999999999", dtype, false, ERROR_BAD_VALUE);
        check_verdict("1e-99999999999999999999999", dtype, false, ERROR_NONE);
        check_verdict("\"1\"", dtype, false, ERROR_BAD_VALUE);
    }
}

TEST(a_guess_of_float64_must_keep_an_integers_digits) {
    check_verdict("9007199254740993", DTYPE_FLOAT64, true, ERROR_BAD_VALUE);
    check_verdict("9007199254740993", DTYPE_FLOAT64, false, ERROR_NONE);
    check_verdict("9007199254740993.0", DTYPE_FLOAT64, true, ERROR_NONE);
    check_verdict("1152921504606846976", DTYPE_FLOAT64, true, ERROR_NONE); /* it holds this */
    check_verdict("1152921504606847000", DTYPE_FLOAT64, true, ERROR_NONE); /* and prints this */
}

TEST(a_guess_never_mixes_booleans_with_numbers) {
    check_verdict("true", DTYPE_FLOAT64, true, ERROR_BAD_VALUE);
    check_verdict("1", DTYPE_BOOL, true, ERROR_BAD_VALUE);
    check_verdict("0", DTYPE_BOOL, true, ERROR_BAD_VALUE);
    check_verdict("true", DTYPE_BOOL, false, ERROR_NONE);
}

TEST(only_json_numbers_are_numbers) {
    static const char *const tokens[] = {
        "",   " ",   "-",   "+1", "01",  "-01", "00.5", "1.", ".5",  "-.5",  "1.2.3", "1..2",
        "1e", "1e+", "--1", "1-", "- 1", "1 2", "0x1",  "1f", "nan", "-NaN", "1/2",   "1:"};
    for (size_t i = 0; i < COUNT_OF(tokens); i++) {
        check_verdict(tokens[i], DTYPE_FLOAT64, false, ERROR_BAD_JSON);
        check_verdict(tokens[i], DTYPE_INT32, false, ERROR_BAD_JSON);
    }
}

TEST(a_stray_character_is_found_at_any_place) {
    for (size_t length = 4; length <= 34; length++) {
        for (size_t at = 2; at < length - 1; at++) {
            for (const char *stray = ".- /:"; *stray; stray++) {
                char token[35] = "1.";
                memset(token + 2, '7', length - 2);
                token[at] = *stray;
                check_verdict(token, DTYPE_FLOAT64, false, ERROR_BAD_JSON);
            }
        }
    }
}
