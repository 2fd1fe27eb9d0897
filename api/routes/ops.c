#include "api/computation.h"
#include "api/routes/routes.h"

bool post_op(Exchange *exchange) {
    Computation *computation = computation_open(exchange);
    Arguments arguments = {0};
    if (!computation ||
        !computation_members(computation, &arguments.members, &arguments.member_count))
        return false;
    arguments.query = computation->negotiation.arguments;
    arguments.first_tensor = computation->body_tensor.node;
    Edge edge;
    return bind_call(&computation->binder, exchange->op, &arguments, &edge) &&
           computation_answer_edge(exchange, edge);
}
