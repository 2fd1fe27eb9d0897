/* The descriptors, as JSON. A builder that runs out of memory gives NULL, and so does its caller.
 */
#include "core/ops/catalogue.h"
#include "api/names.h"
#include "api/openapi/descriptions.h"
#include "api/openapi/document.h"
#include "api/pipeline/answer.h"
#include "api/routes/routes.h"
#include "core/runtime/budget.h"

static json_t *describe_argument(const Argument *argument) {
    const KindTraits *kind = &kind_traits[argument->kind];
    DTypeSet dtypes = kind->dtype ? DTYPE_BIT(kind->dtype) : argument->dtypes;
    return json_pack("{ss ss ss sb so* ss* so* so*}", "name", argument->name, "kind", kind->name,
                     "summary", argument->summary, "required", argument_is_required(argument),
                     "default", describe_default(argument), "absent", argument->absent, "dtypes",
                     dtypes ? describe_dtypes(dtypes) : NULL, "choices",
                     describe_choices(argument));
}

static json_t *describe_op(const Op *op, const Family *family) {
    json_t *arguments = json_array(), *outputs = json_array();
    for (size_t i = 0; i < op_argument_count(op); i++)
        arguments = list_with(arguments, describe_argument(&op->arguments[i]));
    for (const Output *output = op->outputs; output < op->outputs + op_output_count(op); output++)
        outputs = list_with(outputs,
                            json_pack("{ss ss* sb}", "name", output->name ? output->name : "output",
                                      "dtype", output->dtype ? dtype_name(output->dtype) : NULL,
                                      "list", output->is_list));
    return json_pack("{ss ss* ss ss so sb sb so so so}", "name", op->name, "alias", op->alias,
                     "family", family->title, "summary", op->summary, "dtypes",
                     describe_dtypes(op_accepted_dtypes(op)), "promotes_integers", op->promotes,
                     "needs_dtype", op->needs_dtype, "arguments", arguments, "outputs", outputs,
                     "example", json_loads(op->example, 0, NULL));
}

static bool answer_ops(Exchange *exchange) {
    json_t *ops = json_array();
    const Family *family;
    for (size_t i = 0; (family = catalogue_family(i)); i++)
        for (size_t j = 0; j < family->count; j++)
            ops = list_with(ops, describe_op(&family->ops[j], family));
    return answer_document(exchange, json_pack("{so}", "ops", ops));
}

static bool answer_op(Exchange *exchange) {
    const Op *op;
    return find_op(&exchange->task, text_of(exchange->match.name), NULL, &op) &&
           answer_document(exchange, describe_op(op, catalogue_family_of(op)));
}

static bool answer_openapi(Exchange *exchange) {
    size_t bytes = openapi_document_bytes();
    if (!budget_charge(&exchange->task, bytes))
        return false;
    bool done = answer_document(exchange, openapi_document(exchange->service->routes));
    budget_refund(&exchange->task, bytes);
    return done;
}

const Route catalogue_routes[] = {
    {"GET", "/openapi.json", "getOpenApi", .answer = answer_openapi, .answer_lane = LANE_COMPUTE},
    {"GET", "/ops", "listOps", .answer = answer_ops, .answer_lane = LANE_COMPUTE},
    {"GET", "/ops/*", "getOp", .answer = answer_op},
    {0},
};
