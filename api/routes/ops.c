#include "api/computation.h"
#include "api/names.h"
#include "api/routes/routes.h"

bool post_op(Exchange *exchange) {
    const Op *op;
    if (!find_op(&exchange->task, text_of(exchange->name), NULL, &op))
        return false;
    Computation *computation = computation_open(exchange);
    Arguments arguments = {0};
    if (!computation ||
        !computation_members(computation, &arguments.members, &arguments.member_count))
        return false;
    arguments.query = computation->negotiation.arguments;
    computation->fetch_count = 1;
    computation->fetches = task_allocate(&exchange->task, 1, sizeof(Edge));
    return computation->fetches &&
           bind_call(&computation->binder, op, &arguments, computation->fetches) &&
           computation_answer(exchange);
}
