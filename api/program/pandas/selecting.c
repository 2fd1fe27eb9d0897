/* Reading part of a frame: brackets, loc, iloc, head and tail. */
#include "api/program/pandas/selecting.h"

#include "api/program/pandas/families.h"
#include "api/program/python/objects.h"

static NamedArray element_at(Python *py, const NamedArray *column, Value position) {
    return with_values(column, OP(py, "gather", column->values, position));
}

/* Its name stays an array, which is computed only if it is printed. */
static Value one_row(Python *py, Value self, Value position) {
    const DataFrame *frame = frame_of(self);
    if (!is_dataframe(self))
        return scalar_new(py, element_at(py, (NamedArray[]){named_array_of(py, self)}, position));
    NamedArray *scalars = columns_allocate(py, frame->count);
    for (size_t i = 0; scalars && i < frame->count; i++)
        scalars[i] = element_at(py, &frame->columns[i], position);
    NamedArray label = element_at(py, frame->index->levels, position);
    return across_columns(py, frame, scalars,
                          is_temporal(label.values) ? scalar_new(py, label) : label.values);
}

static Value pick(Python *py, Value self, const Rows *rows) {
    if (python_failed(py))
        return NO_VALUE;
    switch (rows->kind) {
    case ROWS_ALL:
        return frame_shared(py, self);
    case ROWS_MASK:
        self = frame_filter(py, self, rows->value);
        return rows->drops_level ? METHOD(py, self, "droplevel", int_value(0)) : self;
    case ROWS_SLICE:
        return frame_slice(py, self, rows->value);
    case ROWS_POSITIONS:
        return frame_take(py, self, rows->value, false);
    default:
        return one_row(py, self, rows->value);
    }
}

static Value pick_columns(Python *py, Value self, Value names) {
    if (names.type == &list_type || names.type == &index_type ||
        (is_array(names) && array_rank(names) > 0))
        return frame_select(py, self, names);
    const NamedArray *column = frame_column(py, frame_of(self), names);
    return column ? series_new(py, frame_of(self)->index, *column) : NO_VALUE;
}

Value frame_item(Python *py, Value self, Value key) {
    key = resolved(py, self, key);
    if (is_dataframe(key) && is_dataframe(self))
        return METHOD(py, self, "where", key);
    if (is_dataframe(self) && !is_mask(key) && key.type != &slice_type)
        return pick_columns(py, self, key);
    if (self.type == &index_type && is_series(key))
        key = series_column(key)->values;
    Rows rows;
    rows_read(py, frame_of(self)->index, key,
              self.type == &index_type ? BY_POSITION : addressing_of(key), &rows);
    return pick(py, self, &rows);
}

/* The `object` of `loc` and of `iloc`. */
typedef struct Indexer {
    Value owner;
    Addressing addressing;
} Indexer;

static Value indexer_item(Python *py, Value self, Value key) {
    const Indexer *indexer = self.object;
    Rows rows;
    Value names;
    if (!subscript_part(py, indexer->owner, key, indexer->addressing, &rows, &names))
        return NO_VALUE;
    return pick(py, is_given(names) ? pick_columns(py, indexer->owner, names) : indexer->owner,
                &rows);
}

static bool indexer_set_item(Python *py, Value self, Value key, Value value) {
    const Indexer *indexer = self.object;
    return frame_set_part(py, indexer->owner, key, indexer->addressing, value);
}

static const Type indexer_type = {"indexer", .item = indexer_item, .set_item = indexer_set_item};

static Value indexer(Python *py, const Function *function, const Value *arguments) {
    return object_new(py, &indexer_type, &(Indexer){arguments[0], (Addressing)function->variant},
                      sizeof(Indexer));
}

enum { HEAD, TAIL };

static Value head_or_tail(Python *py, const Function *function, const Value *arguments) {
    Value n = is_given(arguments[1]) ? python_index(py, arguments[1], "n") : int_value(5);
    if (!is_given(n))
        return NO_VALUE;
    return frame_slice(py, arguments[0],
                       function->variant == HEAD || n.integer == 0
                           ? slice_new(py, NONE, n, NONE)
                           : slice_new(py, int_value(-n.integer), NONE, NONE));
}

static Value dropna(Python *py, const Function *function, const Value *arguments) {
    enum { SELF, AXIS, HOW, SUBSET, INPLACE, IGNORE_INDEX };
    Value self = arguments[SELF], how = arguments[HOW];
    bool is_columns, needs_all = !is_given(how) || names_equal(py, how, str_value("any"));
    if (!axis_is_columns(py, self, arguments[AXIS], &is_columns))
        return NO_VALUE;
    if (is_columns || (is_series(self) && is_some(arguments[SUBSET])) ||
        !(needs_all || names_equal(py, how, str_value("all"))))
        return refuse(py, "%s drops rows, with how='any' or how='all'", function->name);
    const DataFrame *tested =
        frame_of(is_some(arguments[SUBSET]) ? frame_select(py, self, arguments[SUBSET]) : self);
    if (!tested)
        return NO_VALUE;
    Value mask =
        OP_AS(py, DTYPE_BOOL, needs_all ? "ones_like" : "zeros_like", index_rows(tested->index));
    for (size_t i = 0; i < tested->count; i++) {
        Value present = is_present(py, tested->columns[i].values);
        mask = i == 0 ? present : OP(py, needs_all ? "logical_and" : "logical_or", mask, present);
    }
    return frame_result(py, self,
                        frame_renumbered(py, frame_filter(py, self, mask), arguments[IGNORE_INDEX]),
                        arguments[INPLACE]);
}

const Function selecting_methods[] = {
    {"loc", "", indexer, .variant = BY_LABEL},
    {"at", "", indexer, .variant = BY_LABEL},
    {"iloc", "", indexer, .variant = BY_POSITION},
    {"iat", "", indexer, .variant = BY_POSITION},
    {"head", "self, n=5", head_or_tail, .variant = HEAD},
    {"tail", "self, n=5", head_or_tail, .variant = TAIL},
    {"dropna", "self, *, axis=0, how='any', subset=None, inplace=False, ignore_index=False",
     dropna},
    {0},
};
