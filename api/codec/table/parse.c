#include "api/codec/table/parse.h"

#include "api/codec/common/dates.h"
#include "api/codec/csv/cells.h"
#include "api/codec/kernels/decimals.h"
#include "core/number/read.h"
#include "core/runtime/pool.h"

#include <math.h>
#include <stdlib.h>

enum { BATCH = 256, MAX_BATCHED_LENGTH = 32 };
enum { CELLS_IN_PIECE = 16 * BATCH, MAX_NUMERAL_LENGTH = 1024, FLAW_BITS = 8 };

static bool is_absent(Text cell) {
    return cell_kind(cell) & (CELL_EMPTY | CELL_MISSING);
}

/* Whether a float that was written as an int64 is another number. */
static bool rounds_integer(Text number, double value) {
    int64_t exact;
    return fabs(value) >= 0x1p53 && !memchr(number.bytes, '.', number.length) &&
           !memchr(number.bytes, 'e', number.length) && !memchr(number.bytes, 'E', number.length) &&
           number_read(&exact, DTYPE_INT64, number, false) == FITS && (int128_t)value != exact;
}

static Flaw parse_numeral(const CellSyntax *syntax, Text number, void *element) {
    static const Flaw flaws[] = {[FIT_NOT_A_NUMBER] = FLAW_KIND,
                                 [FIT_NOT_WHOLE] = FLAW_FRACTION,
                                 [FIT_OUT_OF_RANGE] = FLAW_RANGE,
                                 [FIT_LOSES_DIGITS] = FLAW_DIGITS};
    Flaw flaw =
        flaws[number_read(element, dtype_underlying(syntax->dtype), number, syntax->is_guess)];
    if (!flaw && syntax->is_guess && syntax->dtype == DTYPE_FLOAT64 &&
        rounds_integer(number, *(double *)element))
        return FLAW_DIGITS;
    return flaw == FLAW_FRACTION && text_is(number, "NaN") ? FLAW_MISSING : flaw;
}

static Flaw parse_number(const CellSyntax *syntax, Text cell, void *element) {
    Flaw flaw = syntax->decimal == ',' ? FLAW_KIND : parse_numeral(syntax, cell, element);
    if (flaw != FLAW_KIND || cell.length > MAX_NUMERAL_LENGTH ||
        (!syntax->decimal && cell_kind(cell) & (CELL_UNSURE_COMMA | CELL_GROUPED)))
        return flaw;
    char room[MAX_NUMERAL_LENGTH + RESPELLING_SLACK];
    char decimal = (char)(syntax->decimal ? syntax->decimal : '.');
    return parse_numeral(syntax, cell_respelled(room, cell, decimal), element);
}

static bool is_nat(Text cell) {
    return text_equals_in_any_case(cell, text_of("NaT")) || is_absent(cell);
}

static Flaw parse_duration(const CellSyntax *syntax, Text cell, int64_t *ticks) {
    *ticks = NAT;
    return is_nat(cell) ? FLAW_NONE : parse_number(syntax, cell, ticks);
}

/* False if a change of the clocks skips that time or repeats it. */
static bool find_offset(ZoneCursor *cursor, const CivilTime *civil, int *offset) {
    int64_t local;
    if (!time_from_civil(civil, 0, TIME_SECOND, &local) || llabs(local) > INT64_MAX / 2)
        return false;
    int before = zone_offset(cursor, local - SECONDS_PER_DAY);
    int after = zone_offset(cursor, local + SECONDS_PER_DAY);
    bool is_before = zone_offset(cursor, local - before) == before;
    bool is_after = zone_offset(cursor, local - after) == after;
    *offset = is_before ? before : after;
    return is_before != is_after || (is_before && before == after);
}

static Flaw count_ticks(const WrittenTime *time, DType dtype, int64_t *ticks) {
    TimeUnit unit = time_unit(dtype);
    if (!time_from_civil(&time->civil, time->offset, unit, ticks))
        return FLAW_RANGE;
    if (unit >= TIME_SECOND)
        return time->civil.nanosecond && time->civil.nanosecond % nanos_per_tick(unit)
                   ? FLAW_TOO_FINE
                   : FLAW_NONE;
    int64_t seconds, floored;
    if (!time_from_civil(&time->civil, time->offset, TIME_SECOND, &seconds) ||
        !time_convert(*ticks, dtype, DTYPE_DATETIME_SECOND, &floored))
        return FLAW_RANGE;
    return time->civil.nanosecond || floored != seconds ? FLAW_TOO_FINE : FLAW_NONE;
}

/* What is a date only in a column that is known to be of dates: 2024, 20240331 or -0044-03-15. */
static bool scan_bare_date(Text cell, WrittenTime *time) {
    if (cell.length == 8 && cell_kind(cell) == CELL_WHOLE) {
        const char *d = cell.bytes;
        char spelt[] = {d[0], d[1], d[2], d[3], '-', d[4], d[5], '-', d[6], d[7]};
        return time_scan_iso((Text){spelt, sizeof spelt}, time);
    }
    return time_scan_iso(cell, time) && (time->unit > TIME_YEAR || cell.length == 4);
}

