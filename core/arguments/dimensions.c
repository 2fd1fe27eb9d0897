#include "core/arguments/dimensions.h"

bool call_check_rank(Call *call, int argument, size_t rank) {
    return rank <= MAX_RANK ||
           call_fail(call, argument, ERROR_TOO_LARGE,
                     "%s would give %zu dimensions, and the limit on rank is %d", call->op->name,
                     rank, MAX_RANK);
}

bool call_sizes(Call *call, int argument, Shape *shape) {
    const int64_t *sizes = call_tensor(call, argument)->data;
    size_t rank = tensor_count(call_tensor(call, argument));
    if (!call_check_rank(call, argument, rank))
        return false;
    shape->rank = (int)rank;
    for (size_t i = 0; i < rank; i++) {
        if (sizes[i] < 0)
            return call_fail(call, argument, ERROR_BAD_SHAPE,
                             "found %s %s: expected sizes of 0 or more", call_name(call, argument),
                             dims_label(sizes, rank).text);
        shape->dims[i] = sizes[i];
    }
    return true;
}

bool call_check_each_axis(Call *call, int argument) {
    const Shape *shape = &call_tensor(call, 0)->shape;
    const Tensor *given = call_tensor(call, argument);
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
                         value, call_name(call, 0), shape_label(shape).text, -rank, rank - 1);
    *axis = (int)(value < 0 ? value + rank : value);
    return call_check_rank(call, 0, (size_t)rank);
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

Shape shape_inserted(const Shape *shape, int axis, int64_t size) {
    return shape_spliced(shape, axis, axis, &(Shape){1, {size}});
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
