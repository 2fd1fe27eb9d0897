#include "api/pipeline/answer.h"

#include "api/http/conditions.h"

#include <stdlib.h>

const Tensor *fetched_tensors(const Edge *fetch, size_t *count) {
    bool all = fetch->output == ALL_OUTPUTS;
    *count = !fetch->node->outputs ? 0 : all ? fetch->node->output_count : 1;
    return *count ? &fetch->node->outputs[all ? 0 : fetch->output] : NULL;
}

size_t answer_leaves(const Negotiation *negotiation, const Fetches *fetches) {
    /* CSV, like nested JSON, prints a row even if it is empty. */
    JsonStyle style = negotiation->answer == FORMAT_JSON  ? negotiation->style
                      : negotiation->answer == FORMAT_CSV ? (JsonStyle){LAYOUT_NESTED}
                                                          : (JsonStyle){LAYOUT_FLAT};
    size_t leaves = 0, count;
    for (size_t i = 0; i < fetches->count; i++) {
        const Tensor *tensors = fetched_tensors(&fetches->edges[i], &count);
        for (size_t j = 0; j < count && !fetches->edges[i].node->is_fetched_for_effect; j++)
            if (shape_is_known(&tensors[j].shape))
                leaves = saturating_add(leaves, encoded_leaves(&tensors[j], style));
    }
    return leaves;
}

static bool encode_key(Task *task, Rope *rope, bool is_first, const char *key) {
    return (is_first || rope_print(task, rope, ",")) && encode_string(task, rope, text_of(key)) &&
           rope_print(task, rope, ":");
}

/* Without a style, only its dtype and shape. A list that is not yet known has no tensors. */
static bool encode_output(Task *task, Rope *rope, const Tensor *tensor, const JsonStyle *style) {
    if (style)
        return encode_tensor(task, rope, tensor, *style);
    return rope_print(task, rope, "{") &&
           encode_description(task, rope, tensor ? tensor : &(Tensor){.shape.rank = UNKNOWN}) &&
           rope_print(task, rope, "}");
}

/* One tensor, {"a":tensor,"b":tensor} or {"outputs":[tensor,tensor]}. */
static bool encode_fetch(Task *task, Rope *rope, const Edge *fetch, const JsonStyle *style) {
    size_t count;
    const Tensor *tensors = fetched_tensors(fetch, &count);
    if (fetch->output != ALL_OUTPUTS || !fetch->node->outputs)
        return encode_output(task, rope, tensors, style);
    const Output *outputs = fetch->node->op->outputs;
    bool done = rope_print(task, rope, "{") &&
                (!outputs->is_list ||
                 (encode_key(task, rope, true, outputs->name) && rope_print(task, rope, "[")));
    for (size_t i = 0; done && i < count; i++)
        done = (outputs->is_list ? rope_print(task, rope, i ? "," : "")
                                 : encode_key(task, rope, i == 0, outputs[i].name)) &&
               encode_output(task, rope, &tensors[i], style);
    return done && rope_print(task, rope, outputs->is_list ? "]}" : "}");
}

static bool encode_fetches(Task *task, Rope *rope, const Fetches *fetches, const JsonStyle *style) {
    if (!fetches->names)
        return encode_fetch(task, rope, fetches->edges, style);
    bool done = rope_print(task, rope, "{");
    for (size_t i = 0; done && i < fetches->count; i++)
        done = encode_key(task, rope, i == 0, fetches->names[i]) &&
               encode_fetch(task, rope, &fetches->edges[i], style);
    return done && rope_print(task, rope, "}");
}

static Rope *open_body(Exchange *exchange, Format format) {
    const FormatTraits *traits = &format_traits[format];
    response_set_header(&exchange->response, "Content-Type",
                        traits->content_type ? traits->content_type : traits->media_type);
    return &exchange->response.body;
}

bool answer_fetches(Exchange *exchange, const Negotiation *negotiation, const Fetches *fetches) {
    Task *task = &exchange->task;
    Rope *rope = open_body(exchange, negotiation->answer);
    if (negotiation->answer == FORMAT_JSON)
        return encode_fetches(task, rope, fetches, &negotiation->style);
    const FormatTraits *format = &format_traits[negotiation->answer];
    if (fetches->count != 1 || fetches->edges->output == ALL_OUTPUTS)
        return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                         "%s holds one tensor: pick one with \"%s\", or ask for JSON",
                         format->title, fetches->count == 1 ? "output" : "fetch");
    size_t count;
    const Tensor *tensor = fetched_tensors(fetches->edges, &count);
    if (tensor->is_sparse)
        return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                         "%s cannot hold a sparse tensor: use sparse_to_dense, or ask for JSON",
                         format->title);
    return format->write(task, rope, tensor, &negotiation->options);
}

/* All but the closing brace. */
static bool open_record(Task *task, Rope *rope, const Record *record, const Tensor *tensor) {
    Label version = {""};
    label_append(&version, "%s,\"version\":%" PRId64,
                 tensor && tensor->is_sparse ? ",\"sparse\":true" : "", record->version);
    return rope_print(task, rope, "{\"name\":") &&
           encode_string(task, rope, text_of(record->name)) &&
           (!tensor || (rope_print(task, rope, ",") && encode_description(task, rope, tensor))) &&
           rope_print(task, rope, version.text);
}

bool encode_record(Task *task, Rope *rope, const Record *record, const Tensor *tensor) {
    return open_record(task, rope, record, tensor) && rope_print(task, rope, "}");
}

bool answer_checked_graph(Exchange *exchange, const Record *graph, const Fetches *nodes) {
    Task *task = &exchange->task;
    Rope *rope = open_body(exchange, FORMAT_JSON);
    return open_record(task, rope, graph, NULL) && encode_key(task, rope, false, "nodes") &&
           encode_fetches(task, rope, nodes, NULL) && rope_print(task, rope, "}");
}

bool answer_written_variable(Exchange *exchange, const Variable *variable) {
    exchange->response.status = variable->item.before.version ? 200 : 201;
    return set_etag(exchange, variable->item.after.token) &&
           encode_record(&exchange->task, open_body(exchange, FORMAT_JSON), &variable->item.after,
                         &variable->now);
}

json_t *list_with(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

bool answer_document(Exchange *exchange, json_t *document) {
    char *text = json_dumps(document, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(document);
    bool done = text ? rope_print(&exchange->task, open_body(exchange, FORMAT_JSON), text)
                     : fail_out_of_memory(&exchange->task);
    free(text);
    return done;
}
