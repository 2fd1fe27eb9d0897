/* What NumPy's elementwise functions share: choosing the dtype to compute in, which NumPy calls a
 * loop, casting the operands to it, and writing the result to `out`. */
#pragma once

#include "api/program/numpy/numpy.h"

/* A ufunc's `variant` is the DTypeSet of its loops, with these. */
enum {
    UFUNC_BINARY = 1 << 30,
    UFUNC_REFUSES_BOOL = 1 << 29, /* where others would take the smallest loop that holds it */
    UFUNC_DIVIDES = 1 << 28,      /* integers of any size go to float64 */
    UFUNC_PREDICATE = 1 << 27,    /* the result is bool */
    UFUNC_TRUTHS = 1 << 26,       /* each operand counts only as zero or not */
};

/* Rows of a family's table. */
#define UNARY(name, body, op, loops)                                                               \
    { name, "x, /, out=None, *, where=True, dtype=None", body, op, loops }
#define BINARY(name, body, op, loops)                                                              \
    { name, "x1, x2, /, out=None, *, where=True, dtype=None", body, op, (loops) | UFUNC_BINARY }

typedef struct Loop {
    const Function *function;
    DType dtype;
    Value x, y; /* arrays of that dtype; a unary ufunc has no y */
    Value out, where;
} Loop;

/* Reads a ufunc's arguments. */
bool loop_open(Python *py, const Function *function, const Value *arguments, Loop *loop);

/* What the ufunc gives for this result, which is a new array or a failure. */
Value loop_close(Python *py, const Loop *loop, Value result);

/* The body of a ufunc that is its `op`. */
Value ufunc_plain(Python *py, const Function *function, const Value *arguments);

/* Python's int or float as it is, and anything else as an array. */
Value as_operand(Python *py, Value value);

/* Refuses operands, each weak or an array, that do not broadcast together. */
bool check_broadcast(Python *py, const Value *operands, size_t count);

/* Does as `out=` of a function, and gives `out`. If that is None or left out, gives the result. */
Value write_out(Python *py, const char *function, Value out, Value result);

/* Likewise, but `out` keeps its own elements wherever `where`, if that is given, is false. */
Value write_where(Python *py, const char *function, Value out, Value where, Value result);

/* Whether an array is a constant with one number, which it then gives. */
bool is_constant_number(Python *py, Value array, double *number);
