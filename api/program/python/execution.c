/* What one execution may spend: steps, memory and stack. */
#include "api/program/python/objects.h"

#include <stdarg.h>
#include <stdio.h>

enum { STEPS_BETWEEN_CHECKS = 1 << 15 };

Value refuse(Python *py, const char *format, ...) {
    char detail[sizeof py->task->error.detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    python_fail(py, "%s", detail);
    return NO_VALUE;
}

bool python_spend(Python *py, size_t steps) {
    if (UNLIKELY(steps > py->steps_left))
        return python_fail(py,
                           "the program takes more than %d steps to trace. Loops are unrolled: "
                           "work on whole arrays instead",
                           MAX_PROGRAM_STEPS);
    bool is_check_due = steps > py->steps_left % STEPS_BETWEEN_CHECKS;
    py->steps_left -= steps;
    return is_check_due ? task_continues(py->task) : !python_failed(py);
}

bool python_descend(Python *py) {
    return (uintptr_t)__builtin_frame_address(0) >= py->stack_limit ||
           python_fail(py,
                       "RecursionError: calls, expressions or containers are nested too deeply");
}

void *python_allocate(Python *py, size_t count, size_t size) {
    size_t bytes = saturating_multiply(count, size);
    py->bytes_used = saturating_add(py->bytes_used, saturating_add(bytes, sizeof(max_align_t)));
    if (py->bytes_used > MAX_VALUE_BYTES)
        python_fail(py,
                    "the program makes more than %s of lists, strings and other Python values: "
                    "use arrays instead",
                    size_label(MAX_VALUE_BYTES).text);
    return python_failed(py) ? NULL : task_allocate_raw(py->task, bytes);
}

Value object_new(Python *py, const Type *type, const void *model, size_t size) {
    void *object = python_allocate(py, 1, size);
    return object ? (Value){type, .object = memcpy(object, model, size)} : NO_VALUE;
}
