/* The quick decoder against the careful one, on arrays laid out and damaged at random. */
#include "core/runtime/pool.h"
#include "tests/support/check.h"
#include "tests/support/draft.h"
#include "tests/support/elements.h"
#include "tests/support/random.h"
#include "tests/unit/api/codec/decoding.h"

#include <jansson.h>
#include <stdlib.h>

enum { WINDOW = 4096, CHECKPOINT_GAP = 128 * 1024 }; /* the decoder's, in bytes of text */

typedef struct Array {
    Draft text;
    DType dtype;
    Shape shape;
    size_t gap_odds, longest_gap; /* of white space */
    size_t leaves;
} Array;

static void write_gap(Array *array) {
    static const char *const spaces[] = {" ", " ", " ", "\n", "\t", "\r"};
    if (array->gap_odds && one_in(array->gap_odds))
        draft_repeat(&array->text, RANDOM_ITEM(spaces), 1 + random_below(array->longest_gap));
}

/* Each element can be told from its offset. */
static long double value_at(DType dtype, size_t leaf) {
    int whole = (int)(leaf * 7 % 251) - (dtype_in(dtype, DTYPES_UNSIGNED) ? 0 : 125);
    return dtype == DTYPE_BOOL             ? whole % 3 == 0
           : dtype_in(dtype, DTYPES_FLOAT) ? whole / 8.0
                                           : whole;
}

static void write_leaf(Array *array) {
    static const char *const rare[] = {"%.3e", "%.20f", "%.40f"};
    double value = (double)value_at(array->dtype, array->leaves++);
    if (array->dtype == DTYPE_BOOL)
        draft_repeat(&array->text, value != 0 ? "true" : "false", 1);
    else
        draft_print(&array->text,
                    one_in(40) && value < 10 && value > -10 ? RANDOM_ITEM(rare) : "%g", value);
}

static void write_array(Array *array, int depth) {
    draft_repeat(&array->text, "[", 1);
    for (int64_t i = 0; i < array->shape.dims[depth]; i++) {
        draft_repeat(&array->text, ",", i > 0);
        write_gap(array);
        if (depth + 1 < array->shape.rank)
            write_array(array, depth + 1);
        else
            write_leaf(array);
        write_gap(array);
    }
    draft_repeat(&array->text, "]", 1);
}

static Array draw_array(size_t leaves) {
    static const DType dtypes[] = {DTYPE_FLOAT64, DTYPE_FLOAT32, DTYPE_FLOAT16,
                                   DTYPE_INT64,   DTYPE_UINT8,   DTYPE_BOOL};
    static const size_t gaps[][2] = {{0, 0}, {0, 0}, {1, 1}, {2, 1}, {3, 9}, {3000, 3 * WINDOW}};
    size_t style = random_below(COUNT_OF(gaps));
    Array array = {
        .dtype = RANDOM_ITEM(dtypes), .gap_odds = gaps[style][0], .longest_gap = gaps[style][1]};
    Shape *shape = &array.shape;
    shape->rank = one_in(30) ? MAX_RANK : random_between(1, 4);
    for (int i = 0; i < shape->rank; i++)
        shape->dims[i] = shape->rank == MAX_RANK ? 1 + one_in(10) : random_between(1, 4);
    shape->dims[random_below((size_t)shape->rank)] *=
        (int64_t)divide_up(leaves, shape_count(shape));
    write_array(&array, 0);
    return array;
}

static void check_whole(const Array *array, Pool *pool) {
    Decoding decoding;
    Tensor *tensor = &decoding.tensor;
    if (CHECK_THAT(decoding_open(&decoding, draft_text(&array->text), array->dtype, pool) &&
                       shape_equals(&tensor->shape, &array->shape) &&
                       tensor_allocate(&decoding.task, tensor) &&
                       decode_quickly(&decoding.span, tensor, false),
                   "%.200s", array->text.bytes)) {
        size_t at = 0;
        while (at < array->leaves &&
               element_load(array->dtype, tensor->data, at) == value_at(array->dtype, at))
            at++;
        CHECK_THAT(at == array->leaves, "element %zu of %.200s", at, array->text.bytes);
    }
    decoding_close(&decoding);
}

