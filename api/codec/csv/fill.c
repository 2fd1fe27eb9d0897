/* The second pass: cells into elements. */
#include "api/codec/csv/sheet.h"
#include "core/number/read.h"

typedef struct Filling {
    const Sheet *sheet;
    Tensor *tensor;
    bool is_guess;
    char decimal;
} Filling;

static bool refuse_cell(const Filling *filling, const Rows *rows, size_t column, Fit fit) {
    DType dtype = filling->tensor->dtype;
    Text cell = rows_cell(rows, column);
    Label expected = {""};
    if (fit == FIT_NOT_A_NUMBER)
        label_append(&expected, "a number with a decimal %s, as the option decimal says",
                     filling->decimal == '.' ? "point" : "comma");
    else if (fit == FIT_LOSES_DIGITS)
        label_append(&expected, "an integer that float64 holds. Give dtype=int64 or dtype=string");
    else if (dtype == DTYPE_BOOL)
        label_append(&expected, "true or false");
    else if (dtype_in(dtype, DTYPES_INTEGER))
        label_append(&expected, "a whole number from %" PRId64 " to %" PRIu64 ", or another dtype",
                     dtype_traits[dtype].lowest, dtype_traits[dtype].highest);
    else
        label_append(&expected, "a number in its range");
    return task_fail(rows->task, ERROR_BAD_VALUE, NULL,
                     "%s of the CSV is \"%s\", which does not fit %s: expected %s",
                     cell_label(filling->sheet, rows->number, column).text, text_label(cell).text,
                     dtype_name(dtype), expected.text);
}

static bool read_number(const Filling *filling, const Rows *rows, size_t column, void *element,
                        Buffer *scratch) {
    DType dtype = filling->tensor->dtype;
    Text cell = rows_cell(rows, column);
    if (filling->decimal == '.' && number_read(element, dtype, cell, filling->is_guess) == FITS)
        return true;
    size_t room = cell.length + RESPELLING_SLACK;
    if (room > scratch->size && !buffer_grow(scratch, room))
        return false;
    Fit fit = number_read(element, dtype, cell_respelled(scratch->bytes, cell, filling->decimal),
                          filling->is_guess);
    return fit == FITS || refuse_cell(filling, rows, column, fit);
}

static bool fill_stretch(void *context, Stretch *stretch) {
    const Filling *filling = context;
    const Sheet *sheet = filling->sheet;
    const Tensor *tensor = filling->tensor;
    size_t next = stretch->kept_above * sheet->pick_count;
    Buffer *scratch = buffer_new(sheet->task, 64);
    Rows rows;
    sheet_open_rows(sheet, &rows, stretch->excerpt);
    while (scratch && rows_next(&rows)) {
        for (size_t i = 0; i < sheet->pick_count && sheet_keeps_row(sheet, &rows); i++)
            if (!sheet_continues(sheet, next) ||
                !read_number(filling, &rows, sheet->picks[i], tensor_at(tensor, next++), scratch))
                break;
    }
    buffer_release(scratch);
    return rows_close(&rows);
}

/* The bytes are gathered first, and pointed at once they have stopped moving. */
static bool fill_strings(const Sheet *sheet, Tensor *tensor) {
    Buffer *strings = tensor->buffer->strings = buffer_new(sheet->task, 0);
    Text *elements = tensor->data, *next = elements;
    Rows rows;
    sheet_open_rows(sheet, &rows, sheet->table);
    while (strings && rows_next(&rows)) {
        for (size_t i = 0; i < sheet->pick_count && sheet_keeps_row(sheet, &rows); i++) {
            Text cell = *next++ = rows_cell(&rows, sheet->picks[i]);
            size_t used = strings->size;
            if (!sheet_continues(sheet, (size_t)(next - elements)) ||
                !buffer_grow(strings, used + cell.length))
                break;
            memcpy((char *)strings->bytes + used, cell.bytes, cell.length);
        }
    }
    if (!rows_close(&rows) || !strings)
        return false;
    for (const char *bytes = strings->bytes; elements < next; bytes += elements++->length)
        elements->bytes = bytes;
    return true;
}

bool sheet_fill(Source *source, Task *task, Tensor *tensor, bool is_guess) {
    Sheet *sheet = (Sheet *)source;
    Filling filling = {sheet, tensor, is_guess};
    bool done = tensor->dtype == DTYPE_STRING
                    ? tensor_allocate(task, tensor) && fill_strings(sheet, tensor)
                    : sheet_check_numbers(sheet, &filling.decimal) &&
                          tensor_allocate(task, tensor) &&
                          sheet_visit(sheet, fill_stretch, &filling);
    if (!done)
        tensor_release(tensor);
    return done;
}
