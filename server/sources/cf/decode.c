#include "server/sources/cf/decode.h"

#include "server/sources/cf/characters.h"
#include "server/sources/cf/decoded.h"

static void release_json(void *value) {
    json_decref(value);
}

/* Gives the array attributes of its own, which may be changed. NULL on failure. */
static json_t *own_attributes(Task *task, DatasetArray *array) {
    json_t *copy = array->attributes ? json_copy((json_t *)array->attributes) : json_object();
    if (!(copy ? task_defer(task, release_json, copy) : fail_out_of_memory(task)))
        return NULL;
    array->attributes = copy;
    return copy;
}

static bool has_date_units(const json_t *attributes) {
    const char *units = json_string_value(json_object_get(attributes, "units"));
    return units && strstr(units, "since");
}

/* The bounds of times take their units and calendar from the array that names them. */

static bool may_inherit(const DatasetArray *array) {
    const Shape *shape = &array->tensor.shape;
    return shape->rank > 0 && shape->dims[shape->rank - 1] == 2 &&
           dtype_in(array->tensor.dtype, DTYPES_NUMBER) &&
           (!json_object_get(array->attributes, "units") ||
            (has_date_units(array->attributes) && !json_object_get(array->attributes, "calendar")));
}

static bool is_bounded_by(const DatasetArray *times, const char *name) {
    const char *bounds = json_string_value(json_object_get(times->attributes, "bounds"));
    return bounds && has_date_units(times->attributes) && share_group(times->name, name) &&
           strcmp(bounds, name + group_length(name)) == 0;
}

static bool inherit(Task *task, const char *name, json_t *attributes, const DatasetArray *others,
                    size_t count) {
    static const char *const keys[] = {"units", "calendar"};
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < COUNT_OF(keys) && is_bounded_by(&others[i], name); j++) {
            json_t *value = json_object_get(others[i].attributes, keys[j]);
            if (value && !json_object_get(attributes, keys[j]) &&
                json_object_set(attributes, keys[j], value) != 0)
                return fail_out_of_memory(task);
        }
    }
    return true;
}

/* That is nearly always the coordinate of its first dimension, which needs no listing. */
static bool find_and_inherit(Dataset *dataset, Task *task, const DatasetArray *array,
                             json_t *attributes) {
    DatasetArray coordinate = {0}, *others = &coordinate;
    size_t count = 1, length = group_length(array->name);
    if (array->dimensions && array->dimensions[0]) {
        char *name = task_allocate_raw(task, length + strlen(array->dimensions[0]) + 1);
        if (!name)
            return false;
        stpcpy(mempcpy(name, array->name, length), array->dimensions[0]);
        if (!dataset_find(dataset, task, name, &coordinate))
            return false;
    }
    return ((coordinate.name && is_bounded_by(&coordinate, array->name)) ||
            dataset_list_if_possible(dataset, task, &others, &count)) &&
           inherit(task, array->name, attributes, others, count);
}

/* Like xarray, it goes by the first and the last element. If either is out of range, the times lose
 * their dtype. */
static bool try_times(Task *task, const Tensor *raw, Decoding *decoding) {
    bool done = true;
    for (int is_last = 0; done && raw->lazy && decoding->times.dtype && is_last < 2; is_last++) {
        Region corner = {raw->shape.rank};
        for (int axis = 0; axis < corner.rank; axis++)
            corner.axes[axis] = range_of(is_last ? raw->shape.dims[axis] - 1 : 0, 1, 1);
        Tensor element = {raw->dtype, region_shape(&corner)};
        Element number;
        if ((done = raw->lazy->read(raw->lazy, task, &corner, &element)))
            unpack(&decoding->packing, &number, element.data, 1);
        if (done && !time_coding_try(&decoding->times, &number, decoding->packing.unpacked))
            decoding->times.dtype = DTYPE_UNKNOWN;
        tensor_release(&element);
    }
    return done;
}

static bool is_boolean(const json_t *attributes) {
    const char *dtype = json_string_value(json_object_get(attributes, "dtype"));
    return dtype && strcmp(dtype, "bool") == 0;
}

static bool plan_decoding(Task *task, const DatasetArray *array, Decoding *decoding) {
    const json_t *attributes = array->attributes;
    bool is_number = dtype_in(array->tensor.dtype, DTYPES_NUMBER);
    *decoding = (Decoding){.times = is_number ? time_coding_read(attributes) : (TimeCoding){0}};
    if (decoding->times.dtype && !(packing_read(task, array, true, &decoding->packing) &&
                                   try_times(task, &array->tensor, decoding)))
        return false;
    if ((decoding->dtype = decoding->times.dtype))
        return true;
    if (!packing_read(task, array, has_duration_units(attributes), &decoding->packing))
        return false;
    decoding->dtype = is_number && is_boolean(attributes) ? DTYPE_BOOL : decoding->packing.unpacked;
    return true;
}

static bool decode(Task *task, DatasetArray *array, json_t *attributes) {
    Decoding decoding;
    if (!plan_decoding(task, array, &decoding))
        return false;
    packing_remove_attributes(&decoding.packing, attributes);
    if (decoding.dtype == DTYPE_STRING)
        json_object_del(attributes, "_Encoding");
    if (decoding.times.dtype)
        json_object_del(attributes, "units");
    if (dtype_in(decoding.dtype, DTYPES_DATETIME))
        json_object_del(attributes, "calendar");
    if (dtype_in(decoding.dtype, DTYPES_TIMEDELTA | DTYPES_BOOL))
        json_object_del(attributes, "dtype");
    return decode_lazily(task, &decoding, array->name, &array->tensor);
}

bool cf_decode(Dataset *dataset, Task *task, DatasetArray *array) {
    DatasetArray *others;
    size_t count;
    if (array->is_characters && !(dataset_list_if_possible(dataset, task, &others, &count) &&
                                  join_characters(task, array, others, count)))
        return false;
    json_t *attributes = own_attributes(task, array);
    return attributes &&
           (!may_inherit(array) || find_and_inherit(dataset, task, array, attributes)) &&
           decode(task, array, attributes);
}

/* Times need some of their elements. One that cannot be read is still listed, by its attributes. */
static bool describe(Dataset *dataset, Task *task, DatasetArray *array) {
    json_t *attributes = (json_t *)array->attributes;
    Tensor described = tensor_described(&array->tensor);
    DatasetArray found;
    if (time_coding_read(attributes).dtype && dataset_find(dataset, task, array->name, &found) &&
        found.name) {
        array->tensor = found.tensor;
        if (decode(task, array, attributes))
            return true;
    }
    task_clear_error(task);
    array->tensor = described;
    return task_continues(task) && decode(task, array, attributes);
}

bool cf_describe_all(Dataset *dataset, Task *task, DatasetArray *arrays, size_t count) {
    for (size_t i = 0; i < count; i++) {
        DatasetArray *array = &arrays[i];
        json_t *attributes = own_attributes(task, array);
        if (!attributes || !task_continues(task) ||
            (array->is_characters && !join_characters(task, array, arrays, count)) ||
            (may_inherit(array) && !inherit(task, array->name, attributes, arrays, count)))
            return false;
    }
    for (size_t i = 0; i < count; i++)
        if (!describe(dataset, task, &arrays[i]))
            return false;
    return true;
}
