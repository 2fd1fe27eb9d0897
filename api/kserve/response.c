/* The answer to an inference request: its JSON, and then the tensors that go as bytes. */
#include "api/kserve/binary.h"
#include "api/kserve/inference.h"
#include "api/kserve/protocol.h"
#include "api/pipeline/answer.h"
#include "core/drivers/sparse/sparse.h"
#include "core/runtime/budget.h"

typedef struct Writer {
    Task *task;
    const Outputs *outputs;
    JsonStyle style;
    Rope *json, binary;
    bool has_binary;
} Writer;

/* The protocol has no times, so they travel as INT64 with their dtype as a parameter. */
static bool write_elements(Writer *writer, Tensor tensor, bool is_binary) {
    Task *task = writer->task;
    Label parameters = {""};
    if (dtype_in(tensor.dtype, DTYPES_TIME))
        label_append(&parameters, ",\"dtype\":\"%s\"", dtype_name(tensor.dtype));
    tensor.dtype = dtype_underlying(tensor.dtype);
    if (is_binary) {
        size_t size;
        if (!binary_write(task, &writer->binary, &tensor, &size))
            return false;
        writer->has_binary = true;
        label_append(&parameters, ",\"binary_data_size\":%zu", size);
    } else if (!rope_print(task, writer->json, ",\"data\":") ||
               !encode_data(task, writer->json, &tensor, writer->style)) {
        return false;
    }
    return !parameters.text[0] || (rope_print(task, writer->json, ",\"parameters\":{") &&
                                   rope_print(task, writer->json, parameters.text + 1) &&
                                   rope_print(task, writer->json, "}"));
}

static bool write_tensor(Writer *writer, const char *name, const Tensor *result, bool is_binary) {
    Task *task = writer->task;
    if (dtype_in(result->dtype, DTYPES_COMPLEX))
        return task_fail(
            task, ERROR_BAD_DTYPE, NULL,
            "the KServe protocol has no datatype for %s: take a part with real, imag or abs",
            dtype_name(result->dtype));
    Tensor tensor = tensor_share(result);
    bool done = (!tensor.is_sparse || sparse_make_dense(task, &tensor, NULL)) &&
                open_tensor(task, writer->json, name, &tensor) &&
                write_elements(writer, tensor, is_binary) && rope_print(task, writer->json, "}");
    tensor_release(&tensor);
    return done && task_continues(task);
}

static bool write_output(Writer *writer, const Named *output) {
    Outputs fetched = fetched_outputs(writer->outputs, &output->edge);
    for (size_t i = 0; i < fetched.count; i++) {
        const char *name = output_name(writer->task, output->name, &output->edge, i);
        if (!name || !write_tensor(writer, name, &fetched.tensors[i], output->is_binary))
            return false;
    }
    return true;
}

static bool append_binary(Exchange *exchange, const Rope *binary) {
    Task *task = &exchange->task;
    Rope *body = &exchange->response.body;
    /* The pieces are borrowed, so many outputs could repeat one large tensor at no charge. */
    if (rope_length(binary) > budget_limit())
        return task_fail(task, ERROR_TOO_LARGE, NULL,
                         "the outputs take %s, and the limit is %s (--max-memory)",
                         size_label(rope_length(binary)).text, size_label(budget_limit()).text);
    Label length = {""};
    label_append(&length, "%zu", rope_length(body));
    response_set_header(&exchange->response, "Content-Type", "application/octet-stream");
    if (!response_copy_header(task, &exchange->response, JSON_LENGTH_HEADER, text_of(length.text)))
        return false;
    if (binary->count == 0)
        return true;
    Text *pieces = rope_add_pieces(task, body, binary->count);
    return pieces && memcpy(pieces, binary->pieces, binary->count * sizeof *pieces);
}

static bool write_heading(Exchange *exchange, const Inference *inference) {
    Task *task = &exchange->task;
    Rope *rope = &exchange->response.body;
    Text id = inference->id.span ? span_text(inference->id.span) : (Text){0};
    Label version = {""};
    label_append(&version, ",\"model_version\":\"%" PRId64 "\"", model_version(exchange));
    response_set_header(&exchange->response, "Content-Type", format_media_type(FORMAT_JSON));
    return rope_print(task, rope, "{\"model_name\":") &&
           encode_string(task, rope, text_of(exchange->match.name)) &&
           rope_print(task, rope, version.text) &&
           (!id.bytes ||
            (rope_print(task, rope, ",\"id\":") && rope_append(task, rope, id.bytes, id.length))) &&
           rope_print(task, rope, ",\"outputs\":[");
}

bool answer_inference(Exchange *exchange) {
    Inference attempt = *exchange->inference; /* which a retry must find unchanged */
    const Inference *inference = &attempt;
    if (exchange->program.program && !bind_traced_outputs(&attempt, exchange->program.traced))
        return false;
    Writer writer = {&exchange->task, exchange->run.outputs, inference->negotiation->style,
                     &exchange->response.body};
    bool done = write_heading(exchange, inference);
    for (size_t i = 0; done && i < inference->output_count; i++)
        done = write_output(&writer, &inference->outputs[i]);
    return done && rope_print(writer.task, writer.json, "]}") &&
           (!writer.has_binary || append_binary(exchange, &writer.binary));
}
