/* Random tensors. An element depends on the seed and on its offset, and on nothing else. */
#include "core/arguments/dimensions.h"
#include "core/arguments/scalars.h"
#include "core/base/philox.h"
#include "core/drivers/common/convert.h"
#include "core/drivers/common/generate.h"
#include "core/kernels/elementwise/normal.h"
#include "core/ops/catalogue.h"
#include "core/tensor/floats.h"

#include <math.h>
#include <sys/random.h>

enum { SHAPE, MINVAL, MAXVAL, SEED };
enum { MEAN = MINVAL, STDDEV };
enum { UNIFORM, NORMAL };
enum { ELEMENT_COST = 6 };

typedef struct Distribution {
    PhiloxKey key;
    uint64_t lowest, choices; /* of integers */
    double offset, width;     /* of floats */
    double scale, highest;    /* of uniform floats; a scale of 2 keeps the width finite */
} Distribution;

/* Lemire's method: the upper half of a word times `choices`, but for the few words that would make
 * some results likelier. Those are drawn again, from counters that the stream never reaches. */
static void draw_integers(const void *context, size_t first, size_t count, Generated *block) {
    const Distribution from = *(const Distribution *)context;
    uint64_t surplus = -from.choices % from.choices;
    philox_stream(from.key, first, count, block->integers);
    for (size_t i = 0; i < count; i++) {
        uint64_t word = block->integers[i], again[PHILOX_WORDS];
        for (uint64_t attempt = 1; UNLIKELY(word * from.choices < surplus); attempt++) {
            philox(from.key, first + i, attempt, again);
            word = again[0];
        }
        block->integers[i] = from.lowest + (uint64_t)((uint128_t)word * from.choices >> 64);
    }
}

static void draw_reals(const void *context, size_t first, size_t count, Generated *block) {
    const Distribution from = *(const Distribution *)context;
    philox_stream(from.key, first, count, block->integers);
    for (size_t i = 0; i < count; i++) {
        double fraction = (double)(int64_t)(block->integers[i] >> 11) * 0x1p-53;
        double value = (from.offset + from.width * fraction) * from.scale;
        block->reals[i] = value < from.highest ? value : from.highest;
    }
}

static void draw_normal(const void *context, size_t first, size_t count, Generated *block) {
    const Distribution *from = context;
    uint64_t words[GENERATED_BLOCK];
    philox_stream(from->key, first, count, words);
    normal_kernels()->transform(block->reals, words, divide_up(count, 2), from->offset,
                                from->width);
}

static bool fail_bounds(Call *call, const char *expected) {
    return call_fail(call, MAXVAL, ERROR_BAD_VALUE, "maxval is %s: expected %s minval, %s",
                     scalar_label(call, MAXVAL).text, expected, scalar_label(call, MINVAL).text);
}

static bool read_integer_bounds(Call *call, Distribution *distribution) {
    int128_t minval = call_whole(call, MINVAL), maxval = call_whole(call, MAXVAL);
    distribution->lowest = (uint64_t)minval;
    distribution->choices = (uint64_t)(maxval - minval);
    return minval < maxval || fail_bounds(call, "more than");
}

/* The next float below a finite scalar, in its own dtype. */
static double float_below(const Tensor *scalar) {
    uint64_t bits = 0, sign = float_sign_bit(scalar->dtype);
    memcpy(&bits, scalar->data, dtype_size(scalar->dtype));
    bits = bits == 0 || bits & sign ? (bits | sign) + 1 : bits - 1;
    return float_value(scalar->dtype, bits);
}

static bool read_real_bounds(Call *call, Distribution *distribution) {
    double minval = call_scalar(call, MINVAL), maxval = call_scalar(call, MAXVAL);
    double scale = distribution->scale = isinf(maxval - minval) ? 2 : 1;
    distribution->offset = minval / scale;
    distribution->width = maxval / scale - minval / scale;
    /* Rounding must not carry a value up to maxval. */
    distribution->highest = fmax(minval, float_below(call_tensor(call, MAXVAL)));
    return minval <= maxval || fail_bounds(call, "at least");
}

