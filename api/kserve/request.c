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
static bool read_members(JsonValue object, const char *what, Member **members, size_t *count) {
    *count = 0;
    if (!value_is_present(object))
        return true;
    if (value_is_object(object))
        return value_members(object, members, count);
    return task_fail(value_task(object), ERROR_BAD_VALUE, object.location,
                     "%s is %s: expected an object", what, value_label(object).text);
}

static bool read_keys(JsonValue object, const char *what, const char *const *keys,
                      JsonValue *values) {
    Member *members = NULL;
    size_t count;
    return read_members(object, what, &members, &count) &&
           match_members(value_task(object), members, count, what, keys, values);
}

static bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

/* Finds one of a tensor's parameters. The rest are hints, unless they ask for an extension. */
static bool find_tensor_parameter(JsonValue parameters, const char *wanted, JsonValue *value) {
    Member *members;
    size_t count;
    *value = (JsonValue){0};
    if (!read_members(parameters, "parameters", &members, &count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *key = members[i].key;
        bool classifies = strcmp(key, "classification") == 0;
        if (classifies || starts_with(key, "shared_memory_"))
            return task_fail(value_task(parameters), ERROR_UNKNOWN_ARGUMENT, parameters.location,
                             "the %s extension is not offered: %s",
                             classifies ? "classification" : "shared memory",
                             classifies ? "use the op top_k" : "put the tensor in the body");
        if (strcmp(key, wanted) == 0)
            *value = members[i].value;
    }
    return true;
}

static bool take_binary(Reader *reader, JsonValue size, Text *bytes) {
    uint64_t length;
    if (!size.span || decode_token(&length, DTYPE_UINT64, span_text(size.span), false) != FITS)
        return task_fail(reader->task, ERROR_BAD_VALUE, size.location,
                         "binary_data_size is %s: expected a number of bytes",
                         value_label(size).text);
    Text rest = reader->binary;
    if (length > rest.length)
        return task_fail(reader->task, ERROR_BAD_FORMAT, size.location,
                         "binary_data_size is %" PRIu64 ", but the body has %zu bytes left: "
                         "expected the binary inputs in order after the JSON, whose length is "
                         "the header " JSON_LENGTH_HEADER,
                         length, rest.length);
    *bytes = (Text){rest.bytes, length};
    reader->binary = (Text){rest.bytes + length, rest.length - length};
    return true;
}

/* The protocol has no times, so they travel as INT64 with their dtype as a parameter. */
static bool read_time_dtype(Task *task, JsonValue parameters, DType *dtype) {
    JsonValue name;
    DType sent = *dtype;
    if (!find_tensor_parameter(parameters, "dtype", &name))
        return false;
    if (sent != DTYPE_INT64 || !value_is_present(name))
        return true;
    return read_dtype(name, dtype) &&
           (dtype_underlying(*dtype) == sent ||
            task_fail(task, ERROR_BAD_DTYPE, name.location,
                      "dtype is %s: for INT64 data, expected a datetime64 or a timedelta64",
                      dtype_name(*dtype)));
}

static bool read_input(Reader *reader, const JsonValue *values, Named *input) {
    Task *task = reader->task;
    Edge *edge = &input->edge;
    Tensor tensor = {0};
    JsonValue size;
    if (!value_is_present(values[DATATYPE]) || !value_is_present(values[SHAPE]))
        return task_fail(task, ERROR_MISSING_ARGUMENT, edge->location, "an input needs \"%s\"",
                         value_is_present(values[SHAPE]) ? "datatype" : "shape");
    if (!read_datatype(values[DATATYPE], &tensor.dtype) ||
        !read_time_dtype(task, values[PARAMETERS], &tensor.dtype) ||
        !find_tensor_parameter(values[PARAMETERS], "binary_data_size", &size))
        return false;
    if (value_is_present(values[DATA]) == value_is_present(size))
        return task_fail(task, ERROR_BAD_VALUE, edge->location,
                         "it has %s \"data\" %s the parameter binary_data_size: expected one",
                         value_is_present(size) ? "both" : "neither",
                         value_is_present(size) ? "and" : "nor");
    if (value_is_present(values[DATA]))
        return bind_typed_literal(reader->inference->binder, values[DATA], tensor.dtype,
                                  values[SHAPE], edge);
    Text bytes;
    if (!read_shape(values[SHAPE], "shape", false, &tensor.shape) ||
        !take_binary(reader, size, &bytes))
        return false;
    Source *source = binary_source(task, &tensor, reader->body, bytes, edge->location);
    return source && (edge->node = builder_add_source(&reader->inference->binder->builder, source,
                                                      edge->location));
}

static bool read_output(Reader *reader, const JsonValue *values, Named *output) {
    JsonValue flag;
    output->is_binary = reader->inference->prefers_binary;
    return find_tensor_parameter(values[PARAMETERS], "binary_data", &flag) &&
           (!value_is_present(flag) || read_flag(flag, "binary_data", &output->is_binary));
}

/* "inputs" or "outputs". */
typedef struct List {
    const char *name, *item;
    const char *keys[TENSOR_KEY_COUNT + 1];
    bool (*read)(Reader *reader, const JsonValue *values, Named *named);
} List;

static const List input_list = {
    "inputs", "an input", {"name", "parameters", "datatype", "shape", "data"}, read_input};
static const List output_list = {"outputs", "an output", {"name", "parameters"}, read_output};

/* From here on its parts are placed by that name, which errors then quote. */
static bool read_name(const List *list, JsonValue item, JsonValue *values, Named *named) {
    Task *task = value_task(item);
    Text name;
    if (!value_is_present(values[NAME]))
        return task_fail(task, ERROR_MISSING_ARGUMENT, item.location, "%s needs \"name\"",
                         list->item);
    if (!value_string(values[NAME], "name", &name))
        return false;
    if (memchr(name.bytes, '\0', name.length))
        return task_fail(task, ERROR_BAD_VALUE, item.location, "no model has %s named %s",
                         list->item, value_label(values[NAME]).text);
    if (!(named->name = task_copy_string(task, name.bytes, name.length)))
        return false;
    named->edge.location = location_key(task, item.location->parent, named->name);
    for (size_t i = 0; i < TENSOR_KEY_COUNT; i++)
        values[i].location = named->edge.location;
    return true;
}

static bool read_list(Reader *reader, const List *list, JsonValue array, Named **all,
                      size_t *count) {
    Task *task = reader->task;
    JsonValue *items;
    NameMap seen = {0};
    if (!value_is_present(array))
        return true;
    if (!value_is_array(array))
        return task_fail(task, ERROR_BAD_VALUE, array.location,
                         "%s is %s: expected a list of objects", list->name,
                         value_label(array).text);
    if (!value_elements(array, MAX_TENSORS, "tensors, the limit for one request", &items, count) ||
        !(*all = task_allocate(task, *count, sizeof **all)))
        return false;
    for (size_t i = 0; i < *count; i++) {
        Named *named = &(*all)[i];
        JsonValue values[TENSOR_KEY_COUNT] = {0};
        if (!read_keys(items[i], list->item, list->keys, values) ||
            !read_name(list, items[i], values, named))
            return false;
        if (name_map_find(&seen, named->name))
            return task_fail(task, ERROR_BAD_VALUE, named->edge.location,
                             "it is listed twice: give it once");
        if (!name_map_add(task, &seen, named->name, named) || !list->read(reader, values, named) ||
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
    Binder *binder = inference->binder;
    Reader reader = {inference, binder->task, request->body};
    JsonValue root, values[COUNT_OF(keys)] = {0};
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
    if (!read_keys(root, "the request", keys, values) ||
        (value_is_present(values[ID]) && !value_string(values[ID], "id", &id)) ||
        !read_members(values[OWN_PARAMETERS], "parameters", &parameters, &count) ||
        !read_parameters(inference, parameters, count, request) ||
        !read_list(&reader, &input_list, values[INPUTS], &inference->inputs,
                   &inference->input_count) ||
        !read_list(&reader, &output_list, values[OUTPUTS], &inference->outputs,
                   &inference->output_count))
        return false;
    inference->id = values[ID];
    return reader.binary.length == 0 ||
           task_fail(reader.task, ERROR_BAD_FORMAT, NULL,
                     "the body has %zu bytes that no input's binary_data_size accounts for",
                     reader.binary.length);
}
