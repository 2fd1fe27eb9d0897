#include "api/pipeline/answer.h"

#include "api/codec/npy/archive.h"
#include "api/errors.h"
#include "api/http/conditions.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

size_t answer_leaves(const Negotiation *negotiation, const Graph *graph, const Outputs *outputs) {
    /* CSV, like nested JSON, prints a row even if it is empty. */
    JsonStyle style = negotiation->answer == FORMAT_JSON  ? negotiation->style
                      : negotiation->answer == FORMAT_CSV ? (JsonStyle){LAYOUT_NESTED}
                                                          : (JsonStyle){LAYOUT_FLAT};
    size_t leaves = 0;
    for (size_t i = 0; i < graph->fetches.count && graph->purpose == PURPOSE_RUN; i++) {
        Outputs fetched = fetched_outputs(outputs, &graph->fetches.edges[i]);
        for (size_t j = 0; j < fetched.count; j++)
            if (shape_is_known(&fetched.tensors[j].shape))
                leaves = saturating_add(leaves, encoded_leaves(&fetched.tensors[j], style));
    }
    return leaves;
}

bool encode_key(Task *task, Rope *rope, bool is_first, const char *key) {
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
static bool encode_fetch(Task *task, Rope *rope, const Outputs *all, const Edge *fetch,
                         const JsonStyle *style) {
    Outputs fetched = fetched_outputs(all, fetch);
    if (fetch->output != ALL_OUTPUTS || !fetched.tensors)
        return encode_output(task, rope, fetched.tensors, style);
    const Output *outputs = fetch->node->op->outputs;
    bool done = rope_print(task, rope, "{") &&
                (!outputs->is_list ||
                 (encode_key(task, rope, true, outputs->name) && rope_print(task, rope, "[")));
    for (size_t i = 0; done && i < fetched.count; i++)
        done = (outputs->is_list ? rope_print(task, rope, i ? "," : "")
                                 : encode_key(task, rope, i == 0, outputs[i].name)) &&
               encode_output(task, rope, &fetched.tensors[i], style);
    return done && rope_print(task, rope, outputs->is_list ? "]}" : "}");
}

static bool encode_fetches(Task *task, Rope *rope, const Outputs *all, const Fetches *fetches,
                           const JsonStyle *style) {
    if (!fetches->names)
        return encode_fetch(task, rope, all, fetches->edges, style);
    bool done = rope_print(task, rope, "{");
    for (size_t i = 0; done && i < fetches->count; i++)
        done = encode_key(task, rope, i == 0, fetches->names[i]) &&
               encode_fetch(task, rope, all, &fetches->edges[i], style);
    return done && rope_print(task, rope, "}");
}

/* One of an op's several outputs goes by its name or its position, after its node's name if any. */
static bool archive_output(Task *task, NpzArchive *archive, const char *node, const Output *outputs,
                           size_t index, const Tensor *tensor) {
    Label output = {""};
    if (outputs->is_list)
        label_append(&output, "%zu", index);
    else
        label_append(&output, "%s", outputs[index].name);
    size_t size = (node ? strlen(node) + 1 : 0) + strlen(output.text) + 1;
    char *name = task_allocate_raw(task, size);
    if (!name)
        return false;
    snprintf(name, size, "%s%s%s", node ? node : "", node ? "." : "", output.text);
    return npz_add(task, archive, text_of(name), tensor);
}

static bool archive_fetches(Task *task, Rope *rope, const Outputs *all, const Fetches *fetches) {
    NpzArchive archive = {0};
    bool done = true;
    for (size_t i = 0; done && i < fetches->count; i++) {
        const Edge *fetch = &fetches->edges[i];
        const char *name = fetches->names ? fetches->names[i] : NULL;
        Outputs fetched = fetched_outputs(all, fetch);
        if (fetch->output != ALL_OUTPUTS)
            done = npz_add(task, &archive, text_of(name ? name : "result"), fetched.tensors);
        else
            for (size_t j = 0; done && j < fetched.count; j++)
                done = archive_output(task, &archive, name, fetch->node->op->outputs, j,
                                      &fetched.tensors[j]);
    }
    return done && npz_write(task, rope, &archive);
}

Rope *open_body(Exchange *exchange, Format format) {
    const FormatTraits *traits = &format_traits[format];
    response_set_header(&exchange->response, "Content-Type",
                        traits->content_type ? traits->content_type : traits->media_type);
    return &exchange->response.body;
}

static bool answer_fetches(Exchange *exchange) {
    const Negotiation *negotiation = &exchange->input.negotiation;
    const Fetches *fetches = &exchange->graph.fetches;
    const Outputs *outputs = exchange->run.outputs;
    Task *task = &exchange->task;
    Rope *rope = open_body(exchange, negotiation->answer);
    if (negotiation->answer == FORMAT_JSON)
        return encode_fetches(task, rope, outputs, fetches, &negotiation->style);
    if (negotiation->answer == FORMAT_NPZ)
        return archive_fetches(task, rope, outputs, fetches);
    const FormatTraits *format = &format_traits[negotiation->answer];
    if (fetches->count != 1 || fetches->edges->output == ALL_OUTPUTS)
        return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                         "%s holds one tensor: pick one with \"%s\", or ask for JSON or npz",
                         format->title, fetches->count == 1 ? "output" : "fetch");
    const Tensor *tensor = fetched_outputs(outputs, fetches->edges).tensors;
    assert(tensor); /* as it has run */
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

static bool encode_column(Task *task, Rope *rope, const Column *column) {
    return rope_print(task, rope, "{\"name\":") &&
           encode_string(task, rope, text_of(column->name)) &&
           encode_key(task, rope, false, "dtype") &&
           encode_string(task, rope, text_of(dtype_name(column->tensor.dtype))) &&
           (!column->timezone || (encode_key(task, rope, false, "timezone") &&
                                  encode_string(task, rope, text_of(column->timezone)))) &&
           rope_print(task, rope, "}");
}

bool encode_table_record(Task *task, Rope *rope, const Record *record, const Columns *columns) {
    Label rows = {""};
    label_append(&rows, ",\"rows\":%" PRId64 ",\"columns\":[", columns_rows(columns));
    bool done = open_record(task, rope, record, NULL) && rope_print(task, rope, rows.text);
    for (size_t i = 0; done && i < columns->count; i++)
        done =
            rope_print(task, rope, i ? "," : "") && encode_column(task, rope, &columns->items[i]);
    return done && rope_print(task, rope, "]}");
}

static bool is_output(const Fetches *outputs, const char *name) {
    for (size_t i = 0; i < outputs->count; i++)
        if (strcmp(outputs->names[i], name) == 0)
            return true;
    return false;
}

/* Its parameters, and its outputs if it could be traced without feeds. */
static bool encode_program(Exchange *exchange, Rope *rope) {
    Task *task = &exchange->task;
    const Program *program = exchange->described_program;
    const Fetches *outputs = &exchange->graph.fetches;
    size_t printed = 0;
    bool done = rope_print(task, rope, "{");
    for (const FeedName *feed = program->feeds; done && feed < program->feeds + program->feed_count;
         feed++)
        if (!feed->is_builtin && !is_output(outputs, feed->name))
            done = task_continues(task) && encode_key(task, rope, printed++ == 0, feed->name) &&
                   encode_output(task, rope, &(Tensor){feed->scalar, {feed->scalar ? 0 : UNKNOWN}},
                                 NULL);
    for (size_t i = 0; done && i < outputs->count; i++)
        done = encode_key(task, rope, printed++ == 0, outputs->names[i]) &&
               encode_fetch(task, rope, exchange->plan->outputs, &outputs->edges[i], NULL);
    return done && rope_print(task, rope, "}");
}

static bool encode_nodes(Exchange *exchange, Rope *rope) {
    Fetches named = exchange->graph.fetches;
    size_t named_count = exchange->graph.definition->named_count;
    named.count = min_size(named.count, named_count); /* any others are twins */
    return encode_fetches(&exchange->task, rope, exchange->plan->outputs, &named, NULL);
}

bool answer_node_shapes(Exchange *exchange, const Record *record) {
    Task *task = &exchange->task;
    Rope *rope = open_body(exchange, FORMAT_JSON);
    return open_record(task, rope, record, NULL) && encode_key(task, rope, false, "nodes") &&
           (exchange->described_program ? encode_program : encode_nodes)(exchange, rope) &&
           rope_print(task, rope, "}");
}

static bool answer_written_variable(Exchange *exchange, const Variable *variable) {
    exchange->response.status = variable->item.before.version ? 200 : 201;
    return set_etag(&exchange->task, &exchange->response, variable->item.after.token) &&
           encode_record(&exchange->task, open_body(exchange, FORMAT_JSON), &variable->item.after,
                         &variable->now);
}

bool answer_graph(Exchange *exchange) {
    if (needs_table_answer(exchange))
        return answer_program(exchange);
    if (exchange->graph.purpose != PURPOSE_WRITE)
        return answer_fetches(exchange);
    const VariableName *written = exchange->graph.fetches.edges->node->variable;
    return answer_written_variable(exchange, exchange->variables.by_index[written->index]);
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
