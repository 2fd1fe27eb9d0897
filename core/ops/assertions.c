/* An op that lets a graph refuse its own data. */
#include "core/arguments/dimensions.h"
#include "core/drivers/reduce/reduce.h"
#include "core/kernels/reduce/reduce.h"
#include "core/ops/catalogue.h"
#include "core/stream/pass.h"

enum { INPUT, CONDITION, MESSAGE };

enum { MAX_MESSAGE = 200 }; /* bytes, so that an error's detail holds it whole */

static bool check_message(Call *call, int argument) {
    size_t length = call->operands[argument].text.length;
    return length <= MAX_MESSAGE ||
           call_fail(call, argument, ERROR_BAD_VALUE, "message has %zu bytes: expected at most %d",
                     length, MAX_MESSAGE);
}

static bool check_condition(Call *call, const Tensor *condition) {
    uint8_t holds;
    Text message = call->operands[MESSAGE].text;
    return reduce(call->task, reduce_kernels()->of[DTYPE_BOOL][false][REDUCE_MIN], condition,
                  EVERY_AXIS, &(Tensor){DTYPE_BOOL, .data = &holds}, NULL) &&
           (holds || call_fail(call, CONDITION, ERROR_BAD_VALUE, "%.*s", (int)message.length,
                               message.bytes));
}

static bool pass_input_on(Call *call) {
    *call->outputs = tensor_share(call_tensor(call, INPUT));
    return true;
}

static bool run_assert(Call *call) {
    return check_condition(call, call_tensor(call, CONDITION)) && pass_input_on(call);
}

static bool take_condition(Pass *pass, const Region *region, const Tensor *blocks) {
    (void)region;
    return check_condition(pass->call, blocks);
}

static bool finish_condition(Pass *pass) {
    return pass_input_on(pass->call);
}

static bool stream_assert(Call *call) {
    const Tensor *condition = call_tensor(call, CONDITION);
    if (!condition->lazy)
        return run_assert(call);
    Pass *pass = task_allocate_raw(call->task, sizeof *pass);
    if (!pass)
        return false;
    *pass = (Pass){call, {condition}, stream_cut(condition, 0), take_condition, finish_condition};
    stream_queue(pass);
    return true;
}

static const Op ops[] = {
    {
        .name = "assert",
        .summary = "The input as it is, or the error bad_value if part of the condition is false. "
                   "An empty input always passes.",
        .dtypes = DTYPES_ALL,
        .arguments =
            {
                {"input", ARG_VALUE, .summary = "Any tensor"},
                {"condition", ARG_TENSOR, "What must hold, in any shape", .dtypes = DTYPES_BOOL},
                {"message", ARG_TEXT, "The error's detail",
                 .fallback = DEFAULT_TEXT("the condition is false"), .check = check_message},
            },
        .infer = infer_same_shape,
        .takes_unknown_rank = true,
        .run = run_assert,
        .stream = stream_assert,
        .example = JSON({"input" : [ 1, 2 ], "condition" : [ true, true ]}),
    },
};

const Family assertions_family = {"Assertions", ops, COUNT_OF(ops)};
