/* The text is "DTYPE GENERATION FIRST ENTRIES DIM...", where a dense tensor has -1 entries.
 *
 * A table's is that of a vector whose DTYPE is "table". For each column there follow its name, its
 * dtype and its zone, which may be empty, each after a NUL. */
#include "core/state/head.h"

#include <stdio.h>
#include <stdlib.h>

#define TABLE "table"

enum { GENERATION, FIRST, ENTRIES, DIMS, MAX_NUMBERS = DIMS + MAX_RANK };
enum { FIELDS_PER_COLUMN = 3 };

/* Moves from the NUL before a field to the one after it. */
static const char *take_field(const char **at) {
    const char *field = *at + 1;
    *at = field + strlen(field);
    return field;
}

/* `fields` starts with a NUL, and one follows it. The columns point into it. */
static bool decode_columns(Task *task, Text fields, const char *name, Head *head) {
    size_t field_count = 0;
    for (size_t i = 0; i < fields.length; i++)
        field_count += fields.bytes[i] == '\0';
    size_t count = field_count / FIELDS_PER_COLUMN;
    if (count == 0 || count > MAX_COLUMNS || field_count % FIELDS_PER_COLUMN != 0 ||
        head->tensor.shape.rank != 1 || head->tensor.is_sparse)
        return fail_damaged(task, name);
    Column *columns = task_allocate(task, count, sizeof *columns);
    if (!columns)
        return false;
    for (Column *column = columns; column < columns + count; column++) {
        column->name = take_field(&fields.bytes);
        DType dtype = dtype_from_name(text_of(take_field(&fields.bytes)));
        const char *zone = take_field(&fields.bytes);
        if (!dtype || (*zone && !dtype_in(dtype, DTYPES_DATETIME)))
            return fail_damaged(task, name);
        column->timezone = *zone ? zone : NULL;
        column->tensor = (Tensor){dtype, head->tensor.shape};
    }
    head->columns = (Columns){columns, count};
    return true;
}

bool head_decode(Task *task, const Record *record, Head *head) {
    char *at = task_copy_string(task, record->value.bytes, record->value.length);
    if (!at)
        return false;
    const char *end = at + record->value.length;
    Text name = {at, strcspn(at, " ")};
    int64_t numbers[MAX_NUMBERS] = {0};
    int count = 0;
    for (at += name.length; *at == ' ' && count < MAX_NUMBERS; count++)
        numbers[count] = strtoll(at + 1, &at, 10);

    *head = (Head){.generation = (uint64_t)numbers[GENERATION], .first = numbers[FIRST]};
    Tensor *tensor = &head->tensor;
    tensor->dtype = dtype_from_name(name);
    tensor->is_sparse = numbers[ENTRIES] >= 0;
    tensor->entries = tensor->is_sparse ? (size_t)numbers[ENTRIES] : 0;
    bool is_table = text_is(name, TABLE);
    bool is_sound =
        (is_table ? !*at : tensor->dtype && at == end) && count >= DIMS && head->first >= 0;
    for (int i = DIMS; i < count; i++) {
        tensor->shape.dims[tensor->shape.rank++] = numbers[i];
        is_sound &= numbers[i] >= 0;
    }
    if (!is_sound || !shape_is_countable(&tensor->shape))
        return fail_damaged(task, record->name);
    return !is_table || decode_columns(task, (Text){at, (size_t)(end - at)}, record->name, head);
}

/* Gives their length. With no `out`, it only measures them. */
static size_t encode_columns(const Columns *columns, char *out) {
    size_t length = 0;
    for (size_t i = 0; i < columns->count; i++) {
        const Column *column = &columns->items[i];
        const char *fields[FIELDS_PER_COLUMN] = {column->name, dtype_name(column->tensor.dtype),
                                                 column->timezone ? column->timezone : ""};
        for (size_t j = 0; j < FIELDS_PER_COLUMN; length += 1 + strlen(fields[j++]))
            if (out)
                memcpy(out + length + 1, fields[j], strlen(fields[j]) + 1);
    }
    return length;
}

bool head_encode(Task *task, const Head *head, Text *value) {
    const Tensor *tensor = &head->tensor;
    size_t room = 24 + MAX_NUMBERS * 24;
    char *text = task_allocate_raw(task, room + encode_columns(&head->columns, NULL));
    if (!text)
        return false;
    /* The random generation has a fixed width, or a write could add to a full store by chance. */
    size_t length = (size_t)snprintf(text, room, "%s %020" PRId64 " %" PRId64 " %" PRId64,
                                     head_is_table(head) ? TABLE : dtype_name(tensor->dtype),
                                     (int64_t)head->generation, head->first,
                                     tensor->is_sparse ? (int64_t)tensor->entries : -1);
    for (int i = 0; i < tensor->shape.rank; i++)
        length +=
            (size_t)snprintf(text + length, room - length, " %" PRId64, tensor->shape.dims[i]);
    *value = (Text){text, length + encode_columns(&head->columns, text + length)};
    return true;
}
