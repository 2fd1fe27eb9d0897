#include "tests/support/draft.h"
#include "tests/support/random.h"
#include "tests/unit/api/every_op/draw.h"

#include <stdlib.h>

static json_t *draw_value(const Theme *theme, DTypeSet dtypes, bool is_sparse) {
    DType dtype = dtype_in(theme->dtype, dtypes) && !one_in(30) ? theme->dtype : draw_dtype(dtypes);
    Shape shape = draw_shape_like(&theme->shape);
    if (is_sparse == one_in(25))
        return draw_tensor(dtype, &shape, false);
    if (one_in(4))
        shape.dims[random_below((size_t)shape.rank)] = draw_vast_size();
    return draw_sparse(dtype, &shape);
}

static json_t *draw_integers(const Theme *theme) {
    int rank = theme->shape.rank, count = one_in(3) ? random_between(0, 4) : rank;
    size_t style = random_below(4), turn = random_below(MAX_RANK);
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, style > 1 || i >= rank || one_in(10) ? draw_index()
                                    : style == 0 ? json_integer(theme->shape.dims[i])
                                                 : json_integer((i + (int)turn) % rank));
    return list;
}

/* Edits a text with pieces of slices and equations. */
static json_t *draw_text(const char *start) {
    static const char *const pieces[] = {"0",
                                         "1",
                                         "2",
                                         "-1",
                                         "-",
                                         ":",
                                         ":",
                                         "::",
                                         ",",
                                         ",",
                                         "...",
                                         "None",
                                         " ",
                                         "i",
                                         "i",
                                         "j",
                                         "k",
                                         "Z",
                                         "->",
                                         "é",
                                         "9223372036854775807",
                                         "-9223372036854775808",
                                         "99999999999999999999",
                                         ""};
    Draft text = {0};
    draft_print(&text, "%s", start ? start : "");
    for (int edits = random_between(1, start ? 2 : 7); edits > 0; edits--) {
        size_t at = random_below(text.length + 1);
        draft_splice(&text, at, at < text.length && one_in(2), text_of(RANDOM_ITEM(pieces)));
    }
    json_t *string = json_string(text.bytes); /* NULL if a character was cut */
    free(text.bytes);
    return string ? string : json_string("");
}

static json_t *draw_real(void) {
    return one_in(3) ? draw_element(DTYPE_FLOAT64) : json_real(random_between(0, 8) / 8.0);
}

static json_t *draw_choice(const char *const *choices) {
    size_t count = 0;
    while (choices[count])
        count++;
    return json_string(choices[random_below(count)]);
}

static json_t *draw_argument(const Argument *argument, const Theme *theme) {
    switch (one_in(50) ? ARG_VALUE : argument->kind) {
    case ARG_VALUES: {
        json_t *list = json_array();
        for (int i = random_between(1, 3); i > 0; i--)
            json_array_append_new(list, draw_value(theme, DTYPES_ALL, false));
        return list;
    }
    case ARG_SCALAR:
        return draw_element(theme->dtype);
    case ARG_SPARSE:
    case ARG_AS_IS:
        return draw_value(theme, DTYPES_ALL, argument->kind == ARG_SPARSE || one_in(2));
    case ARG_TENSOR:
        return draw_value(theme, argument->dtypes, false);
    case ARG_INDICES: {
        Shape shape = draw_shape_like(&theme->shape);
        shape.rank = one_in(2) ? shape.rank : shape.rank > 0;
        return draw_tensor(one_in(10) ? draw_dtype(DTYPES_NUMBER) : DTYPE_INT64, &shape, true);
    }
    case ARG_INTEGER:
        return draw_index();
    case ARG_INTEGERS:
    case ARG_SHAPE:
        return one_in(4) ? draw_index() : draw_integers(theme);
    case ARG_REAL:
        return draw_real();
    case ARG_REALS:
        return one_in(8) ? json_array() : json_pack("[oo]", draw_real(), draw_real());
    case ARG_FLAG:
        return json_boolean(one_in(2));
    case ARG_CHOICE:
        return draw_choice(argument->choices);
    case ARG_TEXT:
        return draw_text(NULL);
    default:
        return draw_value(theme, DTYPES_ALL, false);
    }
}

/* The shape of a literal, whose elements are added to a list. */
static Shape flatten(json_t *literal, json_t *elements) {
    if (!json_is_array(literal)) {
        json_array_append(elements, literal);
        return (Shape){0};
    }
    Shape inner = {0};
    for (size_t i = 0; i < json_array_size(literal); i++)
        inner = flatten(json_array_get(literal, i), elements);
    Shape shape = {inner.rank + 1, {(int64_t)json_array_size(literal)}};
    memcpy(shape.dims + 1, inner.dims, (size_t)inner.rank * sizeof *inner.dims);
    return shape;
}

/* One change to the shapes of all the tensors in a call, so that sizes which agreed still do. */
typedef struct Resizing {
    int64_t sizes[8]; /* what each small size becomes */
    int added;        /* leading axes */
    int64_t leading;  /* the size of the first of those */
} Resizing;

