#include "api/routes/routes.h"
#include "api/bind/uploads.h"

bool post_op(Exchange *exchange) {
    Computation *computation = open_with_uploads(exchange);
    Arguments arguments = {0};
    if (!computation ||
        !computation_members(computation, &arguments.members, &arguments.member_count))
        return false;
    arguments.query = computation->negotiation.arguments;
    arguments.first_tensor = computation->body_tensor.node;
    Edge edge;
    return bind_call_with_uploads(computation, exchange->op, arguments, &edge) &&
           computation_answer_edge(exchange, edge);
}
