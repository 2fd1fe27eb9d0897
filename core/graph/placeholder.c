#include "core/graph/placeholder.h"

#include "core/arguments/dimensions.h"

static bool infer_alias(Call *call) {
    *call->outputs = tensor_described(call_tensor(call, PLACEHOLDER_VALUE));
    return true;
}

static bool run_alias(Call *call) {
    *call->outputs = tensor_share(call_tensor(call, PLACEHOLDER_VALUE));
    return true;
}

static bool infer_placeholder(Call *call) {
    const Tensor *value = call_tensor(call, PLACEHOLDER_VALUE);
    const Shape *declared = call->operands[PLACEHOLDER_SHAPE].shape;
    if (!value)
        return call_fail(call, PLACEHOLDER_VALUE, ERROR_MISSING_ARGUMENT,
                         "the placeholder is not fed, and has no \"default\": give it a value of "
                         "dtype %s%s%s in \"feed\"",
                         dtype_name(call->dtype), declared ? " and shape " : "",
                         declared ? shape_label(declared).text : "");
    if (declared && !shape_agrees(&value->shape, declared))
        return call_fail(call, PLACEHOLDER_VALUE, ERROR_BAD_SHAPE,
                         "found shape %s: expected the placeholder's, %s%s",
                         shape_label(&value->shape).text, shape_label(declared).text,
                         shape_is_row_of(&value->shape, declared)
                             ? ". Put even one row or value in a list"
                             : "");
    return infer_alias(call);
}

const Op alias_op = {
    .name = "ref",
    .dtypes = DTYPES_ALL,
    .arguments = {{"ref", ARG_AS_IS}},
    .infer = infer_alias,
    .takes_unknown_rank = true,
    .run = run_alias,
    .stream = run_alias,
    .selects = true,
};

const Op placeholder_op = {
    .name = "placeholder",
    .summary = "A graph's input, which each run feeds. Its `dtype` is float64 unless given, and a "
               "feed must match it.",
    .example = JSON({"dtype" : "float32", "shape" : [ null, 2 ], "default" : [[ 1, 2 ]]}),
    .dtypes = DTYPES_ALL,
    .declares_dtype = true,
    .arguments =
        {
            {"default", ARG_AS_IS, "The value when it is not fed", .absent = "it must be fed"},
            {"shape", ARG_SHAPE, "The sizes, with null for any", .absent = "any rank"},
        },
    .infer = infer_placeholder,
    .takes_unknown_rank = true,
    .run = run_alias,
    .stream = run_alias,
    .selects = true,
};
