#include "core/tensor/shape.h"

bool shape_is_known(const Shape *shape) {
    for (int i = 0; i < shape->rank; i++)
        if (shape->dims[i] == UNKNOWN)
            return false;
    return shape->rank != UNKNOWN;
}

bool shape_equals(const Shape *a, const Shape *b) {
    for (int i = 0; i < a->rank && i < b->rank; i++)
        if (a->dims[i] != b->dims[i])
            return false;
    return a->rank == b->rank;
}

bool shape_agrees(const Shape *a, const Shape *b) {
    for (int i = 0; i < a->rank && i < b->rank; i++)
        if (!dim_agrees(a->dims[i], b->dims[i]))
            return false;
    return dim_agrees(a->rank, b->rank);
}

bool shape_is_countable(const Shape *shape) {
    int64_t product = 1;
    for (int i = 0; i < shape->rank; i++)
        if (shape->dims[i] > 0 && __builtin_mul_overflow(product, shape->dims[i], &product))
            return false;
    return true;
}

size_t shape_product(const Shape *shape, int begin, int end) {
    size_t product = 1;
    for (int i = begin; i < end; i++)
        if (shape->dims[i] != UNKNOWN)
            product = saturating_multiply(product, (size_t)shape->dims[i]);
    return product;
}

Label shape_label(const Shape *shape) {
    if (shape->rank == UNKNOWN)
        return (Label){"null"};
    Label label = {"["};
    for (int i = 0; i < shape->rank; i++) {
        if (shape->dims[i] == UNKNOWN)
            label_append(&label, "%snull", i ? "," : "");
        else
            label_append(&label, "%s%" PRId64, i ? "," : "", shape->dims[i]);
    }
    label_append(&label, "]");
    return label;
}

Label dims_label(const int64_t *dims, size_t count) {
    Label label = {"["};
    for (size_t i = 0; i < min_size(count, sizeof label.text); i++)
        label_append(&label, "%s%" PRId64, i ? "," : "", dims[i]);
    label_append(&label, "]");
    return label;
}

Label position_label(const Shape *shape, size_t offset) {
    Shape position = *shape;
    for (int i = shape->rank; i-- > 0; offset /= (size_t)shape->dims[i])
        position.dims[i] = (int64_t)(offset % (size_t)shape->dims[i]);
    return shape_label(&position);
}
