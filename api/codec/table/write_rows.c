#include "api/codec/table/write_rows.h"

#include "api/codec/table/print.h"
#include "core/runtime/budget.h"
#include "core/runtime/pool.h"

enum { CELLS_IN_PIECE = 4096, ROW_SLACK = 4 };

typedef struct Writing {
    Task *task;
    Format format;
    NumberStyle style;
    char delimiter, decimal;
    size_t width, rows, grain;
    CellPrinter *printers;
    Text *leads; /* what stands before each column's cell: a delimiter, or a key */
    Text *pieces;
    pthread_mutex_t lock; /* over the task's arena */
} Writing;

static char *put_json_cell(const Writing *writing, char *out, CellPrinter *printer, size_t row) {
    const Tensor *tensor = printer->tensor;
    if (cell_is_missing(tensor, row))
        return stpcpy(out, "null");
    if (tensor->dtype == DTYPE_STRING)
        return put_quoted(out, ((const Text *)tensor->data)[row]);
    if (!dtype_in(tensor->dtype, DTYPES_DATETIME)) {
        DType dtype = dtype_underlying(tensor->dtype);
        return numbers_print_singly(out, tensor_at(tensor, row), dtype, 1, writing->style) - 1;
    }
    return stpcpy(cell_print(stpcpy(out, "\""), printer, row), "\"");
}

static char *put_csv_float(const Writing *writing, char *out, CellPrinter *printer, size_t row) {
    const char *quote = writing->decimal == writing->delimiter ? "\"" : "";
    char *start = stpcpy(out, quote), *end = cell_print(start, printer, row);
    if (writing->style.non_finite_as_null && end[-1] == 'y') /* Infinity */
        return out;
    char *point = memchr(start, '.', (size_t)(end - start));
    if (point)
        *point = writing->decimal;
    return stpcpy(end, quote);
}

/* An empty cell is quoted where a reader would pass over it: in an empty row, or between spaces. */
static char *put_csv_cell(const Writing *writing, char *out, CellPrinter *printer, size_t row,
                          bool ends_empty_row) {
    const Tensor *tensor = printer->tensor;
    char *end = cell_is_missing(tensor, row)    ? out
                : tensor->dtype == DTYPE_STRING ? csv_put_text(out, ((Text *)tensor->data)[row])
                : dtype_in(tensor->dtype, DTYPES_FLOAT) ? put_csv_float(writing, out, printer, row)
                                                        : cell_print(out, printer, row);
    return end == out && (ends_empty_row || writing->delimiter == ' ') ? stpcpy(out, "\"\"") : end;
}

static char *put_row(const Writing *writing, char *out, CellPrinter *printers, size_t row) {
    const char *start = out;
    for (size_t i = 0; i < writing->width; i++) {
        out = mempcpy(out, writing->leads[i].bytes, writing->leads[i].length);
        bool ends_empty_row = i + 1 == writing->width && out == start + i;
        out = writing->format == FORMAT_CSV
                  ? put_csv_cell(writing, out, &printers[i], row, ends_empty_row)
                  : put_json_cell(writing, out, &printers[i], row);
    }
    return stpcpy(out, writing->format == FORMAT_CSV      ? "\n"
                       : writing->format == FORMAT_NDJSON ? "}\n"
                       : row + 1 < writing->rows          ? "},"
                                                          : "}");
}

/* The bytes of these rows' keys and texts, and so the least that they take. */
static size_t text_bytes(const Writing *writing, size_t begin, size_t end) {
    size_t bytes = 0;
    for (size_t i = 0; i < writing->width; i++) {
        const Tensor *tensor = writing->printers[i].tensor;
        bytes = saturating_add(bytes, (end - begin) * writing->leads[i].length);
        for (size_t row = begin; tensor->dtype == DTYPE_STRING && row < end; row++)
            bytes = saturating_add(bytes, ((const Text *)tensor->data)[row].length);
    }
    return bytes;
}

