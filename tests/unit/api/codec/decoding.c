#include "tests/unit/api/codec/decoding.h"

#include "tests/support/check.h"
#include "tests/support/draft.h"
#include "tests/support/elements.h"

#include <fenv.h>
#include <stdlib.h>

bool decoding_open(Decoding *decoding, Text text, DType dtype, Pool *pool) {
    char *copy = malloc(text.length);
    REQUIRE(copy);
    *decoding = (Decoding){.lexer = {&decoding->task, {copy, text.length}, "the text"}};
    memcpy(copy, text.bytes, text.length);
    task_start(&decoding->task, pool, 0);
    if (span_scan(&decoding->span, &decoding->lexer, 0) != SCAN_LIFTED)
        return false;
    decoding->tensor = (Tensor){dtype, span_shape(&decoding->span)};
    return true;
}

void decoding_close(Decoding *decoding) {
    tensor_release(&decoding->tensor);
    task_finish(&decoding->task);
    free((char *)decoding->lexer.text.bytes);
}

static double read_rounding(int direction, const char *number) {
    fesetround(direction);
    double value = strtod(number, NULL);
    fesetround(FE_TONEAREST);
    return value;
}

/* No tie between halves lies strictly between two neighbouring doubles, so any point between those
 * that surround a number rounds as it does. */
void read_by_libc(DType dtype, void *elements, size_t at, const char *number) {
    long double value =
        dtype == DTYPE_FLOAT64 ? strtod(number, NULL)
        : dtype == DTYPE_FLOAT32
            ? strtof(number, NULL)
            : ((long double)read_rounding(FE_DOWNWARD, number) + read_rounding(FE_UPWARD, number)) /
                  2;
    element_store(dtype, elements, at, value);
}

static Label item_label(const char *list, size_t position) {
    while (position-- > 0)
        list = strchr(list, ',') + 1;
    Label label = {""};
    label_append(&label, "%.*s", (int)strcspn(list, ","), list);
    return label;
}

void check_list_decodes(Text list, DType dtype, const void *expected) {
    Draft array = {0};
    draft_print(&array, "[%.*s]", (int)list.length, list.bytes);
    FOR_EACH_ISA {
        Decoding decoding;
        Tensor *tensor = &decoding.tensor;
        if (CHECK_THAT(decoding_open(&decoding, draft_text(&array), dtype, NULL) &&
                           span_decode(&decoding.span, NULL, tensor, false),
                       "%s", decoding.task.error.detail)) {
            size_t at = 0, count = tensor_count(tensor);
            while (at < count && elements_match(dtype, tensor->data, expected, at))
                at++;
            CHECK_THAT(at == count, "%s reads as %s %La, not %La",
                       item_label(array.bytes + 1, at).text, dtype_name(dtype),
                       element_load(dtype, tensor->data, at), element_load(dtype, expected, at));
        }
        decoding_close(&decoding);
    }
    free(array.bytes);
}
