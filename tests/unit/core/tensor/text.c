/* UTF-8, shapes, and the labels that messages quote. */
#include "core/tensor/dtype.h"
#include "core/tensor/shape.h"
#include "tests/support/check.h"

#define CHECK_LABEL(label, expected)                                                               \
    CHECK_THAT(strcmp((label).text, expected) == 0, "found '%s'", (label).text)

TEST(utf8_is_shortest_and_has_no_surrogates) {
    static const char *const valid[] = {"",
                                        "\x7F",
                                        "\xC2\x80",
                                        "\xE0\xA0\x80",
                                        "\xED\x9F\xBF",
                                        "\xEE\x80\x80",
                                        "\xF0\x90\x80\x80",
                                        "\xF4\x8F\xBF\xBF"};
    static const char *const invalid[] = {"\x80",
                                          "\xC1\xBF",
                                          "\xC2",
                                          "\xC2\x7F",
                                          "\xE0\x9F\xBF",
                                          "\xED\xA0\x80",
                                          "\xED\xBF\xBF",
                                          "\xF0\x8F\xBF\xBF",
                                          "\xF4\x90\x80\x80",
                                          "\xF8\x88\x80\x80"};
    for (size_t i = 0; i < COUNT_OF(valid); i++)
        CHECK_THAT(utf8_is_valid(text_of(valid[i])), "valid text %zu", i);
    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        CHECK_THAT(!utf8_is_valid(text_of(invalid[i])), "invalid text %zu", i);
}

TEST(labels_read_well) {
    CHECK_LABEL(size_label(1023), "1023 bytes");
    CHECK_LABEL(size_label(3 * MIB / 2), "1.5M");
    CHECK_LABEL(size_label(SIZE_MAX), "16E");
    CHECK_LABEL(shape_label(&(Shape){3, {2, UNKNOWN, 0}}), "[2,null,0]");
    CHECK_LABEL(position_label(&(Shape){3, {2, 3, 4}}, 21), "[1,2,1]");
    CHECK_LABEL(dtype_set_label(DTYPES_BOOL | DTYPES_NUMBER), "bool, an integer or a float");
}

TEST(labels_are_cut_between_characters) {
    for (int shift = 0; shift < 4; shift++) {
        Label label = {""};
        label_append(&label, "%*s", shift, "");
        for (int i = 0; i < 50; i++)
            label_append(&label, "\U0001F600");
        Label shown = text_label(text_of(label.text));
        CHECK(strstr(label.text, "...") && utf8_is_valid(text_of(label.text)));
        CHECK(strstr(shown.text, "...") && utf8_is_valid(text_of(shown.text)));
    }
}

TEST(shapes_count_without_wrapping) {
    CHECK(shape_count(&(Shape){2, {1LL << 32, 1LL << 32}}) == SIZE_MAX);
    CHECK(shape_count(&(Shape){3, {1LL << 32, 1LL << 32, 0}}) == 0);
    CHECK(shape_is_countable(&(Shape){3, {0, INT64_MAX, UNKNOWN}}));
    CHECK(!shape_is_countable(&(Shape){3, {0, INT64_MAX, 2}}));
}

TEST(partial_shapes_agree_with_what_they_could_become) {
    Shape partial = {2, {UNKNOWN, 3}};
    CHECK(shape_agrees(&partial, &(Shape){2, {5, 3}}) && shape_agrees(&partial, &(Shape){UNKNOWN}));
    CHECK(!shape_agrees(&partial, &(Shape){2, {5, 4}}) &&
          !shape_agrees(&partial, &(Shape){1, {5}}));
    CHECK(!shape_is_known(&partial) && !shape_equals(&partial, &(Shape){2, {5, 3}}));
}
