/* A library's function is one row of a table. Calls, refusals and the manual's list all read it. */
#pragma once

#include "api/program/python/value.h"

enum { MAX_PARAMETERS_OF_FUNCTION = 12 };

typedef struct Function Function;

/* It gets a value for each parameter, in order: NO_VALUE for one that was left out. */
typedef Value FunctionBody(Python *py, const Function *function, const Value *arguments);

struct Function {
    const char *name; /* within its module, and perhaps a submodule: "linalg.norm" */

    /* As Python writes them: "a, axis=None, dtype=None, out!, keepdims=False". Defaults are only
     * shown. `/`, `*`, `*rest`, a tuple, and `**rest`, a dict, are Python's. A name that ends in
     * `!` keeps its position, and is refused by name unless it is None. So is any keyword that is
     * not listed. */
    const char *parameters;

    FunctionBody *body;
    const char *op; /* for a body that serves several functions, as is `variant` */
    int variant;
    bool is_method; /* of the library's array too, which is then the first argument */
};

static inline Value function_value(const Function *function) {
    return (Value){&function_type, .constant = function};
}

/* Binds the arguments to the parameters, and runs the body. `self`, if given, goes first. */
Value function_call(Python *py, const Function *function, Value self, const Arguments *arguments);

/* A function with its first argument. */
Value method_new(Python *py, const Function *function, Value self);

/* In a table that ends with a row with no name. NULL if it is not there. */
const Function *function_find(const Function *table, const char *name);
