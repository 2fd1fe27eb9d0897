/* A span is a scalar, or an array that holds no object, left where it lies in the client's text.
 *
 * Scanning an array only finds its end and counts, at the speed of memory. The shape is right if
 * the array is well-formed and regular; decoding it finds out whether it is. */
#pragma once

#include "api/codec/json/lexer.h"
#include "core/tensor/dtype.h"
#include "core/tensor/shape.h"

/* A place from which a thread can decode: just after a comma. */
typedef struct Checkpoint {
    size_t offset, leaf;
} Checkpoint;

typedef struct Span {
    const Lexer *lexer;
    size_t begin, end;
    size_t leaves; /* scalars, or empty arrays */
    int rank;
    const int64_t *dims;
    DType dtype;         /* what it is when nothing else decides */
    DTypeSet adapts_to;  /* as in Source */
    bool is_well_formed; /* known to be */
    bool is_decoded;     /* or found at fault, with the best message there is */
    Checkpoint *checkpoints;
    size_t checkpoint_count;
} Span;

typedef enum Scan { SCAN_FAILED, SCAN_LIFTED, SCAN_HOLDS_OBJECT } Scan;

/* Scans the scalar or the array that starts at `at`. */
Scan span_scan(Span *span, const Lexer *lexer, size_t at);

/* Checks the grammar, unless that has been done. */
bool span_check_syntax(Span *span);

Shape span_shape(const Span *span);

static inline Text span_text(const Span *span) {
    return lexer_slice(span->lexer, span->begin, span->end);
}
