/* Reading an inference request, whatever its model. */
#include "api/bind/values.h"
#include "api/codec/json/decode.h"
#include "api/codec/json/document.h"
#include "api/kserve/binary.h"
#include "api/kserve/inference.h"
#include "api/kserve/protocol.h"

enum { MAX_TENSORS = 100000 };

/* The keys of an input. An output has the first two. */
enum { NAME, PARAMETERS, DATATYPE, SHAPE, DATA, TENSOR_KEY_COUNT };

typedef struct Reader {
    Inference *inference;
    Task *task;
    Buffer *body;
    Text binary; /* the bytes after the JSON that no input has taken yet */
} Reader;

/* An absent object has none. */
static bool read_members(Part object, const char *what, Member **members, size_t *count) {
    *count = 0;
    if (!part_is_present(object))
        return true;
    if (part_is_object(object))
        return part_members(object, members, count);
    return task_fail(part_task(object), ERROR_BAD_VALUE, object.place,
                     "%s is %s: expected an object", what, part_label(object).text);
}

static bool read_keys(Part object, const char *what, const char *const *keys, Part *parts) {
    Member *members = NULL;
    size_t count;
    return read_members(object, what, &members, &count) &&
           match_members(part_task(object), members, count, what, keys, parts);
}

static bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

/* Finds one of a tensor's parameters. The rest are hints, unless they ask for an extension. */
static bool find_tensor_parameter(Part parameters, const char *wanted, Part *value) {
    Member *members;
    size_t count;
    *value = (Part){0};
    if (!read_members(parameters, "parameters", &members, &count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *key = members[i].key;
        bool classifies = strcmp(key, "classification") == 0;
        if (classifies || starts_with(key, "shared_memory_"))
            return task_fail(part_task(parameters), ERROR_UNKNOWN_ARGUMENT, parameters.place,
                             "the %s extension is not offered: %s",
                             classifies ? "classification" : "shared memory",
                             classifies ? "use the op top_k" : "put the tensor in the body");
        if (strcmp(key, wanted) == 0)
            *value = members[i].value;
    }
    return true;
}

static bool take_binary(Reader *reader, Part size, Text *bytes) {
    uint64_t length;
    if (!size.span || decode_token(&length, DTYPE_UINT64, span_text(size.span), false) != FITS)
        return task_fail(reader->task, ERROR_BAD_VALUE, size.place,
                         "binary_data_size is %s: expected a number of bytes",
                         part_label(size).text);
    Text rest = reader->binary;
    if (length > rest.length)
        return task_fail(reader->task, ERROR_BAD_FORMAT, size.place,
                         "binary_data_size is %" PRIu64 ", but the body has %zu bytes left: "
                         "expected the binary inputs in order after the JSON, whose length is "
                         "the header " JSON_LENGTH_HEADER,
                         length, rest.length);
    *bytes = (Text){rest.bytes, length};
    reader->binary = (Text){rest.bytes + length, rest.length - length};
    return true;
}

static bool read_input(Reader *reader, const Part *parts, Named *input) {
    Task *task = reader->task;
    Edge *edge = &input->edge;
    Tensor tensor = {0};
    Part size;
    if (!part_is_present(parts[DATATYPE]) || !part_is_present(parts[SHAPE]))
        return task_fail(task, ERROR_MISSING_ARGUMENT, edge->place, "an input needs \"%s\"",
                         part_is_present(parts[SHAPE]) ? "datatype" : "shape");
    if (!read_datatype(parts[DATATYPE], &tensor.dtype) ||
        !find_tensor_parameter(parts[PARAMETERS], "binary_data_size", &size))
        return false;
    if (part_is_present(parts[DATA]) == part_is_present(size))
        return task_fail(task, ERROR_BAD_VALUE, edge->place,
                         "it has %s \"data\" %s the parameter binary_data_size: expected one",
                         part_is_present(size) ? "both" : "neither",
                         part_is_present(size) ? "and" : "nor");
    if (part_is_present(parts[DATA]))
        return bind_typed_literal(inference_binder(reader->inference), parts[DATA], tensor.dtype,
                                  parts[SHAPE], edge);
    Text bytes;
    if (!read_shape(parts[SHAPE], "shape", false, &tensor.shape) ||
        !take_binary(reader, size, &bytes))
        return false;
    Source *source = binary_source(task, &tensor, reader->body, bytes, edge->place);
    return source && (edge->node = node_of_source(task, source, edge->place));
}

static bool read_output(Reader *reader, const Part *parts, Named *output) {
    Part flag;
    output->is_binary = reader->inference->prefers_binary;
    return find_tensor_parameter(parts[PARAMETERS], "binary_data", &flag) &&
           (!part_is_present(flag) || read_flag(flag, "binary_data", &output->is_binary));
}

/* "inputs" or "outputs". */
typedef struct List {
    const char *name, *item;
    const char *keys[TENSOR_KEY_COUNT + 1];
    bool (*read)(Reader *reader, const Part *parts, Named *named);
} List;

static const List input_list = {
    "inputs", "an input", {"name", "parameters", "datatype", "shape", "data"}, read_input};
static const List output_list = {"outputs", "an output", {"name", "parameters"}, read_output};

/* From here on its parts are placed by that name, which errors then quote. */
static bool read_name(const List *list, Part item, Part *parts, Named *named) {
    Task *task = part_task(item);
    Text name;
    if (!part_is_present(parts[NAME]))
        return task_fail(task, ERROR_MISSING_ARGUMENT, item.place, "%s needs \"name\"", list->item);
    if (!part_string(parts[NAME], "name", &name))
        return false;
    if (memchr(name.bytes, '\0', name.length))
        return task_fail(task, ERROR_BAD_VALUE, item.place, "no model has %s named %s", list->item,
                         part_label(parts[NAME]).text);
    if (!(named->name = task_copy_string(task, name.bytes, name.length)))
        return false;
    named->edge.place = place_key(task, item.place->parent, named->name);
    for (size_t i = 0; i < TENSOR_KEY_COUNT; i++)
        parts[i].place = named->edge.place;
    return true;
}

static bool read_list(Reader *reader, const List *list, Part array, Named **all, size_t *count) {
    Task *task = reader->task;
    Part *items;
    Table seen = {0};
    if (!part_is_present(array))
        return true;
    if (!part_is_array(array))
        return task_fail(task, ERROR_BAD_VALUE, array.place, "%s is %s: expected a list of objects",
                         list->name, part_label(array).text);
    if (!part_elements(array, MAX_TENSORS, "tensors, the limit for one request", &items, count) ||
        !(*all = task_allocate(task, *count, sizeof **all)))
        return false;
    for (size_t i = 0; i < *count; i++) {
        Named *named = &(*all)[i];
        Part parts[TENSOR_KEY_COUNT] = {0};
        if (!read_keys(items[i], list->item, list->keys, parts) ||
            !read_name(list, items[i], parts, named))
            return false;
        if (table_find(&seen, named->name))
            return task_fail(task, ERROR_BAD_VALUE, named->edge.place,
                             "it is listed twice: give it once");
        if (!table_add(task, &seen, named->name, named) || !list->read(reader, parts, named) ||
            !task_continues(task))
            return false;
    }
    return true;
}

static bool split_body(Reader *reader, const Request *request, Text *json) {
    const char *header = request_header(request, JSON_LENGTH_HEADER);
    Text body = request_body(request);
    uint64_t length = body.length;
    if (header && (decode_token(&length, DTYPE_UINT64, text_of(header), false) != FITS ||
                   length > body.length))
        return task_fail(reader->task, ERROR_BAD_FORMAT, NULL,
                         JSON_LENGTH_HEADER " is \"%s\": expected the length of the JSON that "
                                            "starts the body, which has %zu bytes, or 0 for none",
                         text_label(text_of(header)).text, body.length);
    if (header && length == 0)
        reader->inference->raw = request;
    *json = (Text){body.bytes, length};
    reader->binary = (Text){body.bytes + length, body.length - length};
    return true;
}

bool read_inference(Inference *inference, const Request *request) {
    enum { INPUTS, OUTPUTS, OWN_PARAMETERS, ID };
    /* KServe's own client repeats the model's name here. */
    static const char *const keys[] = {"inputs",     "outputs",       "parameters", "id",
                                       "model_name", "model_version", NULL};
    Binder *binder = inference_binder(inference);
    Reader reader = {inference, binder->task, request->body};
    Part root, parts[COUNT_OF(keys)] = {0};
    Member *parameters = NULL;
    size_t count;
    Text json, id;
    if (!split_body(&reader, request, &json))
        return false;
    if (inference->raw) {
        inference->prefers_binary = true;
        return read_parameters(inference, NULL, 0, request);
    }
    if (!document_parse(reader.task, json, "the body", NULL, &root))
        return false;
    binder->body = root.document;
    if (!read_keys(root, "the request", keys, parts) ||
        (part_is_present(parts[ID]) && !part_string(parts[ID], "id", &id)) ||
        !read_members(parts[OWN_PARAMETERS], "parameters", &parameters, &count) ||
        !read_parameters(inference, parameters, count, request) ||
        !read_list(&reader, &input_list, parts[INPUTS], &inference->inputs,
                   &inference->input_count) ||
        !read_list(&reader, &output_list, parts[OUTPUTS], &inference->outputs,
                   &inference->output_count))
        return false;
    inference->id = parts[ID];
    return reader.binary.length == 0 ||
           task_fail(reader.task, ERROR_BAD_FORMAT, NULL,
                     "the body has %zu bytes that no input's binary_data_size accounts for",
                     reader.binary.length);
}
