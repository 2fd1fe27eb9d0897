/* A column's way from cells to its final dtype. A typed column that needs another dtype is printed
 * and read again, so that every format has the same rules of what fits. */
#include "api/codec/table/print.h"
#include "api/codec/table/refusals.h"
#include "core/drivers/common/convert.h"

#include <math.h>
#include <stdio.h>

enum { SHORTEST_COUNT_IN_TEXT = 9 }; /* 20240331 is a date */

static void replace_tensor(DraftColumn *column, Tensor tensor) {
    tensor_release(&column->column.tensor);
    column->column.tensor = tensor;
    column->is_typed = true;
}

static bool keep_as_strings(const Draft *draft, DraftColumn *column) {
    column->is_typed = true;
    column->column.timezone = NULL;
    return tensor_own_strings(draft->task, &column->column.tensor);
}

/* Reads the cells, and reads them again if only the whole column shows the order of its dates. */
static bool make_attempt(Attempt *attempt, Tensor *tensor) {
    Task *task = attempt->draft->task;
    const Tensor *cells = &attempt->column->column.tensor;
    Findings *findings = &attempt->findings;
    if (!cells_parse(task, cells, &attempt->syntax, tensor, findings))
        return false;
    if (findings->flaw || !dtype_in(tensor->dtype, DTYPES_DATETIME))
        return true;
    Signs signs = findings->signs;
    DateOrder orders = attempt->syntax.orders & ~signs;
    bool mixes_counts = signs & SIGN_COUNT && signs & (SIGN_LOCAL | SIGN_OFFSET);
    bool mixes_offsets = signs & SIGN_OFFSET && signs & SIGN_LOCAL && !attempt->syntax.zone;
    if (orders && !(signs & SIGN_AMBIGUOUS) && !mixes_counts && !mixes_offsets)
        return true;
    tensor_release(tensor);
    if (mixes_counts)
        return refuse_mixed_times(attempt, SIGN_COUNT, SIGN_LOCAL | SIGN_OFFSET);
    if (mixes_offsets)
        return refuse_mixed_times(attempt, SIGN_OFFSET, SIGN_LOCAL);
    if (__builtin_popcount(orders) != 1)
        return refuse_date_order(attempt);
    attempt->syntax.orders = orders;
    return cells_parse(task, cells, &attempt->syntax, tensor, findings);
}

static Attempt start_attempt(const Draft *draft, const DraftColumn *column, DType dtype) {
    DateOrder order = draft->options->date_order;
    return (Attempt){draft, column, {dtype, column->decimal, .orders = order ? order : ANY_ORDER}};
}

static const char *zone_shown(const Attempt *attempt) {
    return attempt->findings.signs & SIGN_OFFSET ? "UTC" : NULL;
}

static bool guess(const Draft *draft, DraftColumn *column) {
    Attempt first = {0};
    for (const DType *dtype = column->guesses; *dtype; dtype++) {
        if (*dtype == DTYPE_STRING)
            return keep_as_strings(draft, column);
        Attempt attempt = start_attempt(draft, column, *dtype);
        attempt.syntax.is_guess = true;
        Tensor tensor;
        if (!make_attempt(&attempt, &tensor))
            return false;
        if (attempt.findings.flaw == FLAW_ORDER)
            return refuse_flaw(&attempt);
        bool has_dates = attempt.findings.signs & (SIGN_LOCAL | SIGN_OFFSET);
        if (!attempt.findings.flaw && (has_dates || !dtype_in(*dtype, DTYPES_DATETIME))) {
            replace_tensor(column, tensor);
            column->column.timezone = zone_shown(&attempt);
            return true;
        }
        tensor_release(&tensor);
        first = first.draft ? first : attempt;
    }
    return refuse_flaw(&first);
}

/* Reads the cells as the dtype and the zone of `target`. */
static bool read_as(const Draft *draft, DraftColumn *column, const Column *target) {
    DType dtype = target->tensor.dtype;
    if (dtype == DTYPE_STRING)
        return keep_as_strings(draft, column);
    if (!dtype_in(dtype, DTYPES_PRINTED))
        return task_fail(draft->task, ERROR_BAD_DTYPE, NULL,
                         "column \"%s\" cannot be read as %s: send it in the typed form of JSON",
                         text_label(text_of(column->column.name)).text, dtype_name(dtype));
    const char *zone_name = dtype_in(dtype, DTYPES_DATETIME) ? target->timezone : NULL;
    Zone zone;
    if (zone_name && !zone_find(draft->task, text_of(zone_name), NULL, &zone))
        return false;
    Attempt attempt = start_attempt(draft, column, dtype);
    attempt.syntax.zone = zone_name ? &zone : NULL;
    attempt.is_for_stored = target == column->stored;
    attempt.syntax.is_guess = attempt.is_for_stored && dtype == DTYPE_FLOAT64;
    attempt.syntax.refuses_offsets = attempt.is_for_stored && !zone_name;
    if (!attempt.is_for_stored)
        attempt.syntax.shortest_count = column->holds_numbers ? 1 : SHORTEST_COUNT_IN_TEXT;
    Tensor tensor;
    if (!make_attempt(&attempt, &tensor))
        return false;
    if (attempt.findings.flaw)
        return refuse_flaw(&attempt);
    replace_tensor(column, tensor);
    const Column *stored = column->stored; /* a count is from 1970 in UTC */
    bool counts_in_zone = attempt.findings.signs & SIGN_COUNT && stored && stored->timezone;
    column->column.timezone = zone_name ? zone_name : counts_in_zone ? "UTC" : zone_shown(&attempt);
    return true;
}

