#include "core/arguments/dimensions.h"

#include "core/arguments/axes.h"

#include <assert.h>

bool call_check_rank(Call *call, int argument, size_t rank) {
    return rank <= MAX_RANK ||
           call_fail(call, argument, ERROR_TOO_LARGE,
                     "%s would give %zu dimensions, and the limit on rank is %d", call->op->name,
                     rank, MAX_RANK);
}

bool check_is_list(Call *call, int argument) {
    return call_tensor(call, argument)->shape.rank > 0 ||
           call_fail(call, argument, ERROR_BAD_SHAPE,
                     "%s is a scalar: expected a list, or a tensor of higher rank",
                     call_name(call, argument));
}

bool check_is_flat(Call *call, int argument) {
    const Shape *shape = &call_tensor(call, argument)->shape;
    return shape->rank == 1 ||
           call_fail(call, argument, ERROR_BAD_SHAPE, "%s has shape %s: expected a flat list",
                     call_name(call, argument), shape_label(shape).text);
}

bool check_is_single(Call *call, int argument) {
    const Shape *shape = &call_tensor(call, argument)->shape;
    return shape->rank == 0 ||
           call_fail(call, argument, ERROR_BAD_SHAPE, "%s has shape %s: expected a single value",
                     call_name(call, argument), shape_label(shape).text);
}

bool check_sizes(Call *call, int argument) {
    const int64_t *sizes = call_tensor(call, argument)->data;
    size_t rank = tensor_count(call_tensor(call, argument));
    if (!call_check_rank(call, argument, rank))
        return false;
    for (size_t i = 0; i < rank; i++)
        if (sizes[i] < 0)
            return call_fail(call, argument, ERROR_BAD_SHAPE,
                             "found %s %s: expected sizes of 0 or more", call_name(call, argument),
                             dims_label(sizes, rank).text);
    return true;
}

bool call_check_sizes_with_rest(Call *call, int argument, const char *noun) {
    const int64_t *sizes = call_tensor(call, argument)->data;
    size_t count = tensor_count(call_tensor(call, argument)), rests = 0;
    for (size_t i = 0; i < count; i++) {
        rests += sizes[i] == -1;
        if (sizes[i] < -1 || rests > 1)
            return call_fail(call, argument, ERROR_BAD_SHAPE,
                             "found %s %s: expected sizes of 0 or more, and one -1 at most", noun,
                             dims_label(sizes, count).text);
    }
    return true;
}

Shape call_sizes(const Call *call, int argument) {
    const Tensor *sizes = call_tensor(call, argument);
    assert(tensor_count(sizes) <= MAX_RANK);
    Shape shape = {(int)tensor_count(sizes)};
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = tensor_index(sizes, (size_t)i);
    return shape;
}

bool call_check_each_axis(Call *call, int argument) {
    const Shape *shape = &call_tensor(call, 0)->shape;
    const Tensor *given = call_tensor(call, argument);
    if (shape->rank == UNKNOWN)
        return call_check_rank(call, argument, tensor_count(given));
    return tensor_count(given) == (size_t)shape->rank ||
           call_fail(call, argument, ERROR_BAD_SHAPE,
                     "found %s %s for %s of shape %s: expected a list of length %d, with a value "
                     "for each axis",
                     call_name(call, argument), dims_label(given->data, tensor_count(given)).text,
                     call_name(call, 0), shape_label(shape).text, shape->rank);
}

bool call_new_axis(Call *call, int argument, const Shape *shape, int *axis) {
    int64_t value = call_integer(call, argument);
    int rank = shape->rank + 1;
    if (value < -rank || value >= rank)
        return call_fail(call, argument, ERROR_BAD_AXIS,
                         "axis %" PRId64 " is out of range for a new axis in %s of shape %s: "
                         "expected %d to %d",
                         value, operand_label(call->op->arguments, 0).text, shape_label(shape).text,
                         -rank, rank - 1);
    *axis = (int)(value < 0 ? value + rank : value);
    return call_check_rank(call, 0, (size_t)rank);
}

bool check_new_axis(Call *call, int argument) {
    const Shape *shape = &call_tensor(call, 0)->shape;
    return shape->rank == UNKNOWN ? check_axes(call, argument)
                                  : call_new_axis(call, argument, shape, &(int){0});
}

static void shape_extend(Shape *shape, const Shape *source, int begin, int end) {
    for (int i = begin; i < end; i++)
        shape->dims[shape->rank++] = source->dims[i];
}

static Shape shape_spliced(const Shape *shape, int begin, int end, const Shape *middle) {
    Shape result = {0};
    shape_extend(&result, shape, 0, begin);
    shape_extend(&result, middle, 0, middle->rank);
    shape_extend(&result, shape, end, shape->rank);
    return result;
}

bool call_splice(Call *call, int argument, const Shape *shape, int begin, int end,
                 const Shape *middle, Shape *result) {
    int rank = shape->rank - (end - begin) + middle->rank;
    if (!call_check_rank(call, argument, (size_t)rank))
        return false;
    *result = shape_spliced(shape, begin, end, middle);
    return true;
}

Shape shape_of_rank(int rank) {
    assert(rank <= MAX_RANK);
    Shape shape = {rank};
    for (int i = 0; i < rank; i++)
        shape.dims[i] = UNKNOWN;
    return shape;
}

Shape shape_inserted(const Shape *shape, int axis, int64_t size) {
    return shape_spliced(shape, axis, axis, &(Shape){1, {size}});
}

bool shape_is_row_of(const Shape *row, const Shape *rows) {
    if (row->rank == UNKNOWN || row->rank + 1 != rows->rank)
        return false;
    Shape listed = shape_inserted(row, 0, 1);
    return shape_agrees(&listed, rows);
}

bool call_set_dimension(Call *call, int argument, int axis, size_t size) {
    if (size > INT64_MAX)
        return call_fail(call, argument, ERROR_TOO_LARGE,
                         "%s would make axis %d longer than the limit of %" PRId64, call->op->name,
                         axis, INT64_MAX);
    call->outputs->shape.dims[axis] = (int64_t)size;
    return true;
}

bool infer_same_shape(Call *call) {
    call->outputs->shape = call_tensor(call, 0)->shape;
    return true;
}
