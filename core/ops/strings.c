/* Ops that measure, join, cut and parse strings. */
#include "core/drivers/common/piece_starts.h"
#include "core/drivers/common/work_counter.h"
#include "core/drivers/string/print_texts.h"
#include "core/drivers/string/substrings.h"
#include "core/drivers/string/text_numbers.h"
#include "core/ops/catalogue.h"
#include "core/ops/elementwise.h"
#include "core/runtime/pool.h"
#include "core/stream/map.h"

enum { INPUT, POS, LEN };
enum { INPUTS, SEPARATOR };
enum { UNIT = 1 };

static const char *const units[] = {"byte", "utf8_char", NULL};
enum { BYTES, CHARACTERS };

static size_t count_characters(Text text) {
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += (text.bytes[i] & 0xC0) != 0x80;
    return count;
}

static bool measure_texts(void *context, size_t begin, size_t end) {
    const Call *call = context;
    const Text *texts = call_tensor(call, INPUT)->data;
    bool in_bytes = call->operands[UNIT].choice == BYTES;
    WorkCounter counter = {call->task};
    for (size_t i = begin; i < end; i++) {
        ((int64_t *)call->outputs->data)[i] =
            (int64_t)(in_bytes ? texts[i].length : count_characters(texts[i]));
        if (!in_bytes && !count_work(&counter, texts[i].length))
            return false;
    }
    return true;
}

static bool run_length(Call *call) {
    return call_allocate(call, 0) && parallel_for(call->task, tensor_count(call->outputs),
                                                  PIECE_ELEMENTS, measure_texts, call);
}

static bool run_to_number(Call *call) {
    return call_allocate(call, 0) &&
           texts_to_numbers(call->task, call_tensor(call, INPUT), call->outputs,
                            call->operands[INPUT].location);
}

static bool run_as_string(Call *call) {
    if (call->dtype != DTYPE_STRING)
        return call_allocate(call, 0) &&
               elements_to_texts(call->task, call_tensor(call, INPUT), call->outputs);
    tensor_view(call->outputs, call_tensor(call, INPUT), 0);
    return true;
}

static size_t cost_of_printing(const Call *call) {
    return 100 * tensor_count(call->outputs);
}

static bool infer_join(Call *call) {
    const Operand *inputs = &call->operands[INPUTS];
    Shape *result = &call->outputs->shape;
    result->rank = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        const Shape *shape = &inputs->tensors[i].shape;
        if (result->rank == 0)
            *result = *shape;
        if (shape->rank > 0 && !shape_agrees(shape, result))
            return task_fail(call->task, ERROR_BAD_SHAPE,
                             location_index(call->task, inputs->location, i),
                             "inputs[%zu] has shape %s: expected %s, like those before it, or a "
                             "single string",
                             i, shape_label(shape).text, shape_label(result).text);
        for (int axis = 0; axis < shape->rank; axis++)
            if (result->dims[axis] == UNKNOWN)
                result->dims[axis] = shape->dims[axis];
    }
    return true;
}

typedef struct Joining {
    const Operand *inputs;
    Text separator;
    Tensor *output;
    PieceStarts pieces;
} Joining;

static Text part_of(const Joining *joining, size_t input, size_t at) {
    const Tensor *tensor = &joining->inputs->tensors[input];
    return ((const Text *)tensor->data)[tensor->shape.rank > 0 ? at : 0];
}

static size_t measure_joins(const void *context, size_t begin, size_t end) {
    const Joining *joining = context;
    size_t inputs = joining->inputs->count;
    size_t total = saturating_multiply((end - begin) * (inputs - 1), joining->separator.length);
    for (size_t input = 0; input < inputs; input++)
        for (size_t at = begin; at < end; at++)
            total = saturating_add(total, part_of(joining, input, at).length);
    return total;
}

static char *put_text(char *to, Text text) {
    return text.length > 0 ? mempcpy(to, text.bytes, text.length) : to;
}

static bool write_joins(void *context, size_t begin, size_t end) {
    const Joining *joining = context;
    char *next = joining->output->buffer->strings->bytes;
    next += piece_start(&joining->pieces, begin);
    for (size_t at = begin; at < end; at++) {
        const char *start = next;
        next = put_text(next, part_of(joining, 0, at));
        for (size_t input = 1; input < joining->inputs->count; input++)
            next = put_text(put_text(next, joining->separator), part_of(joining, input, at));
        ((Text *)joining->output->data)[at] = (Text){start, (size_t)(next - start)};
    }
    return true;
}

