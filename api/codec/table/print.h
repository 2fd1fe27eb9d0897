/* One cell of a column as text. */
#pragma once

#include "api/codec/number/print.h"
#include "core/tensor/tensor.h"
#include "core/time/zone.h"

#define DTYPES_PRINTED (DTYPES_BOOL | DTYPES_NUMBER | DTYPES_TIME)

enum { MAX_CELL_LENGTH = MAX_TIME_LENGTH + PRINT_SLACK };

/* For one thread. */
typedef struct CellPrinter {
    const Tensor *tensor;
    bool has_zone;
    ZoneCursor cursor;
} CellPrinter;

/* Fails for a dtype that is neither a string nor among DTYPES_PRINTED. `zone_name` may be NULL. */
bool cell_printer_start(Task *task, CellPrinter *printer, const Tensor *tensor,
                        const char *zone_name);

/* Whether it is NaN, NaT or "". */
bool cell_is_missing(const Tensor *tensor, size_t row);

/* Writes an element of DTYPES_PRINTED with no quotes, and returns the end. */
char *cell_print(char *out, CellPrinter *printer, size_t row);

/* Makes a string tensor of the same shape, with `missing` for NaN and NaT. Its bytes are in the
 * arena. */
bool cells_print(Task *task, const CellPrinter *printer, const char *missing, Tensor *texts);
