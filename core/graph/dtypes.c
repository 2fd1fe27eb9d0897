/* The rules that give a call, and each literal in it, a dtype. docs/api.md states them. */
#include "core/drivers/common/convert.h"
#include "core/graph/evaluator.h"

/* The edge's source, if that is a literal still free to take a dtype. */
static const Source *literal_of(const Edge *edge) {
    const Source *source = edge->node->source;
    return source && !source->is_typed ? source : NULL;
}

static DType dtype_of(const Evaluator *evaluator, const Edge *edge) {
    const Node *node = edge->node;
    if (!node->op)
        return source_of(evaluator, node)->dtype;
    const Tensor *tensor = edge_tensor(evaluator, edge);
    DType own = node->op->outputs[0].dtype;
    return tensor ? tensor->dtype : own ? own : evaluator->nodes[node->index].call_dtype;
}

/* The one of `allowed` that suits a literal whose own dtype is `natural`, or else `natural`. */
static DType nearest_allowed(DType natural, DTypeSet adapts_to, DTypeSet allowed) {
    DTypeSet options = adapts_to & allowed;
    if (dtype_in(natural, options) || !options)
        return natural;
    return dtype_in(DTYPE_FLOAT64, options)          ? DTYPE_FLOAT64
           : dtype_in(DTYPE_INT64, options)          ? DTYPE_INT64
           : dtype_in(DTYPE_DATETIME_MICRO, options) ? DTYPE_DATETIME_MICRO
                                                     : dtype_set_first(options);
}

static const Edge *next_value(EdgeWalk *walk) {
    const Edge *edge = edge_next(walk);
    while (edge && !kind_traits[walk->node->op->arguments[walk->argument].kind].shares_dtype)
        edge = edge_next(walk);
    return edge;
}

/* What says which dtype the call has: one of its tensors, or else something that `owner` names. */
typedef struct Evidence {
    DType dtype;
    const Location *location;
    const char *owner;
    const Argument *argument;
    size_t position;
} Evidence;

/* For the edge that the walk has just given. */
static Evidence evidence_of(const Evaluator *evaluator, const EdgeWalk *walk, const Edge *edge) {
    const Op *op = walk->node->op;
    return (Evidence){dtype_of(evaluator, edge), edge->location,
                      op->declares_dtype ? "the value" : NULL, &op->arguments[walk->argument],
                      walk->next - 1};
}

static Label evidence_label(const Evidence *evidence) {
    if (!evidence->owner)
        return operand_label(evidence->argument, evidence->position);
    Label label = {""};
    label_append(&label, "%s", evidence->owner);
    return label;
}

static const char *conversion_advice(DType from, DTypeSet accepted) {
    if (dtype_in(from, DTYPES_COMPLEX))
        return accepted & DTYPES_FLOAT ? ". Take a part with real, imag or abs" : "";
    if (dtype_in(from, DTYPES_TIME))
        return accepted & DTYPES_NUMBER ? ". Cast it to int64, or see time_add and time_subtract"
               : accepted & DTYPES_TIME ? ". Convert it with the op cast"
                                        : "";
    if (from == DTYPE_STRING && !(accepted & DTYPES_NUMBER) && accepted & DTYPES_DATETIME)
        return ". If the text holds times, read it with string_to_time";
    if (from == DTYPE_STRING)
        return accepted & DTYPES_NUMBER
                   ? ". If the text holds numbers, read it with string_to_number"
                   : "";
    if (accepted == DTYPES_BOOL) /* "dtype" would refuse a literal 2 */
        return ". Convert it with the op cast";
    return accepted == DTYPES_STRING ? "" : ". Give a \"dtype\" to cast it";
}

static bool fail_not_taken(Task *task, const Node *node, const Evidence *found) {
    const Op *op = node->op;
    DTypeSet accepted = op_accepted_dtypes(op);
    task_record_error(task, ERROR_BAD_DTYPE, found->location, "%s does not take %s: expected %s%s",
                      op->name, dtype_name(found->dtype), dtype_set_label(accepted).text,
                      found->argument ? conversion_advice(found->dtype, accepted) : "");
    return found->argument && blame_position(task, found->argument, found->position);
}

