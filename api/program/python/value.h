/* Python's values, and all that a library needs to offer types and functions to a program.
 *
 * A value with no type is no value: an argument that was left out, or a failure, which the task
 * then has. Every function that takes values accepts a failure and passes it on, so calls nest and
 * only the last result needs a check. All memory is the task's arena's. */
#pragma once

#include "core/base/text.h"
#include "core/runtime/task.h"

typedef struct Type Type;
struct Function;

typedef struct Value {
    const Type *type;
    union {
        int128_t integer; /* of an int or a bool; an int that outgrows it is refused */
        struct {
            double real, imag; /* a float has only the first */
        };
        Text text; /* valid UTF-8 */
        void *object;
        const void *constant; /* an object that never changes, such as a Function */
    };
} Value;

#define NO_VALUE ((Value){0})

/* One execution of a program. */
typedef struct Python {
    Task *task;
    const Location *at;  /* the expression that is being evaluated */
    struct Trace *trace; /* the libraries' */
    size_t steps_left;
    size_t bytes_used;     /* by Python's own values */
    uintptr_t stack_limit; /* the lowest address that recursion may reach */
} Python;

/* Fails with bad_program at the current expression. The first gives NO_VALUE, the second false. */
Value refuse(Python *py, const char *format, ...) PRINTF_LIKE(2);
#define python_fail(py, ...) task_fail((py)->task, ERROR_BAD_PROGRAM, (py)->at, __VA_ARGS__)

/* Counts work against the program's limit, where a step is roughly 20 ns. Call it before any loop
 * or allocation whose size the program chooses. */
bool python_spend(Python *py, size_t steps);

/* False, with a refusal, if the stack is too deep. Call it in any recursion over values. */
bool python_descend(Python *py);

static inline bool python_failed(const Python *py) {
    return py->task->failed;
}

typedef enum Operator {
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_FLOOR_DIVIDE,
    OPERATOR_MODULO,
    OPERATOR_POWER,
    OPERATOR_MATMUL,
    OPERATOR_AND,
    OPERATOR_OR,
    OPERATOR_XOR,
    OPERATOR_SHIFT_LEFT,
    OPERATOR_SHIFT_RIGHT,
    OPERATOR_EQUAL,
    OPERATOR_NOT_EQUAL,
    OPERATOR_LESS,
    OPERATOR_LESS_EQUAL,
    OPERATOR_GREATER,
    OPERATOR_GREATER_EQUAL,

    /* These have one operand. */
    OPERATOR_NEGATIVE,
    OPERATOR_POSITIVE,
    OPERATOR_INVERT,
    OPERATOR_ABS,
    OPERATOR_COUNT
} Operator;

extern const char *const operator_symbols[OPERATOR_COUNT];

static inline bool is_comparison(Operator operation) {
    return operation >= OPERATOR_EQUAL && operation <= OPERATOR_GREATER_EQUAL;
}

/* What a call is given. The last `keyword_count` values are named by `keywords`. */
typedef struct Arguments {
    const Value *values;
    size_t count;
    const char *const *keywords;
    size_t keyword_count;
} Arguments;

/* What the values of a type can do. Each may be NULL, and what needs it is then refused. */
struct Type {
    const char *name; /* as Python's messages have it */

    /* NO_VALUE without a failure means that it has no such attribute. */
    Value (*attribute)(Python *py, Value self, const char *name);
    Value (*call)(Python *py, Value self, const Arguments *arguments);

    Value (*item)(Python *py, Value self, Value index);
    bool (*set_item)(Python *py, Value self, Value index, Value value);
    bool (*length)(Python *py, Value self, int64_t *length); /* with `item`, it makes an iterable */
    Value (*contains)(Python *py, Value self, Value wanted);

    /* `binary` is tried for the left operand's type and then the right one's. NO_VALUE without a
     * failure means that it does not take these operands. Without `in_place`, `binary` serves. */
    Value (*unary)(Python *py, Operator operation, Value self);
    Value (*binary)(Python *py, Operator operation, Value left, Value right);
    Value (*in_place)(Python *py, Operator operation, Value self, Value right);
    Value (*round)(Python *py, Value self, Value digits);