static bool check_stddev(Call *call, int argument) {
    return check_finite(call, argument) &&
           (!call_known(call, argument) || call_scalar(call, argument) >= 0 ||
            call_fail(call, argument, ERROR_BAD_VALUE, "stddev is %s: expected 0 or more",
                      scalar_label(call, argument).text));
}

static bool read_moments(Call *call, Distribution *distribution) {
    distribution->offset = call_scalar(call, MEAN);
    distribution->width = call_scalar(call, STDDEV);
    return true;
}

typedef struct Law {
    bool (*read)(Call *call, Distribution *distribution);
    void (*draw)(const void *distribution, size_t first, size_t count, Generated *block);
    DType dtype;
} Law;

static Law law_of(const Call *call) {
    if (call->op->variant == NORMAL)
        return (Law){read_moments, draw_normal, DTYPE_FLOAT64};
    return dtype_in(call->dtype, DTYPES_FLOAT)
               ? (Law){read_real_bounds, draw_reals, DTYPE_FLOAT64}
               : (Law){read_integer_bounds, draw_integers, DTYPE_UINT64};
}

static bool check_maxval(Call *call, int argument) {
    return check_finite(call, argument) &&
           (!call_knows(call, MINVAL, MAXVAL) || law_of(call).read(call, &(Distribution){0}));
}

static bool infer_random(Call *call) {
    call->outputs->shape = call_sizes(call, SHAPE);
    return true;
}

static bool choose_key(Call *call, PhiloxKey *key) {
    if (call_tensor(call, SEED)) {
        *key = (PhiloxKey){.low = (uint64_t)call_integer(call, SEED)};
        return true;
    }
    return getrandom(key, sizeof *key, 0) == (ssize_t)sizeof *key ||
           call_fail(call, SEED, ERROR_INTERNAL, "the system has no random bytes: give a seed");
}

static bool run_random(Call *call) {
    Law law = law_of(call);
    Distribution distribution = {0};
    return law.read(call, &distribution) && choose_key(call, &distribution.key) &&
           generate(call->task, call->outputs,
                    (Generator){law.draw, &distribution, law.dtype, ELEMENT_COST});
}

static size_t cost_of_random(const Call *call) {
    return ELEMENT_COST * tensor_count(call->outputs);
}

#define RANDOM(law)                                                                                \
    .variant = (law), .infer = infer_random, .run = run_random, .cost = cost_of_random
#define SHAPE_ARGUMENT                                                                             \
    {                                                                                              \
        "shape", ARG_INTEGERS, .summary = "The size of each dimension", .sets_size = true,         \
                               .check = check_sizes                                                \
    }
#define SEED_ARGUMENT                                                                              \
    {                                                                                              \
        "seed", ARG_INTEGER, "The same seed gives the same values",                                \
            .absent = "a new one each time", .is_seed = true                                       \
    }

static const Op ops[] = {
    {
        .name = "random_uniform",
        .summary = "Random numbers, spread evenly from `minval` up to but not including `maxval`.",
        .dtypes = DTYPES_NUMBER,
        .arguments =
            {
                SHAPE_ARGUMENT,
                {"minval", ARG_SCALAR, "The lowest value", .fallback = DEFAULT(0),
                 .check = check_finite},
                {"maxval", ARG_SCALAR, "Every value is below this", .fallback = DEFAULT(1),
                 .check = check_maxval},
                SEED_ARGUMENT,
            },
        RANDOM(UNIFORM),
        .example = JSON({"shape" : [5], "minval" : 1, "maxval" : 7, "dtype" : "int32", "seed" : 1}),
    },
    {
        .name = "random_normal",
        .summary = "Random numbers from a normal distribution.",
        .dtypes = DTYPES_FLOAT,
        .arguments =
            {
                SHAPE_ARGUMENT,
                {"mean", ARG_SCALAR, "The distribution's mean", .fallback = DEFAULT(0),
                 .check = check_finite},
                {"stddev", ARG_SCALAR, "Its standard deviation", .fallback = DEFAULT(1),
                 .check = check_stddev},
                SEED_ARGUMENT,
            },
        RANDOM(NORMAL),
        .example = JSON({"shape" : [ 2, 2 ], "mean" : 20, "stddev" : 3, "seed" : 1}),
    },
};

const Family random_family = {"Random numbers", ops, COUNT_OF(ops)};