static json_t *resized(json_t *tensor, const Resizing *resizing) {
    json_t *data = json_is_object(tensor) ? json_object_get(tensor, "data") : tensor;
    if (!json_is_array(data))
        return json_incref(tensor);
    json_t *elements = json_array();
    Shape old = flatten(data, elements), shape = {0};
    for (; shape.rank < resizing->added && shape.rank + old.rank < MAX_RANK; shape.rank++)
        shape.dims[shape.rank] = shape.rank ? 1 : resizing->leading;
    for (int i = 0; i < old.rank; i++)
        shape.dims[shape.rank++] = resizing->sizes[old.dims[i] % 8];
    json_t *form = tensor_form(shape, elements);
    json_object_update_missing(form, tensor);
    json_decref(elements);
    return form;
}

static void resize_tensors(const Op *op, json_t *call) {
    Resizing resizing = {{0, 1, 2, 3, 4, 5, 6, 7},
                         one_in(3) ? (one_in(4) ? MAX_RANK : 1) : 0,
                         one_in(4) ? draw_vast_size() : random_between(0, 3)};
    do
        resizing.sizes[random_between(1, 4)] =
            one_in(4) ? draw_vast_size() : random_between(0, one_in(4) ? 70 : 4);
    while (one_in(2));
    if (one_in(20))
        resizing.sizes[random_between(1, 4)] = draw_large_size();
    for (size_t i = 0; i < op_argument_count(op); i++) {
        const Argument *argument = &op->arguments[i];
        json_t *given = json_object_get(call, argument->name);
        if (argument->kind == ARG_VALUES)
            for (size_t j = 0; j < json_array_size(given); j++)
                json_array_set_new(given, j, resized(json_array_get(given, j), &resizing));
        else if (given && kind_traits[argument->kind].max_rank > 1 && !one_in(8))
            json_object_set_new(call, argument->name, resized(given, &resizing));
    }
}

/* A copy in which one number, somewhere, is another. */
static json_t *with_one_change(json_t *value, bool holds_indices, DType dtype) {
    static const char *const keys[] = {"data", "data", "dense_shape", "indices", "values"};
    if (!json_is_array(value) && !json_is_object(value))
        return holds_indices ? draw_index() : draw_element(dtype);
    json_t *copy = json_copy(value), *part;
    size_t at = random_below(json_array_size(value));
    const char *key = RANDOM_ITEM(keys);
    if ((part = json_array_get(value, at)))
        json_array_set_new(copy, at, with_one_change(part, holds_indices, dtype));
    if ((part = json_object_get(value, key)))
        json_object_set_new(copy, key, with_one_change(part, holds_indices || one_in(2), dtype));
    return copy;
}

static void mutate(const Op *op, json_t *call, const Theme *theme) {
    const Argument *argument = &op->arguments[random_below(op_argument_count(op))];
    const KindTraits *kind = &kind_traits[argument->kind];
    json_t *given = json_object_get(call, argument->name), *changed;
    if (!given || one_in(3) || (kind->is_attribute && argument->kind != ARG_TEXT))
        changed = draw_argument(argument, theme);
    else if (argument->kind == ARG_TEXT)
        changed = draw_text(json_string_value(given));
    else
        changed = with_one_change(given, kind->dtype == DTYPE_INT64, theme->dtype);
    json_object_set_new(call, argument->name, changed);
}

static json_t *mutated_example(const Op *op, const Theme *theme) {
    json_t *call = json_loads(op->example, 0, NULL);
    if (one_in(2))
        resize_tensors(op, call);
    while (!one_in(2))
        mutate(op, call, theme);
    if (one_in(2))
        json_object_set_new(call, "dtype", json_string(dtype_name(theme->dtype)));
    return call;
}

static json_t *fresh_call(const Op *op, const Theme *theme) {
    json_t *call = json_object();
    for (size_t i = 0; i < op_argument_count(op); i++)
        if (argument_is_required(&op->arguments[i]) || one_in(2))
            json_object_set_new(call, op->arguments[i].name,
                                draw_argument(&op->arguments[i], theme));
    if (op->needs_dtype || one_in(3))
        json_object_set_new(call, "dtype",
                            json_string(dtype_name(one_in(3) ? draw_dtype(0) : theme->dtype)));
    return call;
}

json_t *draw_call(const Op *op) {
    Theme theme = {draw_dtype(op_accepted_dtypes(op)), draw_shape()};
    json_t *call = one_in(2) ? mutated_example(op, &theme) : fresh_call(op, &theme);

    /* The values of a computed argument are not known until the run. */
    const Argument *argument = &op->arguments[random_below(op_argument_count(op))];
    json_t *given = json_object_get(call, argument->name);
    if (given && one_in(5) && !kind_traits[argument->kind].is_attribute &&
        argument->kind != ARG_VALUES)
        json_object_set_new(call, argument->name,
                            json_pack("{ss sO}", "op", "identity", "input", given));
    return call;
}
