/* DataFrame.query. Its language is Python's expressions over the columns' names, except that & and
 * | bind as `and` and `or` do. Each part is computed as it is read. */
#include "api/program/pandas/families.h"
#include "api/program/python/str.h"

#include <ctype.h>

typedef struct Query {
    Python *py;
    Value frame;
    Text rest;
} Query;

static bool is_in_name(char byte) {
    return isalnum((uint8_t)byte) || byte == '_' || (uint8_t)byte >= 0x80;
}

static Text take(Query *query, size_t length) {
    Text taken = text_between(query->rest, 0, length);
    query->rest = text_trimmed(text_between(query->rest, length, query->rest.length));
    return taken;
}

static bool accept(Query *query, const char *token) {
    Text rest = query->rest;
    size_t length = strlen(token);
    if (python_failed(query->py) || rest.length < length ||
        memcmp(rest.bytes, token, length) != 0 ||
        (is_in_name(*token) && length < rest.length && is_in_name(rest.bytes[length])))
        return false;
    take(query, length);
    return python_spend(query->py, 1);
}

static Value refuse_rest(Query *query) {
    return refuse(query->py,
                  "query does not understand \"%s\". It takes columns, literals and "
                  "operators: for more, write a mask, as in df[df.value > limit]",
                  text_label(query->rest).text);
}

static Value column(Query *query, Text name) {
    const DataFrame *frame = frame_of(query->frame);
    const NamedArray *key = frame_key(query->py, frame, text_value(name));
    return key ? series_new(query->py, frame->index, *key) : NO_VALUE;
}

/* A string, or between backticks a column's name. */
static Value quoted(Query *query) {
    Text rest = query->rest;
    const char *end = memchr(rest.bytes + 1, rest.bytes[0], rest.length - 1);
    Text inside = {rest.bytes + 1, end ? (size_t)(end - rest.bytes) - 1 : 0};
    if (!end || memchr(inside.bytes, '\\', inside.length))
        return refuse_rest(query);
    take(query, inside.length + 2);
    return rest.bytes[0] == '`' ? column(query, inside) : text_value(inside);
}

static Value word(Query *query) {
    Text rest = query->rest;
    bool is_number = isdigit((uint8_t)rest.bytes[0]) || rest.bytes[0] == '.';
    size_t length = 0;
    while (length < rest.length &&
           (is_in_name(rest.bytes[length]) || (is_number && rest.bytes[length] == '.')))
        length++;
    Text text = text_between(rest, 0, length);
    Value value = !is_number ? NO_VALUE : int_from_digits(query->py, text, 10);
    if (is_number && !is_given(value))
        value = float_from_digits(query->py, text);
    if (length == 0 || (is_number && !is_given(value)))
        return refuse_rest(query);
    take(query, length);
    return is_number ? value : column(query, text);
}

static Value disjunction(Query *query);

static Value list(Query *query) {
    Value items = list_new(query->py, NULL, 0);
    do
        list_append(query->py, items, disjunction(query));
    while (accept(query, ","));
    return accept(query, "]") ? items : refuse_rest(query);
}

static Value atom(Query *query) {
    if (accept(query, "(")) {
        Value inside = disjunction(query);
        return accept(query, ")") ? inside : refuse_rest(query);
    }
    if (accept(query, "["))
        return list(query);
    bool is_true = accept(query, "True");
    if (is_true || accept(query, "False"))
        return bool_value(is_true);
    if (query->rest.length == 0 || python_failed(query->py))
        return refuse_rest(query);
    char first = query->rest.bytes[0];
    return first == '\'' || first == '"' || first == '`' ? quoted(query) : word(query);
}

static Value factor(Query *query) {
    Python *py = query->py;
    if (!python_descend(py))
        return NO_VALUE;
    if (accept(query, "-"))
        return python_unary(py, OPERATOR_NEGATIVE, factor(query));
    if (accept(query, "~"))
        return python_unary(py, OPERATOR_INVERT, factor(query));
    Value base = atom(query);
    return accept(query, "**") ? python_binary(py, OPERATOR_POWER, base, factor(query)) : base;
}

