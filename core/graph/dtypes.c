/* The rules that give a call, and each literal in it, a dtype. docs/api.md states them. */
#include "core/convert.h"
#include "core/graph/steps.h"
#include "core/state/variable.h"

/* The edge's source, if that is a literal still free to take a dtype. */
static const Source *literal_of(const Edge *edge) {
    const Source *source = edge->node->source;
    return source && !source->is_typed ? source : NULL;
}

static DType dtype_of(const Edge *edge) {
    if (edge->node->source)
        return edge->node->source->dtype;
    const Tensor *tensor = edge_tensor(edge);
    DType own = edge->node->op->outputs[0].dtype;
    return tensor ? tensor->dtype : own ? own : edge->node->call_dtype;
}

/* The one of `allowed` that suits a literal whose own dtype is `natural`, or else `natural`. */
static DType nearest_allowed(DType natural, DTypeSet adapts_to, DTypeSet allowed) {
    DTypeSet options = adapts_to & allowed;
    if (dtype_in(natural, options) || !options)
        return natural;
    return dtype_in(DTYPE_FLOAT64, options) ? DTYPE_FLOAT64
           : dtype_in(DTYPE_INT64, options) ? DTYPE_INT64
                                            : (DType)__builtin_ctz(options);
}

static const char *argument_name(const EdgeWalk *walk) {
    return walk->node->op->arguments[walk->argument].name;
}

static const Edge *next_value(EdgeWalk *walk) {
    const Edge *edge = edge_next(walk);
    while (edge && !kind_traits[walk->node->op->arguments[walk->argument].kind].shares_dtype)
        edge = edge_next(walk);
    return edge;
}

/* What the value arguments say of the call's dtype. */
typedef struct Evidence {
    DType dtype;
    const Place *place;
    const char *argument;
} Evidence;

static bool find_typed_operand(Task *task, Node *node, Evidence *typed, bool *any_unknown) {
    const Edge *edge;
    for (EdgeWalk walk = {.node = node}; (edge = next_value(&walk));) {
        DType dtype = dtype_of(edge);
        if (literal_of(edge))
            continue;
        if (dtype == DTYPE_UNKNOWN)
            *any_unknown = true;
        else if (typed->dtype == DTYPE_UNKNOWN)
            *typed = (Evidence){dtype, edge->place, argument_name(&walk)};
        else if (typed->dtype != dtype)
            return task_fail(task, ERROR_BAD_DTYPE, edge->place,
                             "%s has dtype %s, but %s has %s: cast it%s",
                             node->op->declares_dtype ? "the value" : argument_name(&walk),
                             dtype_name(dtype), typed->argument, dtype_name(typed->dtype),
                             node->op->declares_dtype ? "" : ", or give the op a \"dtype\"");
    }
    return true;
}

