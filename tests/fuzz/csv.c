/* The input is a byte for the dtype, a line of options as in a query, and a file. */
#include "api/codec/csv/cells.h"
#include "api/names.h"
#include "tests/fuzz/files.h"
#include "tests/fuzz/script.h"

static bool take_options(Task *task, Text line, CsvOptions *options) {
    while (line.length > 0) {
        Text value = take_until(&line, "&");
        int option = name_position(take_until(&value, "="), csv_option_names);
        if (option >= 0 && !csv_set_option(task, options, option, value))
            return false;
    }
    return true;
}

/* An empty last column reads back as trailing delimiters, and a NUL at the start as UTF-16. */
static bool should_come_back(const Tensor *tensor) {
    const Text *texts = tensor->data;
    size_t count = tensor_count(tensor);
    return count > 0 &&
           (tensor->dtype != DTYPE_STRING ||
            (cell_kind(texts[count - 1]) != CELL_EMPTY && (texts->length == 0 || *texts->bytes)));
}

void fuzz(Text input) {
    Task task;
    task_start(&task, NULL, 0);
    DType dtype = (DType)(take_byte(&input) % DTYPE_COUNT);
    FormatOptions options = {0};
    Tensor tensor = {0};
    bool done = take_options(&task, take_until(&input, "\n"), &options.csv) &&
                read_file(&task, FORMAT_CSV, input, &options, dtype, &tensor);
    check_verdict(&task, done);
    for (size_t i = 0; done && tensor.dtype == DTYPE_STRING && i < tensor_count(&tensor); i++)
        INSIST(utf8_is_valid(((Text *)tensor.data)[i]), "string %zu", i);
    if (done && should_come_back(&tensor)) {
        options.csv = (CsvOptions){(char)(options.csv.delimiter ? options.csv.delimiter : ','),
                                   (char)(options.csv.decimal ? options.csv.decimal : '.'),
                                   .header = STATED_NO,
                                   .skip_rows = {true, 0},
                                   .skip_footer = {true, 0},
                                   .comment = text_of("")};
        check_round_trip(&task, FORMAT_CSV, &tensor, &options);
    }
    tensor_release(&tensor);
    task_finish(&task);
}
