#include "api/answer.h"

#include <stdlib.h>

static const Tensor *fetched_tensors(const Edge *fetch, size_t *count) {
    bool all = fetch->output == ALL_OUTPUTS;
    *count = !fetch->node->outputs ? 0 : all ? fetch->node->output_count : 1;
    return *count ? &fetch->node->outputs[all ? 0 : fetch->output] : NULL;
}

size_t answer_leaves(const Negotiation *negotiation, const Graph *graph) {
    size_t leaves = 0, count;
    for (size_t i = 0; i < graph->fetch_count; i++) {
        const Tensor *tensors = fetched_tensors(&graph->fetches[i], &count);
        for (size_t j = 0; j < count; j++)
            if (shape_is_known(&tensors[j].shape))
                leaves = saturating_add(leaves, encoded_leaves(&tensors[j], negotiation->style));
    }
    return leaves;
}

static bool encode_key(Task *task, Rope *rope, bool is_first, const char *key) {
    return (is_first || rope_print(task, rope, ",")) && encode_string(task, rope, text_of(key)) &&
           rope_print(task, rope, ":");
}

/* One tensor, {"a":tensor,"b":tensor} or {"outputs":[tensor,tensor]}. */
static bool encode_fetch(Task *task, Rope *rope, const Edge *fetch, JsonStyle style) {
    size_t count;
    const Tensor *tensors = fetched_tensors(fetch, &count);
    if (fetch->output != ALL_OUTPUTS)
        return encode_tensor(task, rope, tensors, style);
    const Output *outputs = fetch->node->op->outputs;
    bool done = rope_print(task, rope, "{") &&
                (!outputs->is_list ||
                 (encode_key(task, rope, true, outputs->name) && rope_print(task, rope, "[")));
    for (size_t i = 0; done && i < count; i++)
        done = (outputs->is_list ? rope_print(task, rope, i ? "," : "")
                                 : encode_key(task, rope, i == 0, outputs[i].name)) &&
               encode_tensor(task, rope, &tensors[i], style);
    return done && rope_print(task, rope, outputs->is_list ? "]}" : "}");
}

bool answer_fetches(Exchange *exchange, const Negotiation *negotiation, const Graph *graph) {
    response_set_header(&exchange->response, "Content-Type",
                        format_media_type(negotiation->answer));
    return encode_fetch(&exchange->task, &exchange->response.body, graph->fetches,
                        negotiation->style);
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
    response_set_header(&exchange->response, "Content-Type", format_media_type(FORMAT_JSON));
    bool done =
        text ? rope_print(&exchange->task, &exchange->response.body, text)
             : task_fail(&exchange->task, ERROR_OVERLOADED, NULL, "the system refused memory");
    free(text);
    return done;
}