static bool convert_durations(const Draft *draft, DraftColumn *column, DType dtype) {
    const Tensor *from = &column->column.tensor;
    Tensor to = {dtype, from->shape};
    if (!tensor_allocate(draft->task, &to))
        return false;
    for (size_t row = 0; row < draft->rows; row++) {
        int64_t ticks = ((const int64_t *)from->data)[row], *converted = tensor_at(&to, row), back;
        if (time_convert(ticks, from->dtype, dtype, converted) &&
            time_convert(*converted, dtype, from->dtype, &back) && back == ticks)
            continue;
        tensor_release(&to);
        bool is_for_stored = column->stored && column->stored->tensor.dtype == dtype;
        return task_fail(draft->task, ERROR_BAD_VALUE, NULL,
                         "row %zu of %s has %s in column \"%s\", which does not fit %s. %s%s",
                         row + 1, draft->title, time_label(ticks, from->dtype).text,
                         text_label(text_of(column->column.name)).text, dtype_name(dtype),
                         is_for_stored ? "" : "Give ",
                         is_for_stored ? widen_advice(column, from->dtype).text
                                       : dtypes_advice(draft, column, from->dtype).text) ||
               (!is_for_stored && offer_dtype(draft, column, from->dtype));
    }
    replace_tensor(column, to);
    return true;
}

/* A large float's shortest digits are not the integer that it is. */
static bool print_exactly(Task *task, const Tensor *floats, Text *cells) {
    for (size_t row = 0; row < tensor_count(floats); row++) {
        double value = ((const double *)floats->data)[row];
        if (!(fabs(value) >= 0x1p53 && fabs(value) < 0x1p64))
            continue;
        char digits[MAX_NUMBER_LENGTH];
        size_t length = (size_t)snprintf(digits, sizeof digits, "%.0f", value);
        cells[row] = (Text){task_copy_string(task, digits, length), length};
        if (!task_continues(task))
            return false;
    }
    return true;
}

static bool turn_into_cells(const Draft *draft, DraftColumn *column, DType wanted) {
    Task *task = draft->task;
    Tensor *tensor = &column->column.tensor, cells;
    bool is_exact = dtype_in(tensor->dtype, DTYPES_FLOAT) && wanted != DTYPE_STRING;
    CellPrinter printer;
    if ((is_exact && !convert_tensor(task, tensor, DTYPE_FLOAT64)) ||
        !cell_printer_start(task, &printer, tensor, column->column.timezone) ||
        !cells_print(task, &printer, "", &cells))
        return false;
    bool done = !is_exact || print_exactly(task, tensor, cells.data);
    column->holds_numbers = dtype_in(tensor->dtype, DTYPES_NUMBER);
    column->decimal = '\0';
    replace_tensor(column, cells);
    return done;
}

static bool convert(const Draft *draft, DraftColumn *column, const Column *target) {
    DType from = column->column.tensor.dtype, to = target->tensor.dtype;
    if (from == to && !column->column.timezone == !target->timezone) {
        column->column.timezone = target->timezone;
        return true;
    }
    if (dtype_in(from, DTYPES_TIMEDELTA) && dtype_in(to, DTYPES_TIMEDELTA))
        return convert_durations(draft, column, to);
    if (dtype_in(from, DTYPES_TIMEDELTA) && target == column->stored)
        return task_fail(
            draft->task, ERROR_BAD_DTYPE, NULL,
            "column \"%s\" of %s is %s, but the table's is %s. To append the counts of "
            "its unit, give %s",
            text_label(text_of(target->name)).text, draft->title, dtype_name(from), dtype_name(to),
            dtypes_advice(draft, column, DTYPE_INT64).text);
    if (dtype_in(from, DTYPES_FLOAT) && to == DTYPE_FLOAT64)
        return convert_tensor(draft->task, &column->column.tensor, to);
    return (from == DTYPE_STRING || turn_into_cells(draft, column, to)) &&
           read_as(draft, column, target);
}

bool draft_settle(const Draft *draft, DraftColumn *column) {
    Column *now = &column->column;
    if (column->declared &&
        !read_as(draft, column, &(Column){now->name, now->timezone, {column->declared}}))
        return false;
    if (column->stated) {
        bool keeps_zone = dtype_in(column->stated, DTYPES_DATETIME);
        Column stated = {now->name, keeps_zone ? now->timezone : NULL, {column->stated}};
        if (!(column->is_typed ? convert : read_as)(draft, column, &stated))
            return false;
    }
    if (column->stored)
        return (column->is_typed ? convert : read_as)(draft, column, column->stored);
    return column->is_typed || guess(draft, column);
}
