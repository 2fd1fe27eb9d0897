/* An einsum equation, such as "...ij,jk->...ik", matched to the shapes of its inputs. */
#pragma once

#include "core/drivers/linalg/term.h"
#include "core/op/op.h"

enum { MAX_TERMS = 64 };

typedef struct Equation {
    size_t input_count;
    Term inputs[MAX_TERMS], output;
    int64_t sizes[SUBSCRIPTS]; /* maybe UNKNOWN; 1 if unused. Under "..." an input may have 1. */
} Equation;

/* Reads the ARG_TEXT `text` for the ARG_VALUES `inputs`. One whose rank is unknown counts as having
 * the least that its term allows. */
bool equation_read(Call *call, int text, int inputs, Equation *equation);

Shape equation_shape(const Equation *equation, const Term *term);

/* The product of the subscripts' sizes, which must be known, or SIZE_MAX if that overflows. */
size_t equation_size(const Equation *equation, SubscriptSet set);
