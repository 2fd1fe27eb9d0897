#include "api/codec/table/refusals.h"

#include "api/codec/common/offers.h"

static size_t row_number(const Draft *draft, size_t row) {
    return draft->row_number ? draft->row_number(draft, row) : row + 1;
}

static Label cell_label(const Attempt *attempt, size_t row) {
    return text_label(draft_cells(attempt->column)[row]);
}

/* `row 3 of the CSV has "1.5" in column "v"`, which may be longer than a label. */
#define CELL_FORMAT "row %zu of %s has \"%s\" in column \"%s\""
#define CELL_VALUES(attempt, row)                                                                  \
    row_number((attempt)->draft, row), (attempt)->draft->title, cell_label(attempt, row).text,     \
        text_label(text_of((attempt)->column->column.name)).text

bool offer_dtype(const Draft *draft, const DraftColumn *column, DType dtype) {
    OptionList list = {0};
    for (size_t i = 0; i < draft->count; i++) {
        const DraftColumn *each = draft->columns[i];
        if (each != column && !each->stated)
            continue;
        option_list_add(&list, text_of(each->column.name));
        option_list_extend(&list, text_of(":"));
        option_list_extend(&list, text_of(dtype_name(each == column ? dtype : each->stated)));
    }
    return offer_list(draft->task, "dtypes", &list);
}

/* A stored column keeps its dtype, whatever the rows are first read as. */
static bool offer_for_new_column(const Attempt *attempt, DType dtype) {
    return !attempt->is_for_stored && offer_dtype(attempt->draft, attempt->column, dtype);
}

static Label string_advice(const Attempt *attempt) {
    return dtypes_advice(attempt->draft, attempt->column, DTYPE_STRING);
}

/* The first dtype that holds all the cells, and is wider than the one that was tried. */
static DType wider_dtype(const Attempt *attempt) {
    static const DType numbers[] = {DTYPE_INT64, DTYPE_FLOAT64, 0};
    static const DType times[] = {DTYPE_DATETIME_MICRO, DTYPE_DATETIME_NANO, 0};
    CellSyntax syntax = attempt->syntax;
    if (dtype_in(syntax.dtype, DTYPES_TIMEDELTA) || attempt->findings.signs & SIGN_COUNT)
        return DTYPE_STRING;
    const DType *next =
        dtype_in(syntax.dtype, DTYPES_DATETIME)
            ? times
            : numbers + dtype_in(syntax.dtype, DTYPES_FLOAT | DTYPE_BIT(DTYPE_UINT64));
    for (Findings findings; (syntax.dtype = *next); next++) {
        Tensor tensor;
        syntax.is_guess = syntax.dtype == DTYPE_FLOAT64;
        bool done = cells_parse(attempt->draft->task, &attempt->column->column.tensor, &syntax,
                                &tensor, &findings);
        tensor_release(&tensor);
        if (done && !findings.flaw)
            return syntax.dtype;
    }
    return DTYPE_STRING;
}

static const char *flaw_reason(const Attempt *attempt) {
    static const char *const reasons[] = {
        [FLAW_KIND] = "it is not a number",
        [FLAW_MISSING] = "it is missing, which only a float, a time or a string can be",
        [FLAW_FRACTION] = "it is not whole",
        [FLAW_RANGE] = "it is out of range",
        [FLAW_DIGITS] = "it would lose digits",
        [FLAW_TOO_FINE] = "it needs a finer unit",
    };
    Flaw flaw = attempt->findings.flaw;
    if (attempt->syntax.dtype == DTYPE_BOOL && flaw != FLAW_MISSING)
        return "it is neither true nor false";
    return flaw == FLAW_KIND && dtype_in(attempt->syntax.dtype, DTYPES_DATETIME)
               ? "it is not a date"
               : reasons[flaw];
}

static bool may_count_time(const Attempt *attempt) {
    return attempt->findings.flaw == FLAW_KIND && attempt->column->holds_numbers &&
           !attempt->syntax.shortest_count && dtype_in(attempt->syntax.dtype, DTYPES_DATETIME);
}

/* Since 1973 a count of milliseconds has had at least twelve digits. */
static DType counted_dtype(const Attempt *attempt) {
    return draft_cells(attempt->column)[attempt->findings.row].length < 12 ? DTYPE_DATETIME_SECOND
                                                                           : DTYPE_DATETIME_MILLI;
}

