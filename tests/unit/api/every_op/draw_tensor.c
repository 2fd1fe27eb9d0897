#include "tests/support/random.h"
#include "tests/unit/api/every_op/draw.h"

enum { MAX_WRITTEN = 1000, MAX_TEST_ELEMENTS = 300000 };

DType draw_dtype(DTypeSet usual) {
    DTypeSet allowed = !usual || one_in(20) ? DTYPES_ALL : usual;
    for (;;) {
        DType last = one_in(5) ? DTYPE_COUNT - 1 : DTYPE_STRING; /* or times would be most */
        DType dtype = (DType)random_between(DTYPE_BOOL, last);
        if (dtype_in(dtype, allowed))
            return dtype;
    }
}

int64_t draw_vast_size(void) {
    static const int64_t sizes[] = {INT32_MAX,       1LL << 31,     3037000500,      1LL << 32,
                                    (1LL << 32) + 1, 1000000000000, (1LL << 61) + 1, 1LL << 62,
                                    INT64_MAX / 3,   INT64_MAX - 1, INT64_MAX};
    return RANDOM_ITEM(sizes);
}

int64_t draw_large_size(void) {
    return ((int64_t)1 << random_between(7, 17)) + random_between(-1, 1);
}

static int64_t draw_size(void) {
    static const int64_t sizes[] = {0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 8, 17, 70};
    return RANDOM_ITEM(sizes);
}

Shape draw_shape(void) {
    static const int ranks[] = {0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 5};
    Shape shape = {one_in(25) ? MAX_RANK - random_between(0, 1) : RANDOM_ITEM(ranks)};
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = shape.rank > 5 && !one_in(10) ? 1 : draw_size();
    if (shape.rank > 0 && one_in(40))
        shape.dims[random_below((size_t)shape.rank)] = draw_large_size();
    if (shape.rank > 1 && one_in(6)) {
        do
            shape.dims[random_below((size_t)shape.rank)] = draw_vast_size();
        while (one_in(4));
        shape.dims[random_below((size_t)shape.rank)] = 0;
    }
    return shape;
}

Shape draw_shape_like(const Shape *shape) {
    Shape like = *shape;
    int axis = (int)random_below((size_t)shape->rank);
    switch (random_below(12)) {
    case 0:
        return draw_shape();
    case 1:
        like.rank = axis + (like.rank > 0);
        break;
    case 2:
        like.rank -= axis;
        memcpy(like.dims, shape->dims + axis, (size_t)like.rank * sizeof *like.dims);
        break;
    case 3:
        like.dims[axis] = 1;
        break;
    case 4:
        like.dims[axis] = one_in(4) ? draw_vast_size() : draw_size();
        break;
    case 5:
        like.dims[axis] = shape->dims[0];
        like.dims[0] = shape->dims[axis];
        break;
    default:
        break;
    }
    return like;
}

json_t *draw_index(void) {
    static const int64_t edges[] = {-33, -32, 31, 32, 33, 64, 256, 1000, INT32_MIN, INT64_MIN};
    if (one_in(10))
        return json_integer(one_in(2)   ? RANDOM_ITEM(edges)
                            : one_in(4) ? -draw_vast_size()
                                        : draw_vast_size());
    return json_integer(one_in(4) ? random_between(-4, 6) : random_between(0, 2));
}

static json_t *draw_integer(DType dtype) {
    const DTypeTraits *traits = &dtype_traits[dtype];
    if (!one_in(5))
        return json_integer(random_between(traits->lowest < 0 ? -3 : 0, 5));
    return one_in(2) ? json_integer(traits->lowest) : json_sprintf("%" PRIu64, traits->highest);
}

static json_t *draw_float(DType dtype) {
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    static const double largest[DTYPE_COUNT] = {[DTYPE_FLOAT16] = 65504,
                                                [DTYPE_BFLOAT16] = 3.38e38,
                                                [DTYPE_FLOAT32] = 3.4e38,
                                                [DTYPE_FLOAT64] = 1.7e308};
    if (!one_in(5))
        return json_real(random_between(-4, 12) / 4.0);
    if (one_in(2))
        return json_string(RANDOM_ITEM(words));
    double edges[] = {0, largest[dtype], 1 / largest[dtype], 1000};
    return json_real(RANDOM_ITEM(edges) * (one_in(2) ? 1 : -1));
}

