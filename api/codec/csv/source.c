/* A sheet as a tensor, which is filled once its reader has picked a dtype. */
#include "api/codec/csv/advice.h"
#include "api/codec/csv/columns.h"
#include "api/codec/csv/layout.h"
#include "api/codec/kernels/decimals.h"
#include "core/number/read.h"

#include <float.h>
#include <math.h>

enum { BATCH = 256, MAX_BATCHED_LENGTH = 32, COST_OF_BYTE = 8 };

typedef struct CsvSource {
    Source source; /* first, so that a Source * is a CsvSource * */
    Sheet sheet;
    Picks picks;
} CsvSource;

typedef struct Filling {
    const Sheet *sheet;
    Picks picks;
    Tensor *tensor;
    bool is_guess;
    char decimal;
} Filling;

static bool refuse_cell(const Filling *filling, const Rows *rows, size_t column, Fit fit) {
    DType dtype = filling->tensor->dtype;
    Label expected = {""};
    if (dtype_in(dtype, DTYPES_TIME))
        expected = time_expectation(dtype, fit);
    else if (fit == FIT_NOT_A_NUMBER)
        label_append(&expected, "a number with a decimal %s, or the other mark as decimal",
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
                     place_label(filling->sheet, place_in(rows, column)).text,
                     text_label(rows_cell(rows, column)).text, dtype_name(dtype), expected.text) ||
           (fit == FIT_LOSES_DIGITS && (offer_word(rows->task, "dtype", "int64") ||
                                        offer_word(rows->task, "dtype", "string")));
}

static bool read_number(const Filling *filling, const Rows *rows, size_t column, void *element,
                        Buffer *scratch) {
    DType dtype = filling->tensor->dtype;
    Text cell = rows_value(rows, column);
    if (dtype_in(dtype, DTYPES_TIME)) {
        Fit fit = time_read(element, dtype, cell);
        return fit == FITS || refuse_cell(filling, rows, column, fit);
    }
    if (filling->decimal == '.' && number_read(element, dtype, cell, filling->is_guess) == FITS)
        return true;
    size_t room = cell.length + RESPELLING_SLACK;
    if (room > scratch->size && !buffer_grow(scratch, room))
        return false;
    Fit fit = number_read(element, dtype, cell_respelled(scratch->bytes, cell, filling->decimal),
                          filling->is_guess);
    return fit == FITS || refuse_cell(filling, rows, column, fit);
}

static bool fill_carefully(const Filling *filling, const Chunk *chunk) {
    const Sheet *sheet = filling->sheet;
    const Tensor *tensor = filling->tensor;
    size_t next = chunk->kept_above * filling->picks.count;
    Buffer *scratch = buffer_new(sheet->task, 64);
    Rows rows;
    sheet_open_rows(sheet, &rows, chunk->range);
    while (scratch && rows_next(&rows)) {
        for (size_t i = 0; i < filling->picks.count && sheet_keeps_row(sheet, &rows); i++)
            if (!sheet_continues(sheet, next) ||
                !read_number(filling, &rows, filling->picks.columns[i], tensor_at(tensor, next++),
                             scratch))
                break;
    }
    buffer_release(scratch);
    return rows_close(&rows);
}

/* Short cells end to end, for the kernel that reads JSON's plain decimals. */
typedef struct Batch {
    double *next; /* the element of the first */
    size_t count, bounds[BATCH + 1];
    char bytes[(BATCH + 1) * MAX_BATCHED_LENGTH];
} Batch;

static bool read_batch(const Filling *filling, Batch *batch) {
    static const DecimalLimits limits = {MAX_BATCHED_LENGTH, .largest = DBL_MAX};
    const size_t *bounds = batch->bounds;
    bool is_whole = decimal_kernels()->read(batch->next, (Text){batch->bytes, sizeof batch->bytes},
                                            bounds, bounds + 1, batch->count, &limits);
    for (size_t i = 0; !is_whole && i < batch->count; i++) {
        char room[MAX_BATCHED_LENGTH + RESPELLING_SLACK];
        Text cell = {batch->bytes + bounds[i], bounds[i + 1] - bounds[i]};
        if (isnan(batch->next[i]) &&
            number_read(&batch->next[i], DTYPE_FLOAT64, cell_respelled(room, cell, '.'),
                        filling->is_guess) != FITS)
            return false;
    }
    batch->next += batch->count;
    batch->count = 0;
    return task_continues(filling->sheet->task);
}

