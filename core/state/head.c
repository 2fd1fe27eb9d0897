/* The text is "DTYPE LINEAGE FIRST ENTRIES DIM...", where a dense tensor has -1 entries. */
#include "core/state/head.h"

#include <stdio.h>
#include <stdlib.h>

enum { GENERATION, FIRST, ENTRIES, DIMS, MAX_NUMBERS = DIMS + MAX_RANK };

bool head_decode(Task *task, const Record *record, Head *head) {
    char *at = task_copy_string(task, record->value.bytes, record->value.length);
    if (!at)
        return false;
    Text name = {at, strcspn(at, " ")};
    int64_t numbers[MAX_NUMBERS] = {0};
    int count = 0;
    for (at += name.length; *at == ' ' && count < MAX_NUMBERS; count++)
        numbers[count] = strtoll(at + 1, &at, 10);

    *head = (Head){.generation = (uint64_t)numbers[GENERATION], .first = numbers[FIRST]};
    Tensor *tensor = &head->tensor;
    for (DType dtype = DTYPE_BOOL; dtype < DTYPE_COUNT; dtype++)
        if (text_is(name, dtype_name(dtype)))
            tensor->dtype = dtype;
    tensor->is_sparse = numbers[ENTRIES] >= 0;
    tensor->entries = tensor->is_sparse ? (size_t)numbers[ENTRIES] : 0;
    bool is_sound = tensor->dtype && count >= DIMS && !*at && head->first >= 0;
    for (int i = DIMS; i < count; i++) {
        tensor->shape.dims[tensor->shape.rank++] = numbers[i];
        is_sound &= numbers[i] >= 0;
    }
    return (is_sound && shape_is_countable(&tensor->shape)) || fail_damaged(task, record->name);
}

bool head_encode(Task *task, const Head *head, Text *value) {
    const Tensor *tensor = &head->tensor;
    char text[16 + MAX_NUMBERS * 24];
    /* The random generation has a fixed width, or a write could add to a full store by chance. */
    int length = snprintf(text, sizeof text, "%s %020" PRId64 " %" PRId64 " %" PRId64,
                          dtype_name(tensor->dtype), (int64_t)head->generation, head->first,
                          tensor->is_sparse ? (int64_t)tensor->entries : -1);
    for (int i = 0; i < tensor->shape.rank; i++)
        length += snprintf(text + length, sizeof text - (size_t)length, " %" PRId64,
                           tensor->shape.dims[i]);
    *value = (Text){task_copy_string(task, text, (size_t)length), (size_t)length};
    return value->bytes != NULL;
}
