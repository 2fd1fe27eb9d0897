/* The JSON reader. The first byte picks a dtype and two flags, and the rest is the document.
 *
 * It must take the documents that jansson takes. Its quick decoder must agree with its careful one,
 * and every instruction set with the others, down to the wording of an error. */
#include "api/codec/common/base64.h"
#include "api/codec/json/decode.h"
#include "api/codec/json/document.h"
#include "core/base/digest.h"
#include "core/base/isa.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/draft.h"

#include <stdlib.h>

enum { DTYPE_BITS = 0x0F, IS_GUESS = 0x10, IS_REPEATED = 0xE0 };

#define REPEATED_LENGTH (140 * KIB) /* enough to be decoded in several pieces */

typedef struct Trial {
    Task task;
    DType dtype; /* unknown for each span's own */
    bool is_guess;
    uint64_t outcome; /* a digest of every value and error */
} Trial;

static Text bytes_of(const Tensor *tensor) {
    return (Text){tensor->data, tensor_bytes(tensor)};
}

static bool note_verdict(Trial *trial, bool succeeded) {
    check_verdict(&trial->task, succeeded);
    if (!succeeded)
        trial->outcome = digest_add(trial->outcome, text_of(trial->task.error.detail));
    task_clear_error(&trial->task);
    return succeeded;
}

/* The span is a copy, so that it does not learn that it is well-formed. */
static void compare_decoders(Trial *trial, Span span, Tensor quick) {
    Task *task = &trial->task;
    Tensor careful = quick;
    if (span.rank > 0 && !dtype_in(quick.dtype, DTYPES_STRING | DTYPES_COMPLEX) &&
        tensor_count(&quick) == span.leaves && tensor_allocate(task, &quick) &&
        tensor_allocate(task, &careful) && decode_quickly(&span, &quick, trial->is_guess)) {
        INSIST(span_check_syntax(&span) && span_check_shape(&span, NULL) &&
                   decode_carefully(&span, NULL, &careful, trial->is_guess),
               "%s", task->error.detail);
        INSIST(text_equals(bytes_of(&quick), bytes_of(&careful)), "as %s on %s",
               dtype_name(quick.dtype), isa_names[isa_in_use]);
    }
    tensor_release(&quick);
    tensor_release(&careful);
    task_clear_error(task);
}

static void try_base64(Trial *trial, Text text) {
    Task *task = &trial->task;
    size_t length = base64_decoded_length(text), encoded = base64_encoded_length(length);
    char *bytes = task_allocate_raw(task, length), *again = task_allocate_raw(task, length);
    char *printed = task_allocate_raw(task, encoded);
    if (!note_verdict(trial, bytes && again && printed))
        return;
    bool is_valid = note_verdict(trial, base64_check(task, text, NULL));
    INSIST(note_verdict(trial, base64_decode(task, bytes, text, NULL)) == is_valid, "base64");
    INSIST(!is_valid || (base64_encode(task, printed, bytes, length) &&
                         base64_decode(task, again, (Text){printed, encoded}, NULL) &&
                         memcmp(bytes, again, length) == 0),
           "base64");
}

static void try_span(Trial *trial, Span span) {
    Tensor tensor = {trial->dtype ? trial->dtype : span.dtype, span_shape(&span)};
    compare_decoders(trial, span, tensor);
    if (!note_verdict(trial, span_decode(&span, NULL, &tensor, trial->is_guess)))
        return;
    if (tensor.dtype != DTYPE_STRING)
        trial->outcome = digest_add(trial->outcome, bytes_of(&tensor));
    for (size_t i = 0; tensor.dtype == DTYPE_STRING && i < tensor_count(&tensor); i++) {
        Text string = ((const Text *)tensor.data)[i];
        INSIST(utf8_is_valid(string), "string %zu", i);
        trial->outcome = digest_add(trial->outcome, string);
        if (i == 0)
            try_base64(trial, string);
    }
    tensor_release(&tensor);
}

static bool mentions(Text text, const char *word) {
    return memmem(text.bytes, text.length, word, strlen(word)) != NULL;
}

static void compare_with_jansson(const Task *task, Text text) {
    bool may_be_extended =
        mentions(text, "NaN") || mentions(text, "Infinity") || mentions(text, "\xEF\xBB\xBF");
    if (!task->failed)
        INSIST(may_be_extended || json_validity(text) != INVALID, "the document was taken");
    else if (task->error.code != ERROR_TOO_LARGE)
        INSIST(json_validity(text) != VALID, "%s", task->error.detail);
}

static uint64_t try_document(Trial trial, Text text) {
    Task *task = &trial.task;
    task_start(task, NULL, 0);
    JsonValue root;
    bool is_parsed = document_parse(task, text, "the body", NULL, &root);
    for (size_t i = 0; is_parsed && i < root.document->span_count; i++)
        try_span(&trial, *root.document->spans[i]);
    bool is_valid = is_parsed && document_check_syntax(root.document);
    if (isa_in_use == ISA_BASELINE && text.length < REPEATED_LENGTH)
        compare_with_jansson(task, text);
    note_verdict(&trial, is_valid);
    task_finish(task);
    return trial.outcome;
}

static Text repeated(Draft *array, Text element) {
    while (array->length < REPEATED_LENGTH) {
        draft_repeat(array, array->length ? "," : "[", 1);
        draft_splice(array, array->length, 0, element);
    }
    draft_repeat(array, "]", 1);
    return draft_text(array);
}

void fuzz(Text input) {
    unsigned choice = take_byte(&input);
    Trial trial = {.dtype = (DType)((choice & DTYPE_BITS) % DTYPE_COUNT),
                   .is_guess = choice & IS_GUESS};
    Draft array = {0};
    if ((choice & IS_REPEATED) == IS_REPEATED && input.length >= 16 && !mentions(input, "{"))
        input = repeated(&array, input);
    isa_in_use = ISA_BASELINE;
    uint64_t expected = try_document(trial, input);
    while (++isa_in_use < ISA_COUNT && isa_is_supported(isa_in_use))
        INSIST(try_document(trial, input) == expected, "%s differs", isa_names[isa_in_use]);
    free(array.bytes);
}
