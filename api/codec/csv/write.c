#include "api/codec/csv/csv.h"
#include "api/codec/number/print.h"
#include "api/errors.h"
#include "core/number/read.h"
#include "core/runtime/budget.h"

#include <csv.h>

enum { BLOCK = 1024 }; /* cells printed at a time */

typedef struct Printing {
    Task *task;
    Rope *rope;
    const Tensor *tensor;
    size_t width;
    char delimiter, decimal;
    NumberStyle style;
    size_t nulls; /* in the present row, so far */
} Printing;

/* Turns a block of JSON's numbers into cells. Quotes stay only around a decimal mark that is also
 * the delimiter. JSON's null is an empty cell, which is quoted where a reader would pass over it:
 * at the end of a row of such cells, or between spaces. */
static bool print_numbers(Printing *printing, size_t first, size_t count) {
    char json[BLOCK * MAX_ELEMENT_LENGTH + PRINT_SLACK],
        cells[BLOCK * (MAX_ELEMENT_LENGTH + 2) + 1];
    const Tensor *tensor = printing->tensor;
    const char *end =
        numbers_print(json, tensor_at(tensor, first), tensor->dtype, count, printing->style);
    bool quotes = printing->decimal == printing->delimiter && dtype_in(tensor->dtype, DTYPES_FLOAT);
    char decimal = (char)(dtype_in(tensor->dtype, DTYPES_TIME) ? '.' : printing->decimal);
    size_t column = first % printing->width;
    char *out = cells;
    *out = '"';
    out += quotes;
    for (const char *at = json; at < end; at++) {
        if (printing->style.non_finite_as_null && *at == 'n') {
            at += strlen("null");
            if (!quotes && (++printing->nulls == printing->width || printing->delimiter == ' ')) {
                *out++ = '"';
                *out++ = '"';
            }
        }
        if (*at != ',') {
            *out = (char)(*at == '.' ? decimal : *at);
            out += *at != '"';
            continue;
        }
        column = column + 1 == printing->width ? 0 : column + 1;
        printing->nulls = column ? printing->nulls : 0;
        *out = '"';
        out += quotes;
        *out++ = (char)(column ? printing->delimiter : '\n');
        *out = '"';
        out += quotes && at + 1 < end;
    }
    return rope_append(printing->task, printing->rope, cells, (size_t)(out - cells));
}

/* Whether a spreadsheet might run it. Some trim a cell first. */
static bool is_like_formula(Text text) {
    size_t at = 0;
    while (at < text.length && (text.bytes[at] == ' ' || text.bytes[at] == '\n'))
        at++;
    return at < text.length && text.bytes[at] && strchr("=+-@\t\r", text.bytes[at]) &&
           !number_is_well_formed(text);
}

char *csv_put_text(char *out, Text text) {
    size_t guard = is_like_formula(text);
    size_t quoted =
        csv_write(out + guard, csv_text_room(text) - 1, text.length ? text.bytes : "", text.length);
    if (guard)
        memcpy(out, (char[]){'"', '\''}, 2);
    return out + guard + quoted;
}

static bool print_string(const Printing *printing, size_t index) {
    Text text = ((const Text *)printing->tensor->data)[index];
    size_t quoted = csv_write(NULL, 0, text.length ? text.bytes : "", text.length);
    char *out = rope_reserve(printing->task, printing->rope, is_like_formula(text) + quoted + 1);
    if (out)
        *csv_put_text(out, text) =
            (char)((index + 1) % printing->width ? printing->delimiter : '\n');
    return out != NULL;
}

static bool print_cells(Printing *printing) {
    size_t count = tensor_count(printing->tensor), least = 2 * count;
    bool is_text = printing->tensor->dtype == DTYPE_STRING;
    for (size_t i = 0; is_text && i < count; i++) /* many may share the same bytes */
        least = saturating_add(least, ((const Text *)printing->tensor->data)[i].length);
    bool done = budget_could_fit(printing->task, least);
    for (size_t i = 0; done && i < count; i += is_text ? 1 : BLOCK)
        done = task_continues(printing->task) &&
               (is_text ? print_string(printing, i)
                        : print_numbers(printing, i, min_size(BLOCK, count - i)));
    return done;
}

bool csv_write_tensor(Task *task, Rope *rope, const Tensor *tensor, const CsvOptions *options) {
    const Shape *shape = &tensor->shape;
    if (dtype_in(tensor->dtype, DTYPES_COMPLEX))
        return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                         "CSV cannot hold %s: take a part with real, imag or abs, or ask for JSON",
                         dtype_name(tensor->dtype));
    if (shape->rank > 2)
        return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                         "CSV holds rank 0 to 2, but the result has shape %s: reshape it, or ask "
                         "for JSON",
                         shape_label(shape).text);
    Printing printing = {task,
                         rope,
                         tensor,
                         shape->rank == 2 ? (size_t)shape->dims[1] : 1,
                         csv_answer_delimiter(options),
                         options->decimal,
                         {.non_finite_as_null = options->nonfinite_is_null}};
    if (!printing.decimal)
        printing.decimal = '.';
    if (printing.width > 0)
        return print_cells(&printing);
    size_t rows = (size_t)shape->dims[0];
    char *lines = rope_reserve(task, rope, rows);
    return lines && memset(lines, '\n', rows);
}