static bool check_is_taken(Task *task, const Node *node, const Evidence *found) {
    return dtype_in(found->dtype, op_accepted_dtypes(node->op)) ||
           fail_not_taken(task, node, found);
}

/* No cast leads to or from text, and the dtype of a placeholder or a variable does not yield. */
static bool fail_mismatch(Task *task, const Evidence *found, const Evidence *earlier) {
    const Evidence *text = found->dtype == DTYPE_STRING     ? found
                           : earlier->dtype == DTYPE_STRING ? earlier
                                                            : NULL;
    DType other = text == found ? earlier->dtype : found->dtype;
    Label advice = {""};
    if (!text && earlier->argument)
        label_append(&advice, "cast one of them, or give the op a \"dtype\"");
    else if (!text)
        label_append(&advice, "cast it to %s", dtype_name(earlier->dtype));
    else if (text->argument && dtype_in(other, DTYPES_DATETIME))
        label_append(&advice, "if %s holds times, read it with string_to_time, as %s",
                     evidence_label(text).text, dtype_name(other));
    else if (text->argument && dtype_in(other, DTYPES_NUMBER))
        label_append(&advice, "if %s holds numbers, read it with string_to_number, as %s",
                     evidence_label(text).text, dtype_name(other));
    else
        label_append(&advice, "expected strings in both or in neither");
    return task_fail(task, ERROR_BAD_DTYPE, found->location, "%s has dtype %s, but %s has %s: %s",
                     evidence_label(found).text, dtype_name(found->dtype),
                     evidence_label(earlier).text, dtype_name(earlier->dtype), advice.text);
}

static bool find_typed_operand(const Evaluator *evaluator, const Node *node, Evidence *typed,
                               bool *any_unknown) {
    Task *task = evaluator->task;
    const Edge *edge;
    for (EdgeWalk walk = {evaluator->graph, node}; (edge = next_value(&walk));) {
        Evidence found = evidence_of(evaluator, &walk, edge);
        if (literal_of(edge))
            continue;
        if (found.dtype == DTYPE_UNKNOWN)
            *any_unknown = true;
        else if (typed->dtype == DTYPE_UNKNOWN)
            *typed = found;
        else if (typed->dtype != found.dtype)
            return check_is_taken(task, node, typed) &&
                   (!typed->argument || check_is_taken(task, node, &found)) &&
                   fail_mismatch(task, &found, typed);
    }
    return true;
}

static Evidence dtype_of_literals(const Evaluator *evaluator, const Node *node) {
    Evidence first = {DTYPE_FLOAT64, node->location, "dtype"};
    DTypeSet common = DTYPES_ALL;
    const Edge *edge;
    for (EdgeWalk walk = {evaluator->graph, node}; (edge = next_value(&walk));) {
        const Source *literal = literal_of(edge);
        if (common == DTYPES_ALL)
            first = evidence_of(evaluator, &walk, edge);
        common &= literal->adapts_to;
    }
    first.dtype = nearest_allowed(first.dtype, common, DTYPES_ALL);
    first.dtype = nearest_allowed(first.dtype, common, op_accepted_dtypes(node->op));
    return first;
}

/* Whether `dtype` was given, and converts the values. */
static bool casts(const Node *node) {
    return node->requested_dtype && !node->op->declares_dtype;
}

static bool check_operand(const Evaluator *evaluator, const Node *node, const EdgeWalk *walk,
                          const Edge *edge) {
    Task *task = evaluator->task;
    const Argument *argument = &node->op->arguments[walk->argument];
    const KindTraits *kind = &kind_traits[argument->kind];
    const Source *literal = literal_of(edge);
    Evidence operand = evidence_of(evaluator, walk, edge);
    DType found = operand.dtype, wanted = operand_dtype(evaluator, node, argument, edge);
    if (wanted == DTYPE_UNKNOWN && literal && found == DTYPE_BOOL) /* which no other dtype takes */
        return check_is_taken(task, node, &operand);
    if (found == DTYPE_UNKNOWN || wanted == DTYPE_UNKNOWN)
        return true;
    if (kind->shares_dtype && casts(node) && !literal)
        return convert_check(task, found, node->requested_dtype, edge->location) ||
               blame_position(task, argument, operand.position);

    DTypeSet allowed = kind->shares_dtype ? DTYPE_BIT(wanted)
                       : kind->dtype      ? DTYPES_NUMBER
                                          : argument->dtypes;
    /* Reading a literal finds the very element that does not fit. But booleans read as numbers, so
     * this is where they are refused, unless the client asked for that. */
    bool fits =
        literal && (kind->shares_dtype || kind->dtype)
            ? found != DTYPE_BOOL || wanted == DTYPE_BOOL || (kind->shares_dtype && casts(node))
            : kind->shares_dtype || dtype_in(literal ? wanted : found, allowed);
    return fits || task_fail(task, ERROR_BAD_DTYPE, edge->location, "%s has dtype %s: expected %s",
                             evidence_label(&operand).text, dtype_name(found),
                             dtype_set_label(allowed).text);
}

