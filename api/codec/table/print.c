#include "api/codec/table/print.h"

#include "core/drivers/common/convert.h"
#include "core/runtime/pool.h"

#include <math.h>

enum { PRINTED_AT_ONCE = 1024 };

bool cell_printer_start(Task *task, CellPrinter *printer, const Tensor *tensor,
                        const char *zone_name) {
    *printer = (CellPrinter){tensor, zone_name != NULL};
    if (!dtype_in(tensor->dtype, DTYPES_PRINTED | DTYPES_STRING))
        return task_fail(task, ERROR_BAD_DTYPE, NULL,
                         "a column of %s has no form as text: use the typed form of JSON",
                         dtype_name(tensor->dtype));
    return !zone_name || zone_find(task, text_of(zone_name), NULL, &printer->cursor.zone);
}

bool cell_is_missing(const Tensor *tensor, size_t row) {
    if (tensor->dtype == DTYPE_FLOAT64)
        return isnan(((const double *)tensor->data)[row]);
    if (tensor->dtype == DTYPE_STRING)
        return ((const Text *)tensor->data)[row].length == 0;
    if (dtype_in(tensor->dtype, DTYPES_TIME))
        return ((const int64_t *)tensor->data)[row] == NAT;
    return dtype_in(tensor->dtype, DTYPES_FLOAT) && isnan(tensor_real(tensor, row));
}

char *cell_print(char *out, CellPrinter *printer, size_t row) {
    DType dtype = printer->tensor->dtype;
    const void *element = tensor_at(printer->tensor, row);
    if (dtype_in(dtype, DTYPES_DATETIME)) {
        int64_t ticks = *(const int64_t *)element;
        return printer->has_zone ? zone_print(out, &printer->cursor, ticks, time_unit(dtype))
                                 : time_print(out, ticks, time_unit(dtype));
    }
    char *end =
        numbers_print_singly(out, element, dtype_underlying(dtype), 1, (NumberStyle){0}) - 1;
    if (*out != '"')
        return end;
    memmove(out, out + 1, (size_t)(end - out - 2)); /* JSON quotes what is not finite */
    return end - 2;
}

typedef struct Printing {
    Task *task;
    const CellPrinter *printer;
    const char *missing;
    Text *texts;
    pthread_mutex_t lock; /* over the task's arena */
} Printing;

static bool print_piece(void *context, size_t begin, size_t end) {
    Printing *printing = context;
    CellPrinter printer = *printing->printer;
    char scratch[PRINTED_AT_ONCE * MAX_CELL_LENGTH], *out = scratch;
    for (size_t row = begin; row < end; row++) {
        const char *start = out;
        out = cell_is_missing(printer.tensor, row) ? stpcpy(out, printing->missing)
                                                   : cell_print(out, &printer, row);
        printing->texts[row].length = (size_t)(out - start);
    }
    size_t length = (size_t)(out - scratch);
    char *kept = task_allocate_shared(printing->task, length + 1, &printing->lock);
    if (!kept)
        return false;
    memcpy(kept, scratch, length);
    for (size_t row = begin; row < end; kept += printing->texts[row++].length)
        printing->texts[row].bytes = kept;
    return true;
}

bool cells_print(Task *task, const CellPrinter *printer, const char *missing, Tensor *texts) {
    *texts = (Tensor){DTYPE_STRING, printer->tensor->shape};
    if (!tensor_allocate(task, texts))
        return false;
    Printing printing = {task, printer, missing, texts->data, PTHREAD_MUTEX_INITIALIZER};
    if (parallel_for(task, tensor_count(texts), PRINTED_AT_ONCE, print_piece, &printing))
        return true;
    tensor_release(texts);
    return false;
}
