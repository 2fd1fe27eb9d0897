#include "tests/fuzz/fuzz.h"

#include "core/base/isa.h"
#include "core/runtime/budget.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define BUDGET (2 * MIB)

void report_finding(const char *condition, const char *format, ...) {
    fprintf(stderr, "FINDING: expected %s: ", condition);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    abort();
}

unsigned take_byte(Text *input) {
    if (input->length == 0)
        return 0;
    input->length--;
    return (unsigned char)*input->bytes++;
}

void check_verdict(const Task *task, bool succeeded) {
    INSIST(succeeded != task->failed, "%s", task->error.detail);
    INSIST(succeeded || task->error.detail[0], "error %d", (int)task->error.code);
}

Validity json_validity(Text text) {
    if (memchr(text.bytes, '\0', text.length)) /* jansson overlooks one after a number */
        return INVALID;
    json_error_t error;
    json_t *document = json_loadb(text.bytes, text.length,
                                  JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL |
                                      JSON_REJECT_DUPLICATES,
                                  &error);
    if (!document)
        return json_error_code(&error) == json_error_numeric_overflow ? UNDECIDED : INVALID;
    json_decref(document);
    return VALID;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size); // NOLINT(*-identifier-naming)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    budget_set_limit(BUDGET);
    isa_in_use = isa_default();
    fuzz((Text){(const char *)data, size});
    INSIST(budget_used() == 0, "%zu bytes were never refunded", budget_used());
    return 0;
}
