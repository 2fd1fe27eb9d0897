#include "api/kserve/protocol.h"

#include "api/codec/json/encode.h"
#include "api/names.h"

#include <stdlib.h>

const char *datatype_name(DType dtype) {
    return dtype_traits[dtype].kserve_name;
}

bool read_datatype(JsonValue json, DType *dtype) {
    Text name;
    if (!value_string(json, "datatype", &name))
        return false;
    const char *datatypes[DTYPE_COUNT + 1] = {0};
    for (*dtype = DTYPE_BOOL; *dtype <= DTYPE_STRING; ++*dtype) {
        datatypes[*dtype] = datatype_name(*dtype);
        if (text_is(name, datatypes[*dtype]))
            return true;
    }
    return task_fail(value_task(json), ERROR_BAD_DTYPE, json.location,
                     "datatype is \"%s\": expected %s", text_label(name).text,
                     names_label(datatypes + DTYPE_BOOL).text);
}

bool read_position(const char *digits, size_t *position) {
    size_t length = strspn(digits, "0123456789");
    *position = strtoul(digits, NULL, 10);
    return length > 0 && length < 10 && !digits[length] && (*digits != '0' || length == 1);
}

const char *output_name(Task *task, const char *name, const Edge *fetch, size_t position) {
    if (fetch->output != ALL_OUTPUTS)
        return name;
    const Output *outputs = fetch->node->op->outputs;
    if (!name)
        return outputs[position].name;
    Label suffix = {"."};
    if (outputs->is_list)
        label_append(&suffix, "%zu", position);
    else
        label_append(&suffix, "%s", outputs[position].name);
    char *whole = task_allocate_raw(task, strlen(name) + strlen(suffix.text) + 1);
    if (whole)
        stpcpy(stpcpy(whole, name), suffix.text);
    return whole;
}

bool pick_output(const char *suffix, Edge *fetch) {
    if (fetch->output != ALL_OUTPUTS)
        return false;
    const Op *op = fetch->node->op;
    size_t position = 0, count = op_output_count(op);
    while (position < count && strcmp(op->outputs[position].name, suffix) != 0)
        position++;
    bool is_found = op->outputs->is_list ? read_position(suffix, &position) : position < count;
    if (is_found)
        fetch->output = position;
    return is_found;
}

static bool ends_with_bracket(const Rope *rope) {
    Text last = rope->pieces[rope->count - 1];
    return last.bytes[last.length - 1] == '[';
}

bool open_tensor(Task *task, Rope *rope, const char *name, const Tensor *tensor) {
    Shape shape = tensor->shape.rank == UNKNOWN ? (Shape){1, {UNKNOWN}} : tensor->shape;
    Tensor sizes = {DTYPE_INT64, {1, {shape.rank}}, shape.dims};
    return rope_print(task, rope, ends_with_bracket(rope) ? "{\"name\":" : ",{\"name\":") &&
           encode_string(task, rope, text_of(name)) && rope_print(task, rope, ",\"datatype\":\"") &&
           rope_print(task, rope, datatype_name(tensor->dtype)) &&
           rope_print(task, rope, "\",\"shape\":") &&
           encode_data(task, rope, &sizes, (JsonStyle){LAYOUT_FLAT});
}
