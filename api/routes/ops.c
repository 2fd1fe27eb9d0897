/* POST /OP, which is a graph of one op and of those nested in it. */
#include "api/bind/uploads.h"
#include "api/pipeline/answer.h"
#include "api/routes/routes.h"

static bool bind_op(Exchange *exchange) {
    const Input *input = &exchange->input;
    Binder *binder = &exchange->binder;
    JsonArguments arguments = {.query = input->negotiation.arguments, .first_tensor = input->file};
    Edge edge;
    return exchange_start_graph(exchange) &&
           input_members(input, &arguments.members, &arguments.member_count) &&
           bind_call_with_uploads(binder, &input->negotiation.form, exchange->match.op, arguments,
                                  &edge) &&
           bind_only_fetch(binder, edge);
}

const Route op_routes[] = {
    {"POST", OP_PATTERN, .body = BODY_ONE | BODY_FORM, .bind = bind_op, .answer = answer_graph},
    {0},
};
