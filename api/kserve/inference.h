/* POST /v2/models/NAME/infer: a graph whose request and answer have the protocol's form. */
#pragma once

#include "api/kserve/model.h"

/* A tensor of "inputs", or one that "outputs" asks for. */
typedef struct Named {
    const char *name;
    Edge edge;      /* an output's has only its location until the model is bound */
    bool is_binary; /* of an output */
} Named;

/* A member of "parameters", or of the query. A string stands for what it would in a query. */
typedef struct Parameter {
    const char *name;
    const Location *location;
    JsonValue value; /* absent for a string */
    Text text;       /* also terminated */
} Parameter;

typedef struct Inference {
    Binder *binder;
    Negotiation *negotiation;
    JsonValue id;
    const Request *raw;  /* if its body has no JSON, and is the bytes of the model's one input */
    bool prefers_binary; /* for the outputs that do not say */
    Named *inputs, *outputs;
    Parameter *parameters;
    size_t input_count, output_count, parameter_count;
} Inference;

/* request.c: reads the body and the query. Each input is bound, and none is decoded. */
bool read_inference(Inference *inference, const Request *request);

/* raw.c: binds the body of a raw request as the input `name`, which the model describes as
 * `declared`. What that leaves open of the shape follows from the body's length. */
bool bind_raw_input(Inference *inference, const char *name, Tensor declared, Edge *edge);

/* parameters.c: those of the body, and then the query's. */
bool read_parameters(Inference *inference, const Member *members, size_t count,
                     const Request *request);

/* parameters.c: the JSON that one stands for. If it `is_text`, a string stays a string. */
bool parameter_value(Task *task, const Parameter *parameter, bool is_text, JsonValue *value);

/* op_model.c, graph_model.c: these give the inputs and the parameters to the model, and bind
 * `outputs`, which are the model's own if the request names none. */
bool bind_op_model(Inference *inference, const Op *op);
bool bind_graph_model(Inference *inference);

/* graph_model.c: the first and the last step of that, for a program, whose outputs come later. */
bool feed_graph_model(Inference *inference);
bool want_usual_fetches(Inference *inference);

/* infer.c: binds `outputs` to those of a program that has been traced. */
bool bind_traced_outputs(Inference *inference, const TracedProgram *traced);

/* infer.c: the second fails if the ordered graph needs a placeholder that has no value. */
Handler bind_inference, check_inputs_are_given;

/* response.c */
Handler answer_inference;