json_t *draw_element(DType dtype) {
    static const char *const strings[] = {"",    "a",      "b",   "1",          "-2.5", "1e999",
                                          " 7 ", "\"\\\n", "NaN", "2024-01-31", "é€😀"};
    return dtype == DTYPE_BOOL                              ? json_boolean(one_in(2))
           : dtype == DTYPE_STRING                          ? json_string(RANDOM_ITEM(strings))
           : dtype_in(dtype, DTYPES_FLOAT | DTYPES_COMPLEX) ? draw_float(dtype_real(dtype))
                                                            : draw_integer(dtype);
}

static json_t *list_of_sizes(const Shape *shape) {
    json_t *sizes = json_array();
    for (int i = 0; i < shape->rank; i++)
        json_array_append_new(sizes, json_integer(shape->dims[i]));
    return sizes;
}

/* Short to write, though long enough to reach the vector and threaded paths. */
static json_t *tiled_form(const Shape *shape, json_t *elements) {
    size_t count = shape_count(shape);
    json_t *tiled = json_pack("{ss sO s[I]}", "op", "tile", "input", elements, "multiples",
                              (json_int_t)divide_up(count, json_array_size(elements)));
    json_t *cut = json_pack("{ss so so}", "op", "index", "input", tiled, "slice",
                            json_sprintf(":%zu", count));
    return json_pack("{ss so so}", "op", "reshape", "tensor", cut, "shape", list_of_sizes(shape));
}

json_t *tensor_form(Shape shape, json_t *elements) {
    size_t given = json_array_size(elements);
    if (shape.rank > 0 && (given == 0 || shape_count(&shape) > MAX_TEST_ELEMENTS))
        shape.dims[random_below((size_t)shape.rank)] = 0;
    if (shape_count(&shape) > MAX_WRITTEN)
        return tiled_form(&shape, elements);
    json_t *data = json_array();
    for (size_t i = 0; given > 0 && i < shape_count(&shape); i++)
        json_array_append(data, json_array_get(elements, i % given));
    return json_pack("{so so}", "shape", list_of_sizes(&shape), "data", data);
}

static json_t *draw_elements(DType dtype, size_t count, bool holds_indices) {
    json_t *elements = json_array();
    bool is_sorted = holds_indices && one_in(2);
    for (int64_t i = 0, last = 0; i < (int64_t)count; i++, last += one_in(2))
        json_array_append_new(elements, is_sorted       ? json_integer(last)
                                        : holds_indices ? draw_index()
                                                        : draw_element(dtype));
    return elements;
}

json_t *draw_tensor(DType dtype, const Shape *shape, bool holds_indices) {
    json_t *elements = draw_elements(dtype, min_size(shape_count(shape), 37), holds_indices);
    json_t *tensor = tensor_form(*shape, elements);
    json_decref(elements);
    if (!one_in(10))
        json_object_set_new(tensor, "dtype", json_string(dtype_name(dtype)));
    return tensor;
}

json_t *draw_sparse(DType dtype, const Shape *shape) {
    json_t *indices = json_array();
    for (size_t tries = shape_count(shape) ? random_below(6) : 0; tries > 0; tries--) {
        Shape position = *shape;
        for (int i = 0; i < shape->rank; i++)
            position.dims[i] = one_in(4) ? shape->dims[i] - !one_in(30)
                                         : (int64_t)random_below((size_t)shape->dims[i]);
        json_t *row = list_of_sizes(&position);
        bool repeats = false;
        for (size_t i = 0; i < json_array_size(indices); i++)
            repeats |= json_equal(row, json_array_get(indices, i));
        if (!repeats || one_in(30))
            json_array_append(indices, row);
        json_decref(row);
    }
    return json_pack("{so so so ss}", "dense_shape", list_of_sizes(shape), "values",
                     draw_elements(dtype, json_array_size(indices), false), "indices", indices,
                     "dtype", dtype_name(dtype));
}
