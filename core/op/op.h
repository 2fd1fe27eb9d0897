/* An op is declared once, in a const descriptor. Routes, binding, errors and the catalogue all read
 * it. docs/adding-an-op.md walks through one. */
#pragma once

#include "core/kernels/common/block.h"
#include "core/tensor/tensor.h"

enum { MAX_ARGUMENTS = 6, MAX_NAMED_OUTPUTS = 3 };

/* A JSON example, written without escapes. */
#define JSON(...) #__VA_ARGS__

typedef enum ArgumentKind {
    /* Tensors of the call's dtype. */
    ARG_VALUE,
    ARG_VALUES, /* a list of one or more */
    ARG_SCALAR, /* rank 0; `infer` sees its value if that is known */

    ARG_SPARSE, /* a sparse one; every kind above gets a sparse tensor as dense */
    ARG_AS_IS,  /* dense or sparse, as it comes */

    /* Tensors of another dtype. */
    ARG_TENSOR,  /* any of the argument's `dtypes` */
    ARG_INDICES, /* int64; `infer` sees its values if they are known */

    /* Parameters. They may be computed too, but `infer` waits for their values. */
    ARG_INTEGER,  /* one int64 */
    ARG_INTEGERS, /* int64, of rank 0 or 1 */
    ARG_REAL,     /* one float64 */
    ARG_REALS,    /* float64, of rank 0 or 1 */

    /* Attributes, which are never computed. */
    ARG_FLAG,
    ARG_CHOICE,
    ARG_TEXT,
    ARG_SHAPE, /* sizes, any of which may be null */

    ARG_KIND_COUNT
} ArgumentKind;

/* What the planner and the binder need to know of a kind. */
typedef struct KindTraits {
    const char *name; /* in the catalogue */
    bool is_attribute;
    bool shares_dtype;
    bool takes_sparse;
    DType dtype; /* the one that it is always read as, if there is one */
    int max_rank;
    enum { INFER_IGNORES_VALUES, INFER_USES_VALUES, INFER_NEEDS_VALUES } inference;
} KindTraits;

extern const KindTraits kind_traits[ARG_KIND_COUNT];

typedef struct Call Call;

/* An argument's default: a number, which for a flag is 0 or 1, or the text of a choice. */
typedef struct Default {
    bool is_set;
    double number;
    const char *text;
} Default;

#define DEFAULT(value)                                                                             \
    { true, (value) }
#define DEFAULT_TEXT(value)                                                                        \
    { true, .text = (value) }

/* An argument is required unless it has a `fallback` or an `absent`. */
typedef struct Argument {
    const char *name;
    ArgumentKind kind;
    const char *summary;
    Default fallback;
    const char *absent;         /* or else what the op does without it, in words */
    DTypeSet dtypes;            /* for ARG_TENSOR */
    const char *const *choices; /* for ARG_CHOICE; ends with NULL */
    bool keeps_int32;           /* such indices are not widened: read them with tensor_index */
    bool sets_size;             /* its values may be to blame for a vast result */
    bool is_seed;               /* without it, each run gives another result */

    /* Refuses what is wrong whatever the arguments that are not yet known turn out to be, so that a
     * graph with that fault is never stored. It comes before `infer`, which may rely on it, and
     * waits only for this argument: for its rank, and for the values of a parameter. */
    bool (*check)(Call *call, int argument);
} Argument;

typedef struct Output {
    const char *name;
    DType dtype;    /* if it is not the call's */
    bool is_list;   /* then it is the only one, and `infer` says how long it is */
    bool is_sparse; /* `run` sets its `entries`, then allocates it */
} Output;

/* How an elementwise op does one block. */
typedef struct BlockPlan {
    BlockKernel *kernel;
    size_t cost;   /* roughly its nanoseconds an element */
    bool swaps;    /* the kernel takes the two operands the other way round */
    bool converts; /* in place of a kernel: the one operand only takes the output's dtype */
} BlockPlan;

/* The argument that is the kernel's operand at a position. */
static inline int block_argument(BlockPlan block, size_t operand) {
    return (int)(block.swaps && operand < 2 ? 1 - operand : operand);
}

