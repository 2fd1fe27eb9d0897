#include "core/drivers/sparse/sparse.h"
#include "api/bind/binder.h"
#include "api/bind/values.h"
#include "core/drivers/common/convert.h"

typedef struct SparseForm {
    Source source; /* first, so that a Source * is a SparseForm * */
    const Source *indices, *values;
    const Location *location; /* of the indices */
} SparseForm;

static bool read_component(const Source *source, Task *task, DType dtype, bool is_guess,
                           Tensor *tensor) {
    *tensor = (Tensor){source->is_typed ? source->dtype : dtype, source->shape};
    return source->read(source, task, tensor, is_guess && !source->is_typed);
}

static bool read_sparse(const Source *source, Task *task, Tensor *tensor, bool is_guess) {
    const SparseForm *form = (const SparseForm *)source;
    Tensor indices, values = {0};
    bool done = read_component(form->indices, task, DTYPE_INT64, false, &indices) &&
                convert_to_indices(task, &indices, form->location) &&
                read_component(form->values, task, tensor->dtype, is_guess, &values) &&
                convert_tensor(task, &values, tensor->dtype) &&
                sparse_from_indices(task, tensor, &indices, &values, form->location);
    tensor_release(&indices);
    tensor_release(&values);
    return done;
}

static const Source *bind_component(Binder *binder, JsonValue json, const char *name,
                                    const Location *form) {
    Edge edge;
    if (!value_is_present(json)) {
        task_record_error(binder->task, ERROR_MISSING_ARGUMENT,
                          location_key(binder->task, form, name), "a sparse tensor needs \"%s\"",
                          name);
    } else if (bind_tensor(binder, json, &edge)) {
        const Source *source = edge.node ? edge.node->source : NULL;
        if (source && !source->is_sparse && shape_is_known(&source->shape))
            return source;
        task_record_error(binder->task, ERROR_BAD_VALUE, json.location,
                          "a sparse tensor's %s must be written out: as a literal, data or b64",
                          name);
    }
    return NULL;
}

static bool check_components(Task *task, const SparseForm *form, const Location *values_location) {
    const Shape *indices = &form->indices->shape, *values = &form->values->shape;
    Shape expected = {2, {values->dims[0], form->source.shape.rank}};
    if (values->rank != 1)
        return task_fail(task, ERROR_BAD_SHAPE, values_location,
                         "values has shape %s: expected a flat list", shape_label(values).text);
    bool may_be_flat = values->dims[0] == 0 || form->source.shape.rank == 1;
    if (!shape_equals(indices, may_be_flat && indices->rank == 1 ? values : &expected))
        return task_fail(
            task, ERROR_BAD_SHAPE, form->location,
            "indices has shape %s: expected %s, a position in dense_shape %s for each value",
            shape_label(indices).text, shape_label(&expected).text,
            shape_label(&form->source.shape).text);
    if (dtype_in(form->source.dtype, DTYPES_COMPLEX))
        return task_fail(task, ERROR_BAD_DTYPE, values_location,
                         "a sparse tensor cannot hold %s: send it dense",
                         dtype_name(form->source.dtype));
    if (form->indices->dtype == DTYPE_BOOL ||
        (form->indices->is_typed && dtype_in(form->indices->dtype, DTYPES_STRING | DTYPES_COMPLEX)))
        return task_fail(task, ERROR_BAD_DTYPE, form->location,
                         "indices has dtype %s: expected whole numbers",
                         dtype_name(form->indices->dtype));
    return !form->values->is_typed ||
           convert_check(task, form->values->dtype, form->source.dtype, values_location);
}

bool bind_sparse(Binder *binder, JsonValue shape, JsonValue indices, JsonValue values,
                 JsonValue dtype, Edge *edge) {
    Task *task = binder->task;
    SparseForm *form = task_allocate(task, 1, sizeof *form);
    if (!form || !(form->indices = bind_component(binder, indices, "indices", edge->location)) ||
        !(form->values = bind_component(binder, values, "values", edge->location)))
        return false;
    form->location = indices.location;
    Source *source = &form->source;
    *source = *form->values;
    source->is_sparse = true;
    source->is_typed |= value_is_present(dtype);
    source->cost += 4 * form->indices->cost;
    source->read = read_sparse;
    if (!read_shape(shape, "dense_shape", false, &source->shape) ||
        (value_is_present(dtype) && !read_dtype(dtype, &source->dtype)) ||
        !check_components(task, form, values.location))
        return false;
    edge->node = builder_add_source(&binder->builder, source, edge->location);
    return edge->node != NULL;
}
