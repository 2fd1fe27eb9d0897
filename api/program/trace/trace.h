/* A trace records the ops that a program applies to its arrays, and later becomes a graph.
 *
 * Each op is checked and inferred as it is recorded, so every traced tensor has its dtype and its
 * rank. The same op on the same inputs is recorded once, and what no output needs is never run. */
#pragma once

#include "core/op/op.h"

typedef struct Trace Trace;
typedef struct Step Step;

/* A tensor that the graph will compute. It never changes. */
typedef struct Traced {
    DType dtype;
    bool is_literal; /* it was fed with no dtype, so it may index if its values are whole */
    bool is_sparse;
    Shape shape; /* a dimension that depends on values is UNKNOWN */
    Step *step;
    size_t output;
} Traced;

/* What a step gives one argument of its op: tensors, an attribute, or else the default. */
typedef struct Given {
    const Traced *const *tensors;
    size_t count;
    bool is_attribute;
    bool flag;
    int choice;
    Text text;
} Given;

/* One op, or one tensor from outside. */
struct Step {
    const Op *op;           /* NULL for a constant, a feed or a variable */
    DType requested_dtype;  /* as a node's */
    const Given *arguments; /* one for each of the op's */
    const Location *location;
    Traced *outputs;
    size_t output_count;
    struct StepState *state; /* the trace's own */
};

/* Takes over a tensor's elements. NULL on failure, as for all that follow. */
const Traced *trace_constant(Trace *trace, Tensor *tensor, const Location *location);

/* Records a copy of `model`, which has its members down to `location`. */
const Step *trace_op(Trace *trace, const Step *model);

/* The elements now, for a branch, a count or a size that depends on them. They last until the next
 * peek. Unless they follow from constants, this computes part of the graph a second time, and ties
 * the trace to the present values of its inputs. So peek only where nothing else will do. */
const Tensor *trace_peek(Trace *trace, const Traced *traced, const Location *location);

/* The shape with no UNKNOWN dimension. It peeks if it has to. */
const Shape *trace_shape(Trace *trace, const Traced *traced, const Location *location);

/* Whether its graphs stream. Then ops that can are worth more than those that are quickest. */
bool trace_streams(const Trace *trace);

/* Settles the shape in a trace that streams, where that may save more than the pass that it costs.
 */
bool trace_measure_if_streaming(Trace *trace, const Traced *traced, const Location *location);

/* The elements of a constant, at no cost. NULL for any other tensor. */
const Tensor *traced_constant(const Traced *traced);

/* Says that the program has read the clock. Its graph then serves once, and no answer is cached. */
void trace_reads_clock(Trace *trace);