/* One of these operators, of which the longer come first. */
static bool accept_operator(Query *query, const Operator *operators, size_t count,
                            Operator *found) {
    for (size_t i = 0; i < count; i++)
        if (accept(query, operator_symbols[ *found = operators[i]]))
            return true;
    return false;
}

static Value term(Query *query) {
    static const Operator operators[] = {OPERATOR_MULTIPLY, OPERATOR_FLOOR_DIVIDE, OPERATOR_DIVIDE,
                                         OPERATOR_MODULO};
    Value value = factor(query);
    for (Operator found; accept_operator(query, operators, COUNT_OF(operators), &found);)
        value = python_binary(query->py, found, value, factor(query));
    return value;
}

static Value sum(Query *query) {
    static const Operator operators[] = {OPERATOR_ADD, OPERATOR_SUBTRACT};
    Value value = term(query);
    for (Operator found; accept_operator(query, operators, COUNT_OF(operators), &found);)
        value = python_binary(query->py, found, value, term(query));
    return value;
}

/* pandas reads equality with a string or a list as membership. */
static Value compared(Python *py, Operator operation, Value left, Value right) {
    bool is_equality = operation == OPERATOR_EQUAL || operation == OPERATOR_NOT_EQUAL;
    if (!is_equality || (is_series(left) == is_series(right)))
        return python_binary(py, operation, left, right);
    Value series = is_series(left) ? left : right, other = is_series(left) ? right : left;
    if (other.type != &str_type && other.type != &list_type)
        return python_binary(py, operation, left, right);
    Value found = METHOD(py, series, "isin", other.type == &list_type ? other : TUPLE(py, other));
    return operation == OPERATOR_EQUAL ? found : python_unary(py, OPERATOR_INVERT, found);
}

static Value comparison(Query *query) {
    static const Operator operators[] = {OPERATOR_EQUAL,      OPERATOR_NOT_EQUAL,
                                         OPERATOR_LESS_EQUAL, OPERATOR_GREATER_EQUAL,
                                         OPERATOR_LESS,       OPERATOR_GREATER};
    Python *py = query->py;
    Value left = sum(query), all = NO_VALUE;
    bool is_negated = accept(query, "not");
    if (accept(query, "in")) {
        Value found = METHOD(py, left, "isin", sum(query));
        return is_negated ? python_unary(py, OPERATOR_INVERT, found) : found;
    }
    if (is_negated)
        return refuse_rest(query);
    for (Operator found; accept_operator(query, operators, COUNT_OF(operators), &found);) {
        Value right = sum(query), holds = compared(py, found, left, right);
        all = is_given(all) ? python_binary(py, OPERATOR_AND, all, holds) : holds;
        left = right;
    }
    return is_given(all) ? all : left;
}

static Value negation(Query *query) {
    if (!python_descend(query->py))
        return NO_VALUE;
    return accept(query, "not") ? python_unary(query->py, OPERATOR_INVERT, negation(query))
                                : comparison(query);
}

static Value conjunction(Query *query) {
    Value value = negation(query);
    while (accept(query, "and") || accept(query, "&"))
        value = python_binary(query->py, OPERATOR_AND, value, negation(query));
    return value;
}

static Value disjunction(Query *query) {
    Value value = conjunction(query);
    while (accept(query, "or") || accept(query, "|"))
        value = python_binary(query->py, OPERATOR_OR, value, conjunction(query));
    return value;
}

static Value run_query(Python *py, const Function *function, const Value *arguments) {
    Query query = {py, arguments[0]};
    if (!python_text(py, arguments[1], "expr", &query.rest) || !spend_on_text(py, query.rest))
        return NO_VALUE;
    take(&query, 0);
    Value mask = disjunction(&query);
    if (query.rest.length > 0)
        return refuse_rest(&query);
    if (!is_series(mask) || !has_dtype(series_column(mask)->values, DTYPES_BOOL))
        return refuse(py, "%s takes a condition on the columns", function->name);
    return frame_filter(py, arguments[0], series_column(mask)->values);
}

const Function query_methods[] = {
    {"query", "self, expr", run_query},
    {0},
};
