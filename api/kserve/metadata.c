/* GET /v2/models/NAME: a model's inputs and outputs, as far as the protocol can say them. */
#include "api/kserve/model.h"
#include "api/kserve/protocol.h"
#include "api/pipeline/answer.h"
#include "core/graph/placeholder.h"

static bool describe(Exchange *exchange, const char *name, Tensor tensor, bool is_optional) {
    Task *task = &exchange->task;
    Rope *rope = &exchange->response.body;
    return name && open_tensor(task, rope, name, &tensor) &&
           rope_print(task, rope, is_optional ? ",\"optional\":true}" : "}");
}

static bool print(Exchange *exchange, const char *text) {
    return rope_print(&exchange->task, &exchange->response.body, text);
}

/* The protocol has room for only one of the dtypes that an op takes, and no complex one: such an
 * op casts floats if it is given a `dtype`. */
static DType usual_dtype(DTypeSet dtypes) {
    return dtype_in(DTYPE_FLOAT64, dtypes) || dtypes == DTYPES_COMPLEX ? DTYPE_FLOAT64
           : dtype_in(DTYPE_INT64, dtypes)                             ? DTYPE_INT64
                                                                       : dtype_set_first(dtypes);
}

Tensor usual_input(const Op *op, const Argument *argument) {
    const KindTraits *kind = &kind_traits[argument->kind];
    if (argument->kind == ARG_SHAPE)
        return (Tensor){DTYPE_INT64, {UNKNOWN}};
    if (kind->is_attribute)
        return (Tensor){argument->kind == ARG_FLAG ? DTYPE_BOOL : DTYPE_STRING};
    DType dtype =
        kind->dtype ? kind->dtype : usual_dtype(kind->shares_dtype ? op->dtypes : argument->dtypes);
    return (Tensor){dtype, {kind->max_rank == 0 ? 0 : UNKNOWN}};
}

static bool describe_op(Exchange *exchange, const Op *op) {
    for (size_t i = 0; i < op_argument_count(op); i++) {
        const Argument *argument = &op->arguments[i];
        Label name = {""};
        label_append(&name, "%s%s", argument->name, argument->kind == ARG_VALUES ? ".0" : "");
        if (!describe(exchange, name.text, usual_input(op, argument),
                      !argument_is_required(argument)))
            return false;
    }
    bool done = describe(exchange, "dtype", (Tensor){DTYPE_STRING}, !op->needs_dtype) &&
                print(exchange, "],\"outputs\":[");
    for (size_t i = 0; done && i < op_output_count(op); i++) {
        const Output *output = &op->outputs[i];
        Label name = {""};
        label_append(&name, "%s%s", op_has_several_outputs(op) ? output->name : "output",
                     output->is_list ? ".0" : "");
        DType dtype = output->dtype ? output->dtype : usual_dtype(op->dtypes);
        done = describe(exchange, name.text, (Tensor){dtype, {UNKNOWN}}, false);
    }
    return done && print(exchange, "]}");
}

/* Of a list whose length is not known, only the first is named. */
static bool describe_fetch(Exchange *exchange, const char *name, const Edge *fetch) {
    Outputs fetched = fetched_outputs(exchange->plan->outputs, fetch);
    if (!fetched.tensors)
        return describe(exchange, output_name(&exchange->task, name, fetch, 0),
                        (Tensor){exchange->plan->nodes[fetch->node->index].call_dtype, {UNKNOWN}},
                        false);
    bool done = true;
    for (size_t i = 0; done && i < fetched.count; i++)
        done = describe(exchange, output_name(&exchange->task, name, fetch, i), fetched.tensors[i],
                        false);
    return done;
}

static bool describe_fetches(Exchange *exchange) {
    const Fetches *fetches = &exchange->graph.fetches;
    bool done = print(exchange, "],\"outputs\":[");
    for (size_t i = 0; done && i < fetches->count; i++)
        done = describe_fetch(exchange, fetches->names[i], &fetches->edges[i]);
    return done && print(exchange, "]}");
}

static bool describe_graph(Exchange *exchange) {
    const Definition *definition = exchange->graph.definition;
    for (size_t i = 0; i < definition->named_count; i++) {
        const Node *node = definition->named[i].edge.node;
        if (node->op == &placeholder_op &&
            !describe(exchange, node->name, placeholder_described(node),
                      node->bindings[PLACEHOLDER_VALUE].operand.count > 0))
            return false;
    }
    return describe_fetches(exchange);
}

/* The outputs are known only if the program could be traced without feeds. */
static bool describe_program(Exchange *exchange) {
    const Program *program = exchange->described_program;
    for (const FeedName *feed = program->feeds; feed < program->feeds + program->feed_count;
         feed++) {
        Tensor usual = {feed->scalar ? feed->scalar : DTYPE_FLOAT64, {feed->scalar ? 0 : UNKNOWN}};
        bool is_optional = feed->has_default || exchange->program.traced;
        if (!feed->is_builtin && !describe(exchange, feed->name, usual, is_optional))
            return false;
    }
    return describe_fetches(exchange);
}

bool bind_metadata(Exchange *exchange) {
    if (!check_model_version(exchange))
        return false;
    if (exchange->match.op)
        return true;
    if (!exchange_start_stored_graph(exchange))
        return false;
    return exchange_describe(exchange);
}

bool answer_metadata(Exchange *exchange) {
    const Op *op = exchange->match.op;
    Label members = {""};
    label_append(&members, ",\"versions\":[\"%" PRId64 "\"],\"platform\":\"tensord_%s\"",
                 model_version(exchange), op ? "op" : "graph");
    response_set_header(&exchange->response, "Content-Type", format_media_type(FORMAT_JSON));
    return print(exchange, "{\"name\":") &&
           encode_string(&exchange->task, &exchange->response.body,
                         text_of(exchange->match.name)) &&
           print(exchange, members.text) && print(exchange, ",\"inputs\":[") &&
           (op                            ? describe_op(exchange, op)
            : exchange->described_program ? describe_program(exchange)
                                          : describe_graph(exchange));
}
