/* The input is a byte for the format and the order of dates, a line for `dtypes`, and a file. The
 * byte may also have the file's last half repeated until it is read in several stretches. */
#include "api/codec/table/table.h"

#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/script.h"

#define LONG_FILE (140 * KIB)

static void check_columns(const Columns *columns) {
    INSIST(columns->count > 0 && columns->count <= MAX_COLUMNS, "%zu columns", columns->count);
    for (size_t i = 0; i < columns->count; i++) {
        const Column *column = &columns->items[i];
        const Tensor *tensor = &column->tensor;
        INSIST(*column->name && utf8_is_valid(text_of(column->name)), "the name of column %zu", i);
        INSIST(tensor->shape.rank == 1 && tensor->shape.dims[0] == columns_rows(columns),
               "the shape of column %zu", i);
        INSIST(!column->timezone || dtype_in(tensor->dtype, DTYPES_DATETIME), "zone %zu", i);
        for (size_t j = 0; j < i; j++)
            INSIST(strcmp(column->name, columns->items[j].name) != 0, "%s twice", column->name);
        for (size_t row = 0; tensor->dtype == DTYPE_STRING && row < tensor_count(tensor); row++)
            INSIST(utf8_is_valid(((Text *)tensor->data)[row]), "row %zu of column %zu", row, i);
    }
}

static bool write_table(Task *task, Format format, const Columns *columns, Text *file) {
    Rope rope = {0};
    return table_write(task, &rope, format, (JsonStyle){0}, &(FormatOptions){0}, columns) &&
           rope_join(task, &rope, file);
}

/* What is written can be appended to the table, and is then written in the same way. */
static void check_comes_back(Task *task, Format format, const Columns *columns) {
    FormatOptions options = {.table.stored = format == FORMAT_JSON ? NULL : columns};
    Columns copy = {0};
    Text written, rewritten;
    if (write_table(task, format, columns, &written) &&
        table_read(task, &(File){format, written}, &options, &copy) &&
        write_table(task, format, &copy, &rewritten))
        INSIST(text_equals(written, rewritten), "%.300s became %.300s", written.bytes,
               rewritten.bytes);
    else
        INSIST(task->error.code == ERROR_TOO_LARGE || task->error.code == ERROR_OVERLOADED ||
                   strstr(task->error.detail, "has no form as text"),
               "%s", task->error.detail);
    columns_release(&copy);
    task_clear_error(task);
}

/* In a buffer of its own, so that a read past either end is seen. */
static Buffer *make_file(Task *task, Text text, bool is_long) {
    Text half = {text.bytes + text.length / 2, text.length - text.length / 2};
    size_t repeats = is_long && half.length > 0 ? LONG_FILE / half.length : 0;
    Buffer *file = buffer_new(task, text.length + repeats * half.length);
    char *out = file ? mempcpy(file->bytes, text.bytes, text.length) : NULL;
    while (out && repeats-- > 0)
        out = mempcpy(out, half.bytes, half.length);
    return file;
}

void fuzz(Text input) {
    Task task;
    task_start(&task, NULL, 0);
    unsigned choice = take_byte(&input);
    FormatOptions options = {.table = {take_until(&input, "\n"), (1 << choice / 2 % 4) / 2}};
    Buffer *file = make_file(&task, input, choice >= 248);
    Columns columns = {0};
    bool done =
        file &&
        table_read(&task, &(File){choice % 2 ? FORMAT_JSON : FORMAT_CSV, {file->bytes, file->size}},
                   &options, &columns);
    buffer_release(file);
    check_verdict(&task, done);
    if (done) {
        check_columns(&columns);
        check_comes_back(&task, FORMAT_JSON, &columns);
        check_comes_back(&task, FORMAT_NDJSON, &columns);
    }
    columns_release(&columns);
    task_finish(&task);
}