static Flaw parse_time(const CellSyntax *syntax, ZoneCursor *cursor, Text cell, int64_t *ticks,
                       Signs *signs) {
    Date date;
    if (!date_scan(cell, syntax->orders, &date)) {
        *ticks = NAT;
        if (is_nat(cell))
            return FLAW_NONE;
        if (syntax->shortest_count && cell.length >= syntax->shortest_count &&
            number_is_well_formed(cell)) {
            *signs |= SIGN_COUNT;
            return parse_numeral(syntax, cell, ticks);
        }
        date = (Date){.orders = ANY_ORDER};
        if (syntax->is_guess || !scan_bare_date(cell, &date.time))
            return FLAW_KIND;
    }
    *signs |= (ANY_ORDER & ~date.orders) | (date.is_ambiguous ? SIGN_AMBIGUOUS : 0) |
              (date.time.has_offset ? SIGN_OFFSET : SIGN_LOCAL);
    if (!(date.orders & syntax->orders))
        return FLAW_ORDER;
    if (date.time.has_offset && syntax->refuses_offsets)
        return FLAW_OFFSET;
    if (!date.time.has_offset && syntax->zone &&
        !find_offset(cursor, &date.time.civil, &date.time.offset))
        return FLAW_CLOCK_CHANGE;
    return count_ticks(&date.time, syntax->dtype, ticks);
}

static ZoneCursor cursor_for(const CellSyntax *syntax) {
    return (ZoneCursor){syntax->zone ? *syntax->zone : (Zone){0}};
}

typedef struct Parsing {
    const Text *cells;
    const CellSyntax *syntax;
    Tensor *tensor;
    _Atomic Signs signs;
    _Atomic uint64_t first_flaw; /* its row, above FLAW_BITS of itself */
} Parsing;

static void note_flaw(Parsing *parsing, size_t row, Flaw flaw) {
    uint64_t found = (uint64_t)row << FLAW_BITS | flaw, first = parsing->first_flaw;
    while (found < first && !atomic_compare_exchange_weak(&parsing->first_flaw, &first, found))
        continue;
}

/* Reads the plain decimals among a batch of cells, and leaves NaN for the rest. */
static void parse_plain_decimals(const Text *cells, size_t count, double *values) {
    static const DecimalLimits limits = {MAX_BATCHED_LENGTH, .largest = 0x1p52};
    char bytes[(BATCH + 1) * MAX_BATCHED_LENGTH] = {0};
    size_t bounds[BATCH + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        bool is_short = cells[i].length > 0 && cells[i].length <= MAX_BATCHED_LENGTH;
        Text cell = is_short ? cells[i] : text_of("?");
        memcpy(bytes + bounds[i], cell.bytes, cell.length);
        bounds[i + 1] = bounds[i] + cell.length;
    }
    decimal_kernels()->read(values, (Text){bytes, sizeof bytes}, bounds, bounds + 1, count,
                            &limits);
}

/* It goes on after a flaw, so that the one reported is the first whichever thread is faster. */
static bool parse_piece(void *context, size_t begin, size_t end) {
    Parsing *parsing = context;
    const CellSyntax *syntax = parsing->syntax;
    if (parsing->first_flaw >> FLAW_BITS < begin)
        return true;
    ZoneCursor cursor = cursor_for(syntax);
    Signs signs = 0;
    bool is_usual = syntax->dtype == DTYPE_FLOAT64 && syntax->decimal != ',';
    for (size_t row = begin; row < end; row++) {
        Text cell = parsing->cells[row];
        void *element = tensor_at(parsing->tensor, row);
        if (is_usual && row % BATCH == 0)
            parse_plain_decimals(&parsing->cells[row], min_size(BATCH, end - row), element);
        if (is_usual && !isnan(*(double *)element))
            continue;
        Flaw flaw = dtype_in(syntax->dtype, DTYPES_DATETIME)
                        ? parse_time(syntax, &cursor, cell, element, &signs)
                    : dtype_in(syntax->dtype, DTYPES_TIMEDELTA)
                        ? parse_duration(syntax, cell, element)
                        : parse_number(syntax, cell, element);
        if (flaw) {
            note_flaw(parsing, row, flaw);
            break;
        }
    }
    parsing->signs |= signs;
    return true;
}

bool cells_parse(Task *task, const Tensor *cells, const CellSyntax *syntax, Tensor *tensor,
                 Findings *findings) {
    *tensor = (Tensor){syntax->dtype, cells->shape};
    Parsing parsing = {cells->data, syntax, tensor, .first_flaw = UINT64_MAX << FLAW_BITS};
    bool done = tensor_allocate(task, tensor) &&
                parallel_for(task, tensor_count(cells), CELLS_IN_PIECE, parse_piece, &parsing);
    *findings = (Findings){(Flaw)(parsing.first_flaw % (1 << FLAW_BITS)),
                           parsing.first_flaw >> FLAW_BITS, parsing.signs};
    if (!done || findings->flaw)
        tensor_release(tensor);
    return done;
}

size_t cells_find_sign(const Tensor *cells, const CellSyntax *syntax, Signs signs) {
    ZoneCursor cursor = cursor_for(syntax);
    size_t row = 0;
    for (Signs shown = 0; row + 1 < tensor_count(cells); row++) {
        parse_time(syntax, &cursor, ((const Text *)cells->data)[row], &(int64_t){0}, &shown);
        if (shown & signs)
            break;
    }
    return row;
}