/* Edits the text within a few bytes of `near`, but for its first bracket. */
static void damage(Draft *text, size_t near) {
    static const char *const pieces[] = {"",   "",     "",   "[",  "]",     ",",     "],[",
                                         "[]", "[1]",  ",1", " ",  ".",     "-",     "0",
                                         "9",  "e",    "e9", "\"", "\",\"", "\"]\"", "}",
                                         "{}", "\x80", "/",  ":",  "null",  "true",  "\"7\""};
    size_t at = near + random_below(16);
    at = min_size(max_size(at, 9) - 8, text->length);
    if (at + 1 < text->length && one_in(6))
        draft_splice(text, at, 2, (Text){(char[]){text->bytes[at + 1], text->bytes[at]}, 2});
    else
        draft_splice(text, at, min_size(random_below(3), text->length - at),
                     text_of(RANDOM_ITEM(pieces)));
}

static void check_syntax_against_jansson(Span *span, Text text) {
    json_error_t error;
    json_t *array = json_loadb(text.bytes, text.length, JSON_DISABLE_EOF_CHECK, &error);
    if (array || json_error_code(&error) != json_error_numeric_overflow)
        CHECK_THAT(span_check_syntax(span) == (array != NULL), "%s", text.bytes);
    json_decref(array);
}

/* Whether both took it. */
static bool check_decoders_agree(Text text, DType dtype, Pool *pool) {
    Decoding decoding;
    Span *span = &decoding.span;
    Tensor *quick = &decoding.tensor, careful = {0};
    bool taken = false;
    if (decoding_open(&decoding, text, dtype, pool) && tensor_count(quick) > 0) {
        careful = *quick;
        REQUIRE(tensor_allocate(&decoding.task, quick) &&
                tensor_allocate(&decoding.task, &careful));
        taken = decode_quickly(span, quick, false);
        bool is_sound = span_check_syntax(span) && span_check_shape(span, NULL) &&
                        decode_carefully(span, NULL, &careful, false);
        CHECK_THAT(taken == is_sound &&
                       (!taken || memcmp(quick->data, careful.data, tensor_bytes(quick)) == 0),
                   "as %s, the quick decoder %s %.2000s", dtype_name(dtype),
                   taken ? "takes" : "refuses", text.bytes);
        if (text.length < WINDOW)
            check_syntax_against_jansson(span, text);
    }
    tensor_release(&careful);
    decoding_close(&decoding);
    return taken;
}

/* Damage falls beside a multiple of `spacing`, or at the end. */
static void check_arrays(size_t arrays, size_t leaves, size_t spacing, size_t damages, Pool *pool) {
    size_t taken = 0, refused = 0;
    for (size_t round = 0; round < test_rounds(arrays); round++) {
        Array array = draw_array(leaves / 8 + 1 + random_below(leaves));
        FOR_EACH_ISA {
            check_whole(&array, pool);
        }
        for (size_t i = 0; i < damages; i++) {
            Draft text = {0};
            draft_repeat(&text, array.text.bytes, 1);
            do
                damage(&text, spacing * random_below(text.length / spacing + 2));
            while (one_in(3));
            FOR_EACH_ISA {
                ++*(check_decoders_agree(draft_text(&text), array.dtype, pool) ? &taken : &refused);
            }
            free(text.bytes);
        }
        free(array.text.bytes);
    }
    CHECK(taken > 0 && refused > taken);
}

TEST(tiny_arrays) {
    check_arrays(1500, 4, 1, 10, NULL);
}

TEST(around_each_block) {
    check_arrays(500, 60, 1, 10, NULL);
}

TEST(around_each_window) {
    check_arrays(100, 3000, WINDOW, 10, NULL);
}

TEST(around_each_checkpoint) {
    Pool *pool = pool_create(3);
    check_arrays(16, 70000, CHECKPOINT_GAP, 8, pool);
    pool_destroy(pool);
}

/* White space slides a row's end, and then the array's, over a boundary one byte at a time. */
TEST(every_alignment_with_a_boundary) {
    static const size_t boundaries[] = {64, WINDOW, 2 * WINDOW, CHECKPOINT_GAP};
    static const double expected[] = {1, 2.5, -3, 4};
    for (size_t b = 0; b < COUNT_OF(boundaries); b++) {
        for (size_t spaces = boundaries[b] - 24; spaces < boundaries[b] + 4; spaces++) {
            Draft text = {0};
            draft_print(&text, "[1,%*s2.5],[-3,4]", (int)spaces, "");
            check_list_decodes(draft_text(&text), DTYPE_FLOAT64, expected);
            draft_splice(&text, 0, 0, text_of("["));
            draft_print(&text, "]");
            CHECK(check_decoders_agree(draft_text(&text), DTYPE_FLOAT32, NULL));
            free(text.bytes);
        }
    }
}
