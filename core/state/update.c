#include "core/state/update.h"

#include "core/drivers/sort/sort.h"
#include "core/state/room.h"

/* The sort is stable, so of equal rows the last came last. */
static void keep_last_of_each(Update *update) {
    int64_t *rows = update->rows.data, *picks = update->picks.data;
    size_t count = tensor_count(&update->rows), kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 == count || rows[i] != rows[i + 1]) {
            rows[kept] = rows[i];
            picks[kept++] = picks[i];
        }
    }
    update->rows.shape.dims[0] = update->picks.shape.dims[0] = (int64_t)kept;
}

bool update_prepare(Task *task, Update *update, const Tensor *indices, const Tensor *values) {
    Tensor flat = *indices;
    flat.shape = (Shape){1, {(int64_t)tensor_count(indices)}};
    update->rows = update->picks = (Tensor){DTYPE_INT64, flat.shape};
    update->values = tensor_share(values);
    if (!tensor_allocate(task, &update->rows) || !tensor_allocate(task, &update->picks) ||
        !sort_tensor(task, &(Sort){&flat, .values = &update->rows, .indices = &update->picks}))
        return false;
    keep_last_of_each(update);
    return true;
}

void update_release(Update *update) {
    tensor_release(&update->rows);
    tensor_release(&update->picks);
    tensor_release(&update->values);
}

size_t update_text_bytes(const Update *update) {
    size_t repeats = update->values.shape.rank == 0 ? update_count(update) : 1;
    return saturating_multiply(room_taken(&update->values).text_bytes, repeats);
}

static void repeat_element(char *into, const void *element, size_t size, size_t count) {
    memcpy(into, element, size);
    for (size_t done = 1; done < count; done *= 2)
        memcpy(into + done * size, into, min_size(done, count - done) * size);
}

void update_apply(const Update *update, size_t begin, size_t end, void *elements, int64_t origin) {
    const Tensor *values = &update->values;
    const int64_t *picks = update->picks.data;
    Selection selection = update_selection(update);
    size_t size = dtype_size(values->dtype), width = update->width;
    for (size_t at = begin, length; at < end; at += length) {
        char *into =
            (char *)elements + (size_t)(selection_position(&selection, at) - origin) * size;
        length = min_size(width - at % width, end - at);
        if (values->shape.rank == 0)
            repeat_element(into, values->data, size, length);
        else
            memcpy(into, tensor_at(values, (size_t)picks[at / width] * width + at % width),
                   length * size);
    }
}
