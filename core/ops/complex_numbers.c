/* Making complex numbers and taking them apart, and their elementary functions. */
#include "core/ops/complex_numbers.h"

#include "core/kernels/elementwise/complex.h"
#include "core/kernels/elementwise/functions.h"
#include "core/ops/catalogue.h"
#include "core/ops/elementwise.h"

#include <complex.h>
#include <math.h>

typedef double complex Wide;
typedef float complex Narrow;

enum { MAX_MULTIPLIED_POWER = 100 };

/* A small whole exponent is done by multiplying, so that the square of i is exactly -1. */
static Wide power(Wide base, Wide exponent) {
    double count = fabs(creal(exponent));
    if (exponent == 0)
        return 1;
    if (base == 0)
        return creal(exponent) > 0 ? 0 : __builtin_complex((double)NAN, (double)NAN);
    if (cimag(exponent) != 0 || count >= MAX_MULTIPLIED_POWER || count != trunc(count))
        return cpow(base, exponent);
    Wide result = base;
    for (int bits = (int)count - 1; bits > 0; bits /= 2) {
        result = bits % 2 ? result * base : result;
        base *= base;
    }
    return creal(exponent) < 0 ? 1 / result : result;
}

/* These call the C library, in double precision. */
#define LIBRARY_KERNELS(Type, Part, suffix)                                                        \
    UNARY_KERNEL(sqrt_##suffix, Type, Type, csqrt((Wide)x))                                        \
    UNARY_KERNEL(exp_##suffix, Type, Type, cexp((Wide)x))                                          \
    UNARY_KERNEL(log_##suffix, Type, Type, clog((Wide)x))                                          \
    UNARY_KERNEL(angle_##suffix, Part, Type, carg((Wide)x))                                        \
    BINARY_KERNEL(pow_##suffix, Type, Type, power((Wide)x, (Wide)y))
LIBRARY_KERNELS(Narrow, float, narrow)
LIBRARY_KERNELS(Wide, double, wide)

BlockKernel *complex_function(DType dtype, int function) {
    bool is_wide = dtype == DTYPE_COMPLEX128;
    switch (function) {
    case FUNCTION_SQRT:
        return is_wide ? sqrt_wide : sqrt_narrow;
    case FUNCTION_EXP:
        return is_wide ? exp_wide : exp_narrow;
    case FUNCTION_LOG:
        return is_wide ? log_wide : log_narrow;
    case FUNCTION_POW:
        return is_wide ? pow_wide : pow_narrow;
    default:
        return complex_kernels()->of[dtype]->reciprocal;
    }
}

bool view_parts(Call *call, const Tensor *tensor, Tensor *parts) {
    *parts = *tensor;
    if (!dtype_in(tensor->dtype, DTYPES_COMPLEX))
        return true;
    if (tensor->shape.rank == MAX_RANK)
        return call_fail(call, 0, ERROR_BAD_SHAPE,
                         "%s takes complex numbers in at most %d dimensions: reshape them",
                         call->op->name, MAX_RANK - 1);
    parts->dtype = dtype_real(tensor->dtype);
    parts->shape.dims[parts->shape.rank++] = 2;
    return true;
}

bool infer_real_result(Call *call) {
    call->outputs->dtype = dtype_real(call->dtype);
    call->outputs->shape = call_tensor(call, 0)->shape;
    return true;
}

static bool infer_complex(Call *call) {
    call->outputs->dtype = call->dtype ? dtype_complex(call->dtype) : DTYPE_UNKNOWN;
    return call_tensor(call, 0)->shape.rank == UNKNOWN ||
           call_tensor(call, 1)->shape.rank == UNKNOWN || infer_elementwise(call);
}

static BlockPlan part(const Call *call) {
    return (BlockPlan){complex_kernels()->of[dtype_complex(call->dtype)]->parts[call->op->variant],
                       1};
}

static BlockPlan angle(const Call *call) {
    return (BlockPlan){call->dtype == DTYPE_COMPLEX128 ? angle_wide : angle_narrow,
                       COMPLEX_FUNCTION_COST};
}

static size_t cost_of_angle(const Call *call) {
    return tensor_count(call->outputs) * COMPLEX_FUNCTION_COST;
}

#define OF_COMPLEX(op_name, plan, inference)                                                       \
    .name = (op_name), .dtypes = DTYPES_COMPLEX, .block = (plan), .run = run_block,                \
    .infer = (inference), .arguments = {{"input", ARG_VALUE, "Complex numbers."}},                 \
    .example = JSON({"input" : {"dtype" : "complex128", "data" : [ [ 3, 4 ], [ 0, -1 ] ]}})
#define TO_REAL(op_name, plan)                                                                     \
    OF_COMPLEX(op_name, plan, infer_real_result), .takes_unknown_rank = true

static const Op ops[] = {
    {
        .name = "complex",
        .summary = "Complex numbers from their parts: complex64 of float32, and else complex128.",
        .dtypes = DTYPE_RANGE(DTYPE_FLOAT32, DTYPE_FLOAT64),
        .promotes = true,
        .arguments = {{"real", ARG_VALUE, "The real parts."},
                      {"imag", ARG_VALUE, "The imaginary parts. The two broadcast together."}},
        .infer = infer_complex,
        .takes_unknown_rank = true,
        .block = part,
        .run = run_block,
        .variant = COMPLEX_JOIN,
        .example = JSON({"real" : [ 3, 0 ], "imag" : [ 4, -1 ]}),
    },
    {
        TO_REAL("real", part),
        .variant = COMPLEX_REAL,
        .summary = "The real part, as a float.",
    },
    {
        TO_REAL("imag", part),
        .variant = COMPLEX_IMAG,
        .summary = "The imaginary part, as a float.",
    },
    {
        TO_REAL("angle", angle),
        .cost = cost_of_angle,
        .summary = "The angle from the positive real axis, in radians from -pi to pi.",
    },
    {
        OF_COMPLEX("conj", part, infer_elementwise),
        .variant = COMPLEX_CONJUGATE,
        .summary = "The conjugate, whose imaginary part has the other sign.",
    },
};

const Family complex_numbers_family = {"Complex numbers", ops, COUNT_OF(ops)};