static size_t room_for(const Writing *writing, size_t begin, size_t end) {
    size_t room = (end - begin) * (writing->width * MAX_CELL_LENGTH + ROW_SLACK);
    for (size_t i = 0; i < writing->width; i++) {
        const Tensor *tensor = writing->printers[i].tensor;
        room += (end - begin) * writing->leads[i].length;
        for (size_t row = begin; tensor->dtype == DTYPE_STRING && row < end; row++) {
            Text text = ((const Text *)tensor->data)[row];
            room += writing->format == FORMAT_CSV ? csv_text_room(text) : quoted_length(text);
        }
    }
    return room;
}

static bool write_piece(void *context, size_t begin, size_t end) {
    Writing *writing = context;
    size_t printers = writing->width * sizeof(CellPrinter); /* each thread needs its own */
    Buffer *scratch = buffer_new(writing->task, printers + room_for(writing, begin, end));
    if (!scratch)
        return false;
    char *start = mempcpy(scratch->bytes, writing->printers, printers), *out = start;
    for (size_t row = begin; row < end; row++)
        out = put_row(writing, out, scratch->bytes, row);
    size_t length = (size_t)(out - start);
    char *kept = task_allocate_shared(writing->task, length, &writing->lock);
    if (kept)
        writing->pieces[begin / writing->grain] = (Text){memcpy(kept, start, length), length};
    buffer_release(scratch);
    return kept != NULL;
}

static bool set_key(Writing *writing, size_t column, Text name) {
    char *key = task_allocate_raw(writing->task, quoted_length(name) + sizeof "{:");
    if (!key)
        return false;
    const char *end = stpcpy(put_quoted(stpcpy(key, column ? "," : "{"), name), ":");
    writing->leads[column] = (Text){key, (size_t)(end - key)};
    return true;
}

static bool print_name(Writing *writing, Rope *rope, size_t column, Text name) {
    writing->leads[column] = (Text){&writing->delimiter, column > 0};
    char *cell = task_allocate_raw(writing->task, csv_text_room(name) + 1);
    if (!cell)
        return false;
    char *end = csv_put_text(cell, name);
    *end++ = (char)(column + 1 < writing->width ? writing->delimiter : '\n');
    return rope_append(writing->task, rope, cell, (size_t)(end - cell));
}

static bool start_columns(Writing *writing, Rope *rope, const Columns *columns) {
    Task *task = writing->task;
    writing->printers = task_allocate(task, columns->count, sizeof *writing->printers);
    writing->leads = task_allocate(task, columns->count, sizeof *writing->leads);
    bool done = writing->printers && writing->leads;
    for (size_t i = 0; done && i < columns->count; i++) {
        const Column *column = &columns->items[i];
        done = cell_printer_start(task, &writing->printers[i], &column->tensor, column->timezone) &&
               (writing->format == FORMAT_CSV ? print_name(writing, rope, i, text_of(column->name))
                                              : set_key(writing, i, text_of(column->name)));
    }
    return done;
}

bool write_rows(Task *task, Rope *rope, Format format, NumberStyle style, const CsvOptions *csv,
                const Columns *columns) {
    Writing writing = {task,
                       format,
                       style,
                       csv_answer_delimiter(csv),
                       (char)(csv->decimal ? csv->decimal : '.'),
                       columns->count,
                       (size_t)columns_rows(columns),
                       .grain = max_size(1, CELLS_IN_PIECE / max_size(1, columns->count)),
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    bool is_array = format == FORMAT_JSON;
    if ((is_array && !rope_print(task, rope, "[")) || !start_columns(&writing, rope, columns) ||
        !budget_could_fit(task, text_bytes(&writing, 0, writing.rows)))
        return false;
    if (writing.rows > 0 &&
        !((writing.pieces = rope_add_pieces(task, rope, divide_up(writing.rows, writing.grain))) &&
          parallel_for(task, writing.rows, writing.grain, write_piece, &writing)))
        return false;
    return !is_array || rope_print(task, rope, "]");
}