static bool run_join(Call *call) {
    Tensor *output = call_allocate(call, 0);
    Joining joining = {&call->operands[INPUTS], call->operands[SEPARATOR].text, output};
    size_t count = tensor_count(call->outputs), grain = grain_for(8 * joining.inputs->count);
    if (!output ||
        !measure_pieces(call->task, count, grain, measure_joins, &joining, &joining.pieces))
        return false;
    output->buffer->strings = buffer_new(call->task, joining.pieces.total);
    return output->buffer->strings && parallel_for(call->task, count, grain, write_joins, &joining);
}

static bool run_substr(Call *call) {
    return call_allocate(call, 0) &&
           cut_texts(call->task, call_tensor(call, INPUT), call_tensor(call, POS),
                     call_tensor(call, LEN), call->outputs);
}

static const Op ops[] = {
    {
        .name = "string_length",
        .summary = "The length of each string, in bytes of UTF-8 or in characters.",
        .example = JSON({"input" : [ "tensor", "" ]}),
        .dtypes = DTYPES_STRING,
        .arguments = {{"input", ARG_VALUE, "The strings to measure"},
                      {"unit", ARG_CHOICE, "What to count", .choices = units,
                       .fallback = DEFAULT_TEXT("byte")}},
        .outputs = {{.dtype = DTYPE_INT64}},
        .infer = infer_elementwise,
        .run = run_length,
        .stream = stream_elementwise,
    },
    {
        .name = "string_join",
        .summary = "Joins the strings at each position of several tensors.",
        .example = JSON({"inputs" : [ [ "a", "b" ], "csv" ], "separator" : "."}),
        .dtypes = DTYPES_STRING,
        .arguments =
            {
                {"inputs", ARG_VALUES, "Tensors of one shape, or single strings to use everywhere"},
                {"separator", ARG_TEXT, "What goes between two parts",
                 .fallback = DEFAULT_TEXT("")},
            },
        .infer = infer_join,
        .run = run_join,
        .stream = stream_elementwise,
    },
    {
        .name = "string_to_number",
        .summary =
            "Reads each string as a decimal number of `dtype`: exactly, or correctly rounded "
            "for a float. One that is no number or does not fit is an error.",
        .example = JSON({"input" : [ "1.5", " -2", "3e2" ], "dtype" : "float32"}),
        .dtypes = DTYPES_NUMBER,
        .arguments = {{"input", ARG_TENSOR, "The strings to read", .dtypes = DTYPES_STRING}},
        .infer = infer_elementwise,
        .run = run_to_number,
        .stream = stream_elementwise,
    },
    {
        .name = "as_string",
        .summary = "Each element as NumPy writes it: a float with the fewest digits that read "
                   "back, and a time in ISO 8601.",
        .example = JSON({"input" : [ 1.5, 1e16, "NaN" ]}),
        .dtypes = DTYPES_BOOL | DTYPES_NUMBER | DTYPES_STRING | DTYPES_TIME,
        .arguments = {{"input", ARG_VALUE, "The elements to write"}},
        .outputs = {{.dtype = DTYPE_STRING}},
        .infer = infer_elementwise,
        .run = run_as_string,
        .stream = stream_elementwise,
        .cost = cost_of_printing,
    },
    {
        .name = "substr",
        .summary = "Part of each string, counted in characters and clamped to the text. A negative "
                   "pos counts from the end, and a negative len takes the rest.",
        .example = JSON({"input" : [ "2012-01-30", "2012-02-01" ], "pos" : 0, "len" : 7}),
        .dtypes = DTYPES_STRING,
        .arguments =
            {
                {"input", ARG_VALUE, "The strings to cut. It, pos and len broadcast together"},
                {"pos", ARG_INDICES, "The first character"},
                {"len", ARG_INDICES, "How many characters"},
            },
        .infer = infer_elementwise,
        .run = run_substr,
        .stream = stream_elementwise,
    },
};

const Family strings_family = {"Strings", ops, COUNT_OF(ops)};
