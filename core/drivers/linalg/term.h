/* The names that einsum gives to a tensor's axes, in order and as sets. */
#pragma once

#include "core/tensor/shape.h"

/* A subscript names an axis. The letters come first, in the order of ASCII, and then the axes that
 * "..." stands for, from the last. */
enum { LETTERS = 52, SUBSCRIPTS = LETTERS + MAX_RANK };

typedef uint128_t SubscriptSet;

/* The subscript of each axis of a tensor. */
typedef struct Term {
    int rank;
    uint8_t subscripts[MAX_RANK];
} Term;

static inline SubscriptSet subscript_bit(int subscript) {
    return (SubscriptSet)1 << subscript;
}

static inline bool term_axis_in(const Term *term, int axis, SubscriptSet set) {
    return (set & subscript_bit(term->subscripts[axis])) != 0;
}

static inline bool term_ends_in(const Term *term, SubscriptSet set) {
    return term->rank > 0 && term_axis_in(term, term->rank - 1, set);
}

static inline SubscriptSet term_set(const Term *term) {
    SubscriptSet set = 0;
    for (int i = 0; i < term->rank; i++)
        set |= subscript_bit(term->subscripts[i]);
    return set;
}

/* `term`, followed by those of `source` that are `wanted` and new to it. They must fit. */
static inline Term term_extended(Term term, const Term *source, SubscriptSet wanted) {
    wanted &= ~term_set(&term);
    for (int i = 0; i < source->rank; i++) {
        if (term_axis_in(source, i, wanted))
            term.subscripts[term.rank++] = source->subscripts[i];
        wanted &= ~subscript_bit(source->subscripts[i]);
    }
    return term;
}

static inline Term term_filtered(const Term *source, SubscriptSet wanted) {
    return term_extended((Term){0}, source, wanted);
}

/* The `wanted` subscripts of three terms, in the order of their first appearance. */
static inline Term term_merged(const Term *first, const Term *second, const Term *third,
                               SubscriptSet wanted) {
    return term_extended(term_extended(term_filtered(first, wanted), second, wanted), third,
                         wanted);
}
