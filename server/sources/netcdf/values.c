#include "server/sources/netcdf/values.h"

#include "core/drivers/common/convert.h"
#include "server/sources/netcdf/library.h"

#include <math.h>

DType netcdf_dtype(int group, int type) {
    static const DType dtypes[] = {
        [NC_BYTE] = DTYPE_INT8,      [NC_SHORT] = DTYPE_INT16,   [NC_INT] = DTYPE_INT32,
        [NC_INT64] = DTYPE_INT64,    [NC_UBYTE] = DTYPE_UINT8,   [NC_USHORT] = DTYPE_UINT16,
        [NC_UINT] = DTYPE_UINT32,    [NC_UINT64] = DTYPE_UINT64, [NC_FLOAT] = DTYPE_FLOAT32,
        [NC_DOUBLE] = DTYPE_FLOAT64, [NC_CHAR] = DTYPE_STRING,   [NC_STRING] = DTYPE_STRING};
    if (type > NC_STRING && nc.inq_enum(group, type, NULL, &type, NULL, NULL) != NC_NOERR)
        return DTYPE_UNKNOWN;
    return type > 0 && type <= NC_STRING ? dtypes[type] : DTYPE_UNKNOWN;
}

char *netcdf_put_text(char *out, Text text) {
    while (text.length > 0 && text.bytes[text.length - 1] == '\0')
        text.length--;
    if (utf8_is_valid(text))
        return mempcpy(out, text.bytes, text.length);
    for (size_t i = 0; i < text.length; i++)
        out = utf8_put(out, (unsigned char)text.bytes[i]);
    return out;
}

static json_t *text_value(Task *task, Text text) {
    char *bytes = task_allocate_raw(task, 2 * text.length);
    return bytes ? json_stringn(bytes, (size_t)(netcdf_put_text(bytes, text) - bytes)) : NULL;
}

static json_t *number_value(const void *element, DType dtype) {
    double real = element_to_real(element, dtype);
    int64_t integer;
    convert_elements(&integer, DTYPE_INT64, element, dtype, 1);
    if (dtype_in(dtype, DTYPES_INTEGER) && (integer < 0) == (real < 0))
        return json_integer(integer);
    return isfinite(real) ? json_real(real)
                          : json_string(isnan(real) ? "NaN"
                                        : real > 0  ? "Infinity"
                                                    : "-Infinity");
}

static json_t *item_value(Task *task, const void *values, DType dtype, size_t index) {
    if (dtype != DTYPE_STRING)
        return number_value((const char *)values + index * dtype_size(dtype), dtype);
    const char *string = ((char *const *)values)[index];
    return text_value(task, text_of(string ? string : ""));
}

/* One item stands alone, and any other number are a list. */
static json_t *attribute_value(Task *task, const void *values, int type, DType dtype,
                               size_t count) {
    if (type == NC_CHAR)
        return text_value(task, (Text){values, count});
    if (count == 1)
        return item_value(task, values, dtype, 0);
    json_t *list = json_array();
    for (size_t i = 0; list && i < count; i++) {
        if (json_array_append_new(list, item_value(task, values, dtype, i)) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

/* It passes over one that JSON has no place for. */
static bool add_attribute(Task *task, int group, int variable, int position, json_t *attributes) {
    char name[NC_MAX_NAME + 1];
    nc_type type;
    size_t count;
    if (!library_check(task, nc.inq_attname(group, variable, position, name)))
        return false;
    DType dtype = nc.inq_att(group, variable, name, &type, &count) == NC_NOERR
                      ? netcdf_dtype(group, type)
                      : DTYPE_UNKNOWN;
    if (!dtype || !utf8_is_valid(text_of(name)))
        return true;
    void *values = task_allocate(task, count, type == NC_CHAR ? 1 : dtype_size(dtype));
    if (!values || !library_check(task, nc.get_att(group, variable, name, values)))
        return false;
    json_t *value = attribute_value(task, values, type, dtype, count);
    if (type == NC_STRING)
        nc.free_string(count, values);
    return json_object_set_new(attributes, name, value) == 0 || fail_out_of_memory(task);
}

static void release_json(void *value) {
    json_decref(value);
}

json_t *netcdf_attributes(Task *task, int group, int variable, int count) {
    json_t *attributes = json_object();
    bool done = attributes ? task_defer(task, release_json, attributes) : fail_out_of_memory(task);
    for (int i = 0; done && i < count; i++)
        done = add_attribute(task, group, variable, i, attributes);
    return done ? attributes : NULL;
}