typedef struct Op {
    const char *name;
    const char *alias;
    const char *summary;
    const char *example; /* a request that succeeds */

    /* The call's dtype is the `dtype` argument, else that of its value arguments, else float64. */
    DTypeSet dtypes;
    bool promotes;       /* an integer call becomes a float64 one */
    bool needs_dtype;    /* `dtype` is required */
    bool declares_dtype; /* `dtype` casts nothing: the values must have it */
    bool follows_input;  /* without `dtype`, it has that of its first argument, an ARG_TENSOR */

    Argument arguments[MAX_ARGUMENTS];
    Output outputs[MAX_NAMED_OUTPUTS]; /* left empty: one nameless tensor of the call's dtype */

    /* Checks the arguments and sets each output's shape, as far as it can be known: a dimension of
     * an argument may be UNKNOWN. Ranks are known, unless the op `takes_unknown_rank`. Before `run`
     * it has been called with every shape known, and with all the values that it uses. */
    bool (*infer)(Call *call);
    bool takes_unknown_rank;

    /* Gives each output its elements. It is skipped when the outputs are known to be empty. An
     * output whose size depends on the data gets its last UNKNOWN dimensions here. */
    bool (*run)(Call *call); /* NULL for an op that needs only shapes, and whose `infer` answers */

    /* These let a graph chain the op to its neighbours. Both are asked once the dtypes and ranks
     * are known, and perhaps not the dimensions or the values. `block` gives no kernel for a call
     * whose kernel could fail. */
    BlockPlan (*block)(const Call *call);
    bool (*takes_chain)(Call *call); /* in place of its first argument's elements */

    /* Takes the place of `run` when an operand is lazy: see core/stream/stream.h. An op that
     * `selects` only picks or rearranges its first operand, so nothing of that is loaded for it. */
    bool (*stream)(Call *call);
    bool selects;

    /* For a state op: how it changes the variable that its first argument names. */
    enum {
        WRITES_NOTHING,
        WRITES_WHOLE,
        WRITES_UPDATE,
        WRITES_PART, /* so it needs the value only if its result is used */
        WRITES_ANEW, /* and may change its dtype */
    } writes;

    /* Roughly the nanoseconds that `run` takes, where that outgrows its inputs and outputs. */
    size_t (*cost)(const Call *call);

    /* Tells apart the ops that share an `infer` or a `run`. */
    int variant;
} Op;

/* What one argument was given. */
typedef struct Operand {
    const Location *location;
    const Tensor *tensors; /* borrowed */
    size_t count;          /* 0 if absent, and more than 1 only for a list */
    bool flag;
    int choice;
    Text text;
    const Shape *shape;
} Operand;

/* One use of an op. Arguments go by their position in the descriptor. */
struct Call {
    const Op *op;
    Task *task;
    DType dtype;
    Operand operands[MAX_ARGUMENTS];
    Tensor *outputs; /* the caller's: it releases them, after a failure too */
    size_t output_count;
    struct Variable *variable; /* for a state op */
    const struct Chain *chain; /* makes the first operand, if the op `takes_chain` */
    struct Streamer *streamer; /* for `stream` */
    bool is_settled;           /* `infer` has every shape, and all the values that it uses */
    bool is_running;           /* and not just being planned */
};

size_t op_argument_count(const Op *op);
size_t op_output_count(const Op *op); /* a list counts as one */

/* What a message calls one of an argument's tensors: "x", or in a list "values[1]". */
Label operand_label(const Argument *argument, size_t position);

/* The argument that also answers to `input`, or -1. */
int op_first_tensor(const Op *op);

static inline bool op_has_several_outputs(const Op *op) {
    return op->outputs[0].is_list || op->outputs[1].name;
}

static inline DTypeSet op_accepted_dtypes(const Op *op) {
    return op->dtypes | (op->promotes ? DTYPES_INTEGER : 0);
}

static inline bool argument_is_required(const Argument *argument) {
    return !argument->fallback.is_set && !argument->absent;
}

/* NULL if the argument is absent. */
static inline const Tensor *call_tensor(const Call *call, int argument) {
    return call->operands[argument].count ? call->operands[argument].tensors : NULL;
}

/* NULL unless the argument is given, and its values are known. */
static inline const Tensor *call_known(const Call *call, int argument) {
    const Tensor *tensor = call_tensor(call, argument);
    return tensor && tensor->data ? tensor : NULL;
}

static inline int64_t call_integer(const Call *call, int argument) {
    return *(const int64_t *)call->operands[argument].tensors->data;
}

static inline double call_real(const Call *call, int argument) {
    return *(const double *)call->operands[argument].tensors->data;
}

static inline bool call_flag(const Call *call, int argument) {
    return call->operands[argument].flag;
}

static inline const char *call_name(const Call *call, int argument) {
    return call->op->arguments[argument].name;
}

/* As task_fail, blaming an argument. */
#define call_fail(call, argument, code, ...)                                                       \
    task_fail((call)->task, code, (call)->operands[argument].location, __VA_ARGS__)

/* For `infer`: sets the length of a list output. The new tensors have their dtype and no shape. */
bool call_set_output_count(Call *call, size_t count);

/* For `run`: allocates an output that has its whole shape. NULL on failure. */
Tensor *call_allocate(Call *call, size_t output);

/* call_run.c: gives the outputs their elements, unless inference has or there are none. */
bool call_run(Call *call);