/* A placeholder's dtype, or an existing variable's, binds the values as a typed operand's would. */
static bool find_fixed_dtype(const Evaluator *evaluator, const Node *node, const Variable *variable,
                             Evidence *fixed, bool *is_unknown) {
    Task *task = evaluator->task;
    if (node->op->declares_dtype) {
        *fixed = (Evidence){fixed->dtype ? fixed->dtype : DTYPE_FLOAT64, node->location,
                            "the placeholder"};
    } else if (node->op->follows_input && !fixed->dtype) {
        const Edge *input = node->bindings->edges;
        *fixed = (Evidence){dtype_of(evaluator, input), input->location,
                            .argument = node->op->arguments};
        *is_unknown = !fixed->dtype;
    } else if (variable && variable->exists && node->op->writes != WRITES_ANEW) {
        DType kept = variable->now.dtype;
        if (kept && fixed->dtype && kept != fixed->dtype)
            return task_fail(task, ERROR_BAD_DTYPE, location_key(task, node->location, "dtype"),
                             "dtype is %s: expected %s, which the variable \"%s\" keeps",
                             dtype_name(fixed->dtype), dtype_name(kept),
                             variable->item.before.name);
        if (!fixed->dtype)
            *fixed = (Evidence){kept, node->bindings[0].operand.location, "the variable"};
        *is_unknown = !fixed->dtype;
    }
    return true;
}

bool resolve_dtypes(const Evaluator *evaluator, const Node *node, const Variable *variable,
                    NodePlan *planned) {
    Task *task = evaluator->task;
    const Op *op = node->op;
    Evidence evidence = {node->requested_dtype, NULL, "dtype"};
    bool any_unknown = false;
    if (!find_fixed_dtype(evaluator, node, variable, &evidence, &any_unknown) ||
        (!casts(node) && !find_typed_operand(evaluator, node, &evidence, &any_unknown)))
        return false;
    planned->dtype_is_guess = !evidence.dtype && !any_unknown;
    if (planned->dtype_is_guess)
        evidence = dtype_of_literals(evaluator, node);
    if (evidence.dtype && !dtype_in(evidence.dtype, op_accepted_dtypes(op))) {
        if (node->requested_dtype)
            evidence.location = location_key(task, node->location, "dtype");
        return fail_not_taken(task, node, &evidence);
    }

    bool promoted = op->promotes && dtype_in(evidence.dtype, DTYPES_INTEGER);
    planned->call_dtype = promoted ? DTYPE_FLOAT64 : evidence.dtype;
    planned->read_dtype = node->requested_dtype ? node->requested_dtype : planned->call_dtype;

    const Edge *edge;
    for (EdgeWalk walk = {evaluator->graph, node}; (edge = edge_next(&walk));)
        if (!check_operand(evaluator, node, &walk, edge))
            return false;
    return true;
}

DType operand_dtype(const Evaluator *evaluator, const Node *node, const Argument *argument,
                    const Edge *edge) {
    const KindTraits *kind = &kind_traits[argument->kind];
    const Source *literal = literal_of(edge);
    if (kind->shares_dtype)
        return evaluator->nodes[node->index].call_dtype;
    if (kind->dtype)
        return kind->dtype;
    return literal ? nearest_allowed(literal->dtype, literal->adapts_to, argument->dtypes)
                   : dtype_of(evaluator, edge);
}