/* The advice for a cell that may only be written in another way than was expected. */
static Label other_reading(const Attempt *attempt) {
    const DraftColumn *column = attempt->column;
    Label advice = {""};
    Flaw flaw = attempt->findings.flaw;
    if (flaw == FLAW_DIGITS)
        label_append(&advice, " To round it, give %s.",
                     dtypes_advice(attempt->draft, column, DTYPE_FLOAT64).text);
    else if (may_count_time(attempt))
        label_append(&advice, " If it counts %sseconds since 1970, give %s.",
                     counted_dtype(attempt) == DTYPE_DATETIME_MILLI ? "milli" : "",
                     dtypes_advice(attempt->draft, column, counted_dtype(attempt)).text);
    else if (flaw == FLAW_KIND && column->decimal)
        label_append(&advice, " If it marks a missing value, list it in the option missing.");
    return advice;
}

static bool refuse_misfit(const Attempt *attempt) {
    DType dtype = wider_dtype(attempt);
    Label wider = attempt->is_for_stored ? widen_advice(attempt->column, dtype)
                                         : dtypes_advice(attempt->draft, attempt->column, dtype);
    return task_fail(attempt->draft->task, ERROR_BAD_VALUE, NULL,
                     CELL_FORMAT ", which does not fit %s: %s. %s%s.%s",
                     CELL_VALUES(attempt, attempt->findings.row), dtype_name(attempt->syntax.dtype),
                     flaw_reason(attempt), attempt->is_for_stored ? "" : "Give ", wider.text,
                     other_reading(attempt).text) ||
           offer_for_new_column(attempt, dtype) ||
           (attempt->findings.flaw == FLAW_DIGITS &&
            offer_for_new_column(attempt, DTYPE_FLOAT64)) ||
           (may_count_time(attempt) &&
            offer_dtype(attempt->draft, attempt->column, counted_dtype(attempt)));
}

static bool refuse_time(const Attempt *attempt, const char *fault) {
    return task_fail(attempt->draft->task, ERROR_BAD_VALUE, NULL, CELL_FORMAT ", which %s",
                     CELL_VALUES(attempt, attempt->findings.row), fault);
}

bool refuse_flaw(const Attempt *attempt) {
    switch (attempt->findings.flaw) {
    case FLAW_ORDER:
        return refuse_time(attempt, "is no date in the date_order that is given: give another");
    case FLAW_OFFSET:
        return refuse_time(attempt, "has an offset or a zone, but the stored column has none: send "
                                    "times with none, or PUT the whole table with offsets");
    case FLAW_CLOCK_CHANGE:
        return refuse_time(attempt, "a change of the clocks skips or repeats in the column's zone: "
                                    "send it with its offset");
    default:
        return refuse_misfit(attempt);
    }
}

static size_t find_sign(const Attempt *attempt, Signs signs) {
    return cells_find_sign(&attempt->column->column.tensor, &attempt->syntax, signs);
}

static bool refuse_pair(const Attempt *attempt, size_t one, size_t other, const char *expected) {
    return task_fail(attempt->draft->task, ERROR_BAD_VALUE, NULL,
                     CELL_FORMAT ", but row %zu has \"%s\": expected %s. Mend the file, or give %s",
                     CELL_VALUES(attempt, one), row_number(attempt->draft, other),
                     cell_label(attempt, other).text, expected, string_advice(attempt).text) ||
           offer_for_new_column(attempt, DTYPE_STRING);
}

bool refuse_date_order(const Attempt *attempt) {
    static const char *const meanings[] = {"day", "month", "year"}, *const names[] = {"dmy", "mdy",
                                                                                      "ymd"};
    Signs possible = ANY_ORDER & ~attempt->findings.signs;
    if (!possible)
        return refuse_pair(attempt, find_sign(attempt, ORDER_MDY), find_sign(attempt, ORDER_DMY),
                           "one order of day, month and year throughout");
    Label orders = {""};
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (possible & 1U << i)
            label_append(&orders, "date_order=%s if the %s is first, ", names[i], meanings[i]);
    size_t row = find_sign(attempt, SIGN_AMBIGUOUS);
    task_record_error(attempt->draft->task, ERROR_BAD_VALUE, NULL,
                      CELL_FORMAT ", which can be read as different dates. Give %sor %s",
                      CELL_VALUES(attempt, row), orders.text,
                      attempt->is_for_stored ? "dates such as 2024-03-31"
                                             : string_advice(attempt).text);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (possible & 1U << i)
            offer_word(attempt->draft->task, "date_order", names[i]);
    return offer_for_new_column(attempt, DTYPE_STRING);
}

bool refuse_mixed_times(const Attempt *attempt, Signs one, Signs other) {
    return refuse_pair(attempt, find_sign(attempt, one), find_sign(attempt, other),
                       one == SIGN_COUNT ? "counts of the unit or dates, and not both"
                                         : "an offset on every time or on none");
}