static Evidence dtype_of_literals(Node *node) {
    Evidence first = {DTYPE_FLOAT64, node->place, "dtype"};
    DTypeSet common = DTYPES_ALL;
    const Edge *edge;
    for (EdgeWalk walk = {.node = node}; (edge = next_value(&walk));) {
        const Source *literal = literal_of(edge);
        if (common == DTYPES_ALL)
            first = (Evidence){literal->dtype, edge->place, argument_name(&walk)};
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

static bool check_operand(Task *task, const Node *node, const EdgeWalk *walk, const Edge *edge) {
    const Argument *argument = &node->op->arguments[walk->argument];
    const KindTraits *kind = &kind_traits[argument->kind];
    const Source *literal = literal_of(edge);
    DType found = dtype_of(edge), wanted = operand_dtype(node, argument, edge);
    if (found == DTYPE_UNKNOWN || wanted == DTYPE_UNKNOWN)
        return true;
    if (kind->shares_dtype && casts(node) && !literal)
        return convert_check(task, found, node->requested_dtype, edge->place);

    DTypeSet allowed = kind->shares_dtype ? DTYPE_BIT(wanted)
                       : kind->dtype      ? DTYPES_NUMBER
                                          : argument->dtypes;
    /* Reading a literal finds the very element that does not fit. But booleans read as numbers, so
     * this is where they are refused, unless the client asked for that. */
    bool fits =
        literal && (kind->shares_dtype || kind->dtype)
            ? found != DTYPE_BOOL || wanted == DTYPE_BOOL || (kind->shares_dtype && casts(node))
            : kind->shares_dtype || dtype_in(literal ? wanted : found, allowed);
    return fits || task_fail(task, ERROR_BAD_DTYPE, edge->place, "%s has dtype %s: expected %s",
                             node->op->declares_dtype ? "the value" : argument->name,
                             dtype_name(found), dtype_set_label(allowed).text);
}

/* A placeholder's dtype, or an existing variable's, binds the values as a typed operand's would. */
static bool find_fixed_dtype(Task *task, const Node *node, Evidence *fixed, bool *is_unknown) {
    const Variable *variable = node->op->writes == WRITES_ANEW ? NULL : node->variable;
    if (node->op->declares_dtype) {
        *fixed =
            (Evidence){fixed->dtype ? fixed->dtype : DTYPE_FLOAT64, node->place, "the placeholder"};
    } else if (node->op->follows_input && !fixed->dtype) {
        const Edge *input = node->bindings->edges;
        *fixed = (Evidence){dtype_of(input), input->place, node->op->arguments->name};
        *is_unknown = !fixed->dtype;
    } else if (variable && variable->exists) {
        DType kept = variable->now.dtype;
        if (kept && fixed->dtype && kept != fixed->dtype)
            return task_fail(task, ERROR_BAD_DTYPE, place_key(task, node->place, "dtype"),
                             "dtype is %s: expected %s, which the variable \"%s\" keeps",
                             dtype_name(fixed->dtype), dtype_name(kept),
                             variable->item.before.name);
        if (!fixed->dtype)
            *fixed = (Evidence){kept, node->bindings[0].operand.place, "the variable"};
        *is_unknown = !fixed->dtype;
    }
    return true;
}

bool resolve_dtypes(Task *task, Node *node) {
    const Op *op = node->op;
    Evidence evidence = {node->requested_dtype, NULL, "dtype"};
    bool any_unknown = false;
    if (!find_fixed_dtype(task, node, &evidence, &any_unknown) ||
        (!casts(node) && !find_typed_operand(task, node, &evidence, &any_unknown)))
        return false;
    node->dtype_is_guess = !evidence.dtype && !any_unknown;
    if (node->dtype_is_guess)
        evidence = dtype_of_literals(node);
    if (evidence.dtype && !dtype_in(evidence.dtype, op_accepted_dtypes(op)))
        return task_fail(
            task, ERROR_BAD_DTYPE,
            node->requested_dtype ? place_key(task, node->place, "dtype") : evidence.place,
            "%s does not take %s: expected %s%s", op->name, dtype_name(evidence.dtype),
            dtype_set_label(op_accepted_dtypes(op)).text,
            node->requested_dtype || evidence.dtype == DTYPE_STRING || op->dtypes == DTYPES_STRING
                ? ""
                : ". Give a \"dtype\" to cast it");

    bool promoted = op->promotes && dtype_in(evidence.dtype, DTYPES_INTEGER);
    node->call_dtype = promoted ? DTYPE_FLOAT64 : evidence.dtype;
    node->read_dtype = node->requested_dtype ? node->requested_dtype : node->call_dtype;

    const Edge *edge;
    for (EdgeWalk walk = {.node = node}; (edge = edge_next(&walk));)
        if (!check_operand(task, node, &walk, edge))
            return false;
    return true;
}

DType operand_dtype(const Node *node, const Argument *argument, const Edge *edge) {
    const KindTraits *kind = &kind_traits[argument->kind];
    const Source *literal = literal_of(edge);
    if (kind->shares_dtype)
        return node->call_dtype;
    if (kind->dtype)
        return kind->dtype;
    return literal ? nearest_allowed(literal->dtype, literal->adapts_to, argument->dtypes)
                   : dtype_of(edge);
}
