/* The axes before the one that is cut count the rows of a matrix, and each part is some of its
 * columns. */
#include "core/drivers/move/parts.h"

#include "core/drivers/move/view.h"
#include "core/kernels/move/move.h"
#include "core/runtime/pool.h"

enum {
    NARROW_BYTES = 256, /* of a part's row */
    MIN_BAND_ROWS = 64,
};

typedef struct Transfer {
    Task *task;
    const Tensor *whole, *parts;
    size_t count, rows;
    bool joins;
} Transfer;

static bool transfer_band(void *context, size_t begin, size_t end) {
    const Transfer *transfer = context;
    size_t row_bytes = tensor_bytes(transfer->whole) / transfer->rows;
    char *in_whole = (char *)transfer->whole->data + begin * row_bytes;
    for (size_t i = 0; i < transfer->count; i++) {
        size_t width = tensor_bytes(&transfer->parts[i]) / transfer->rows;
        if (width == 0)
            continue;
        char *in_part = (char *)transfer->parts[i].data + begin * width;
        if (transfer->joins)
            move_kernels()->copy(in_whole, row_bytes, in_part, width, end - begin, width);
        else
            move_kernels()->copy(in_part, width, in_whole, row_bytes, end - begin, width);
        in_whole += width;
        if (i % 1024 == 1023 && !task_continues(transfer->task))
            return false;
    }
    return true;
}

static bool transfer_each_part(const Transfer *transfer) {
    size_t rows = transfer->rows, row = tensor_count(transfer->whole) / rows;
    for (size_t i = 0, column = 0, width; i < transfer->count; i++, column += width) {
        width = tensor_count(&transfer->parts[i]) / rows;
        View in_whole = view_rows(transfer->whole, column, rows, row, width);
        View in_part = view_rows(&transfer->parts[i], 0, rows, width, width);
        if (!(transfer->joins ? view_copy(transfer->task, &in_whole, &in_part)
                              : view_copy(transfer->task, &in_part, &in_whole)))
            return false;
    }
    return true;
}

/* Narrow parts share the whole's cache lines, so they move together, in bands of rows. */
static bool transfer_all(Transfer *transfer) {
    size_t row_bytes = tensor_bytes(transfer->whole) / transfer->rows;
    if (row_bytes > NARROW_BYTES * transfer->count)
        return transfer_each_part(transfer);
    return parallel_for(transfer->task, transfer->rows,
                        max_size(MIN_BAND_ROWS, grain_for(row_bytes)), transfer_band, transfer);
}

bool parts_join(Task *task, const Tensor *parts, size_t count, int axis, Tensor *whole) {
    if (count == 1) {
        tensor_view(whole, parts, 0);
        return true;
    }
    size_t rows = shape_product(&whole->shape, 0, axis);
    return tensor_allocate(task, whole) &&
           transfer_all(&(Transfer){task, whole, parts, count, rows, .joins = true});
}

bool parts_split(Task *task, const Tensor *whole, int axis, Tensor *parts, size_t count) {
    size_t rows = shape_product(&whole->shape, 0, axis);
    if (rows == 1 || count == 1) {
        for (size_t i = 0, offset = 0; i < count; offset += tensor_count(&parts[i++]))
            tensor_view(&parts[i], whole, offset);
        return true;
    }
    for (size_t i = 0; i < count; i++)
        if (!tensor_allocate(task, &parts[i]))
            return false;
    return transfer_all(&(Transfer){task, whole, parts, count, rows, .joins = false});
}