    /* As Python's own bool, int, float or str: `scalar` for int() and float(), and
     * `condition` for `if` and bool(). */
    Value (*scalar)(Python *py, Value self);
    Value (*condition)(Python *py, Value self);
    Value (*index)(Python *py, Value self);             /* as an int, for a count or a position */
    Value (*format)(Python *py, Value self, Text spec); /* for an f-string; str() has no spec */

    /* Whether it is an immutable number or text, as np.int64(1) is and no array is. Then its
     * `scalar` may be a dict's key. */
    bool (*is_scalar)(Value self);

    /* isinstance(value, class), for the class's type and then the value's. NO_VALUE without a
     * failure means that it cannot tell. */
    Value (*is_instance)(Python *py, Value value, Value class);

    /* A list of what iterating gives, where that is not its `item` at each position. */
    Value (*items)(Python *py, Value self);
    bool (*delete_item)(Python *py, Value self, Value index);
    bool (*set_attribute)(Python *py, Value self, const char *name, Value value);

    /* As NumPy's __array__ and __array_function__. `override` is asked about each call of a row
     * that has the value as an argument. NO_VALUE without a failure lets the row's body run. */
    Value (*array)(Python *py, Value self);
    Value (*override)(Python *py, const struct Function *function, const Value *arguments);

    const struct Function *methods; /* a table; each takes the value as its first argument */
    bool is_context;                /* `with` takes it, and has nothing to do */
    bool is_builtin;                /* it is Python's own, and no library's */
};

extern const Type none_type, ellipsis_type, bool_type, int_type, float_type, complex_type, str_type,
    tuple_type, list_type, dict_type, slice_type, range_type, function_type;

/* The type that a builtin such as `float` or `list` makes. NULL for any other value. */
const Type *python_class(Value value);

static inline bool is_given(Value value) {
    return value.type != NULL;
}

/* Neither left out nor None. */
static inline bool is_some(Value value) {
    return value.type && value.type != &none_type;
}

#define NONE ((Value){&none_type})
#define ELLIPSIS ((Value){&ellipsis_type})

static inline Value bool_value(bool flag) {
    return (Value){&bool_type, .integer = flag};
}

static inline Value int_value(int128_t integer) {
    return (Value){&int_type, .integer = integer};
}

static inline Value float_value(double real) {
    return (Value){&float_type, .real = real};
}

static inline Value complex_value(double real, double imag) {
    return (Value){&complex_type, .real = real, .imag = imag};
}

static inline Value str_value(const char *lasting) {
    return (Value){&str_type, .text = text_of(lasting)};
}

/* The `object` of a tuple or a list. */
typedef struct Sequence {
    Value *items;
    size_t count, capacity;
    const char *const *fields; /* of a named tuple: a lasting name for each item */
} Sequence;

/* NULL unless it is a tuple or a list. */
static inline Sequence *sequence_of(Value value) {
    return value.type == &tuple_type || value.type == &list_type ? value.object : NULL;
}

/* These copy the items. */
Value tuple_new(Python *py, const Value *items, size_t count);
Value list_new(Python *py, const Value *items, size_t count);
Value tuple_of_integers(Python *py, const int64_t *integers, size_t count);
bool list_append(Python *py, Value list, Value item);

/* The items of any iterable. NULL on failure. */
const Sequence *python_items(Python *py, Value iterable);

/* The `object` of a slice. A part that is left out is None. */
typedef struct Slice {
    Value start, stop, step;
} Slice;

Value slice_new(Python *py, Value start, Value stop, Value step);

#define VALUES(...) (const Value[]){__VA_ARGS__}, COUNT_OF(((const Value[]){__VA_ARGS__}))
#define TUPLE(py, ...) tuple_new(py, VALUES(__VA_ARGS__))

/* What the language does with any value. */
Value python_attribute(Python *py, Value value, const char *name);
Value python_call(Python *py, Value callable, const Arguments *arguments);
Value python_item(Python *py, Value value, Value index);
Value python_unary(Python *py, Operator operation, Value operand);
Value python_binary(Python *py, Operator operation, Value left, Value right);
bool python_truth(Python *py, Value value, bool *truth);

/* These convert a value, and call it `name` if they must refuse it. */
bool python_integer(Python *py, Value value, const char *name, int64_t *integer);
bool python_real(Python *py, Value value, const char *name, double *real);
bool python_text(Python *py, Value value, const char *name, Text *text);

/* format(value, spec), as in an f-string. */
Value python_format(Python *py, Value value, Text spec);
