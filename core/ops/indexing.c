/* Ops that pick elements by their positions. */
#include "core/drivers/slicing.h"
#include "core/ops/catalogue.h"

enum { INPUT, SLICE };

static bool read_index(Call *call, Slicing *slicing) {
    const Operand *slice = &call->operands[SLICE];
    return slicing_parse(call->task, slice->text, slice->place, &call_tensor(call, INPUT)->shape,
                         slicing);
}

static bool infer_index(Call *call) {
    Slicing slicing;
    if (!read_index(call, &slicing))
        return false;
    call->outputs->shape = slicing.shape;
    return true;
}

static bool run_index(Call *call) {
    Slicing slicing;
    return read_index(call, &slicing) &&
           slicing_apply(call->task, &slicing, call_tensor(call, INPUT), call->outputs);
}

static const Op ops[] = {
    {
        .name = "index",
        .summary = "Part of a tensor, written as between NumPy's square brackets.",
        .example = JSON({"input": [[1, 2, 3], [4, 5, 6]], "slice": "-1, ::2"}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"input", ARG_VALUE, "The tensor to take from"},
                      {"slice", ARG_TEXT,
                       "An index, `start:stop:step`, `...` or `None` for each axis"}},
        .infer = infer_index,
        .run = run_index,
    },
};

const Family indexing_family = {"Indexing", ops, COUNT_OF(ops)};