/* For float64 with a decimal point. False, without saying why, at a long or unfit cell. */
static bool fill_quickly(const Filling *filling, const Chunk *chunk) {
    const Sheet *sheet = filling->sheet;
    Batch batch = {tensor_at(filling->tensor, chunk->kept_above * filling->picks.count)};
    bool fits = true;
    Rows rows;
    sheet_open_rows(sheet, &rows, chunk->range);
    while (fits && rows_next(&rows)) {
        for (size_t i = 0; fits && i < filling->picks.count && sheet_keeps_row(sheet, &rows); i++) {
            Text cell = rows_value(&rows, filling->picks.columns[i]);
            cell = cell.length ? cell : text_of("NaN");
            if (!(fits = cell.length <= MAX_BATCHED_LENGTH))
                break;
            size_t begin = batch.bounds[batch.count++];
            memcpy(batch.bytes + begin, cell.bytes, cell.length);
            batch.bounds[batch.count] = begin + cell.length;
            fits = batch.count < BATCH || read_batch(filling, &batch);
        }
    }
    return rows_close(&rows) && fits && read_batch(filling, &batch);
}

static bool fill_chunk(void *context, Chunk *chunk) {
    const Filling *filling = context;
    bool is_usual = filling->tensor->dtype == DTYPE_FLOAT64 && filling->decimal == '.';
    return (is_usual && fill_quickly(filling, chunk)) || fill_carefully(filling, chunk);
}

/* Only text must be UTF-8: Excel saves in a legacy code page unless it is told otherwise. */
static bool add_string(const Rows *rows, size_t column, Buffer *strings, Text *element) {
    size_t used = strings->size;
    if (!buffer_grow(strings, used + rows_cell(rows, column).length))
        return false;
    *element = rows_unquote(rows, column, (char *)strings->bytes + used);
    strings->size = used + element->length; /* less, by the quotes that were doubled */
    return utf8_is_valid(*element) || refuse_encoding(rows->task, rows->number, column);
}

/* The bytes are gathered first, and pointed at once they have stopped moving. */
static bool fill_strings(const Picks *picks, Tensor *tensor) {
    const Sheet *sheet = picks->sheet;
    Buffer *strings = tensor->buffer->strings = buffer_new(sheet->task, 0);
    Text *elements = tensor->data, *next = elements;
    Rows rows;
    sheet_open_rows(sheet, &rows, sheet->data);
    while (strings && rows_next(&rows))
        for (size_t i = 0; i < picks->count && sheet_keeps_row(sheet, &rows); i++)
            if (!sheet_continues(sheet, i) ||
                !add_string(&rows, picks->columns[i], strings, next++))
                break;
    if (!rows_close(&rows) || !strings)
        return false;
    for (const char *bytes = strings->bytes; elements < next; bytes += elements++->length)
        elements->bytes = bytes;
    return true;
}

static bool fill(const Source *source, Task *task, Tensor *tensor, bool is_guess) {
    const Picks *picks = &((const CsvSource *)source)->picks;
    if (dtype_in(tensor->dtype, DTYPES_COMPLEX))
        return task_fail(task, ERROR_BAD_DTYPE, NULL, "CSV cannot hold %s: send JSON or .npy",
                         dtype_name(tensor->dtype));
    Filling filling = {picks->sheet, *picks, tensor, is_guess};
    bool done =
        tensor->dtype == DTYPE_STRING
            ? tensor_allocate(task, tensor) && fill_strings(picks, tensor)
            : (dtype_in(tensor->dtype, DTYPES_TIME) || check_numbers(picks, &filling.decimal)) &&
                  tensor_allocate(task, tensor) && sheet_visit(picks->sheet, fill_chunk, &filling);
    if (!done)
        tensor_release(tensor);
    return done;
}

static DType natural_dtype(const Picks *picks) {
    bool is_text = picks->kinds & CELL_TEXT;
    for (const size_t *at = picks->columns; at < picks->columns + picks->count; at++)
        is_text &= picks->sheet->is_text[*at] || !(picks->sheet->kinds[*at] & CELLS_VALUE);
    return is_text ? DTYPE_STRING : picks->kinds == CELL_BOOL ? DTYPE_BOOL : DTYPE_FLOAT64;
}

Source *csv_source(Task *task, Text file, const CsvOptions *options) {
    CsvSource *csv = task_allocate(task, 1, sizeof *csv);
    if (!csv || !sheet_find(&csv->sheet, task, file, options) ||
        !pick_columns(&csv->sheet, &csv->picks))
        return NULL;
    size_t rows = csv->sheet.row_count, columns = csv->picks.count;
    DType dtype = natural_dtype(&csv->picks);
    /* Every cell is text to an op that takes nothing else. And text that an op wants as numbers is
     * best refused by reading it, which names the cell. */
    DTypeSet others = dtype == DTYPE_BOOL ? 0 : DTYPES_STRING | DTYPE_BIT(DTYPE_FLOAT64);
    csv->source = (Source){{options->column.bytes ? 1 : 2, {(int64_t)rows, (int64_t)columns}},
                           dtype,
                           .adapts_to = DTYPE_BIT(dtype) | others,
                           .cost = saturating_add(file.length, rows * columns) * COST_OF_BYTE,
                           .read = fill};
    return &csv->source;
}
