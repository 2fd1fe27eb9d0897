#include "api/codec/json/span.h"

#include "api/codec/kernels/structure.h"
#include "core/number/read.h"
#include "core/tensor/time.h"

#define CHECKPOINT_GAP (128 * KIB)

/* Whether a checked string is other than the three words that stand for floats. */
static bool is_text(const Lexer *lexer, size_t begin, size_t end) {
    double unused;
    char room[MAX_ESCAPED_NUMBER];
    return !number_is_non_finite(string_as_number(lexer_slice(lexer, begin, end), room), &unused);
}

/* Whether the string at `at` is NaT, or a time that gives its month at least. */
static bool is_time(const Lexer *lexer, size_t at) {
    Text rest = lexer_slice(lexer, at + 1, min_size(at + MAX_TIME_LENGTH, lexer->text.length));
    const char *end = memchr(rest.bytes, '"', rest.length);
    WrittenTime written;
    return end && end > rest.bytes &&
           time_scan_iso((Text){rest.bytes, (size_t)(end - rest.bytes)}, &written) &&
           (written.is_nat || written.unit > TIME_YEAR);
}

/* `at` is where the first scalar starts. */
static void guess_dtype(Span *span, size_t at, bool has_text) {
    char first = lexer_peek(span->lexer, at);
    span->dtype = has_text                       ? DTYPE_STRING
                  : first == 't' || first == 'f' ? DTYPE_BOOL
                                                 : DTYPE_FLOAT64;
    span->adapts_to = DTYPE_BIT(span->dtype);
    if (first == '"' || first == 'n')
        span->adapts_to |= DTYPES_STRING;
    if (has_text && (first == 'n' || (first == '"' && is_time(span->lexer, at))))
        span->adapts_to |= DTYPES_DATETIME;
    if (first == ']')
        span->adapts_to = DTYPES_ALL;
}

static bool add_checkpoint(Span *span, const Skim *skim, size_t *capacity) {
    size_t count = span->checkpoint_count;
    if (skim->commas == (count ? span->checkpoints[count - 1].leaf : 0))
        return true;
    span->checkpoints =
        task_grow(span->lexer->task, span->checkpoints, count, capacity, sizeof(Checkpoint));
    if (!span->checkpoints)
        return false;
    span->checkpoints[span->checkpoint_count++] = (Checkpoint){skim->last_comma + 1, skim->commas};
    return task_continues(span->lexer->task);
}

static Scan skim_array(Span *span, Skim *skim, bool *has_text) {
    const Lexer *lexer = span->lexer;
    size_t capacity = 0, goal = skim->at + CHECKPOINT_GAP;
    for (;;) {
        structure_kernels()->skim(skim, lexer->text.bytes, min_size(goal, lexer->text.length));
        if (skim->depth == 0)
            return SCAN_LIFTED;
        size_t at = skim->at;
        if (lexer_peek(lexer, at) == '{')
            return SCAN_HOLDS_OBJECT;
        if (at == lexer->text.length || lexer_peek(lexer, at) == '}')
            break;
        if (lexer_peek(lexer, at) == '"') {
            if (!lexer_string(lexer, &skim->at))
                break;
            *has_text = *has_text || is_text(lexer, at, skim->at);
        }
        if (skim->at >= goal) {
            if (!add_checkpoint(span, skim, &capacity))
                return SCAN_FAILED;
            goal = skim->at + CHECKPOINT_GAP;
        }
    }
    /* It is broken here, but may have gone wrong earlier. */
    task_clear_error(lexer->task);
    span_check_syntax(span);
    return SCAN_FAILED;
}

static Scan scan_array(Span *span) {
    const Lexer *lexer = span->lexer;
    size_t first = span->begin;
    for (; lexer_peek(lexer, first) == '['; first = lexer_skip_spaces(lexer, first + 1)) {
        if (++span->rank > MAX_RANK) {
            task_record_error(lexer->task, ERROR_TOO_LARGE, NULL,
                              "%s nests arrays deeper than the limit on rank, %d", lexer->origin,
                              MAX_RANK);
            return SCAN_FAILED;
        }
    }
    size_t rank = (size_t)span->rank;
    Skim skim = {.at = first, .depth = rank, .open_firsts = rank};
    bool has_text = false;
    Scan scan = skim_array(span, &skim, &has_text);
    if (scan != SCAN_LIFTED)
        return scan;
    int64_t *dims = task_allocate_raw(lexer->task, rank * sizeof *dims);
    if (!dims)
        return SCAN_FAILED;
    for (size_t i = 0; i + 1 < rank; i++)
        dims[i] = (int64_t)(skim.leaves[i] / skim.leaves[i + 1]);
    dims[rank - 1] = lexer_peek(lexer, first) == ']' ? 0 : (int64_t)skim.leaves[rank - 1];
    span->dims = dims;
    span->end = skim.at;
    span->leaves = skim.commas + 1;
    guess_dtype(span, first, has_text);
    return SCAN_LIFTED;
}

Scan span_scan(Span *span, const Lexer *lexer, size_t at) {
    *span = (Span){.lexer = lexer, .begin = at, .end = at, .leaves = 1};
    char first = lexer_peek(lexer, at);
    if (first == '[')
        return scan_array(span);
    if (!lexer_scalar(lexer, &span->end))
        return SCAN_FAILED;
    span->is_well_formed = true;
    guess_dtype(span, at, first == '"' && is_text(lexer, at, span->end));
    return SCAN_LIFTED;
}

bool span_check_syntax(Span *span) {
    size_t at = span->begin;
    span->is_well_formed = span->is_well_formed || lexer_value(span->lexer, &at);
    return span->is_well_formed;
}

Shape span_shape(const Span *span) {
    Shape shape = {.rank = span->rank};
    for (int i = 0; i < span->rank; i++)
        shape.dims[i] = span->dims[i];
    return shape;
}
