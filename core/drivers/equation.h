/* An einsum equation, such as "...ij,jk->...ik", matched to the shapes of its inputs. */
#pragma once

#include "core/op.h"

enum { MAX_TERMS = 64 };

/* A subscript names an axis. The letters come first, in the order of ASCII, and then the axes that
 * "..." stands for, from the last. */
enum { LETTERS = 52, SUBSCRIPTS = LETTERS + MAX_RANK };

typedef uint128_t SubscriptSet;

static inline SubscriptSet subscript_bit(int subscript) {
    return (SubscriptSet)1 << subscript;
}

/* The subscript of each axis of a tensor. */
typedef struct Term {
    int rank;
    uint8_t subscripts[MAX_RANK];
} Term;

typedef struct Equation {
    size_t input_count;
    Term inputs[MAX_TERMS], output;
    int64_t sizes[SUBSCRIPTS]; /* maybe UNKNOWN; 1 if unused. Under "..." an input may have 1. */
} Equation;

/* Reads the ARG_TEXT `text` for the ARG_VALUES `inputs`, whose ranks are known. */
bool equation_read(Call *call, int text, int inputs, Equation *equation);

Shape term_shape(const Equation *equation, const Term *term);
