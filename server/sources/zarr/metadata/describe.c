/* What a listing shows of an array. Its dimensions and attributes follow xarray's conventions. */
#include "api/codec/common/base64.h"
#include "server/sources/zarr/metadata/fields.h"

#include <math.h>
#include <strings.h>

/* The names are copied, since format 2's are then removed from the attributes. */
static bool read_dimensions(const Metadata *metadata, DatasetArray *array) {
    const json_t *names = metadata->format == 3
                              ? json_object_get(metadata->document, "dimension_names")
                              : json_object_get(metadata->attributes, "_ARRAY_DIMENSIONS");
    size_t rank = (size_t)array->tensor.shape.rank;
    if (!json_is_array(names) || json_array_size(names) != rank)
        return true;
    const char **dimensions = task_allocate(metadata->task, rank, sizeof *dimensions);
    for (size_t i = 0; dimensions && i < rank; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name)
            return true;
        if (!(dimensions[i] = task_duplicate(metadata->task, name)))
            return false;
    }
    return (array->dimensions = dimensions) != NULL;
}

static void remove_bookkeeping(json_t *attributes) {
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(attributes, next, key, value) {
        if (strcmp(key, "_ARRAY_DIMENSIONS") == 0 || strncasecmp(key, "_nc", 3) == 0)
            json_object_del(attributes, key);
    }
}

/* In format 3, xarray writes a float's _FillValue as the base64 of a double. */
static json_t *decode_float(json_t *value) {
    Text text = text_of(string_or_empty(value));
    double number;
    if (base64_decoded_length(text) != sizeof number || !decode_base64(text, &number))
        return json_incref(value);
    return isfinite(number) ? json_real(number)
                            : json_string(isnan(number) ? "NaN"
                                          : number > 0  ? "Infinity"
                                                        : "-Infinity");
}

/* In format 2 the fill value also marks missing elements. In format 3 only the attribute does. */
static bool settle_fill_value(const Metadata *metadata, DType dtype, json_t *attributes) {
    json_t *fill = metadata->format == 2 ? json_object_get(metadata->document, "fill_value")
                                         : json_object_get(attributes, "_FillValue");
    if (!fill || json_is_null(fill) || !dtype_in(dtype, DTYPES_NUMBER | DTYPES_COMPLEX))
        return true;
    fill = json_array_size(fill) == 2 ? json_pack("[oo]", decode_float(json_array_get(fill, 0)),
                                                  decode_float(json_array_get(fill, 1)))
                                      : decode_float(fill);
    return json_object_set_new(attributes, "_FillValue", fill) == 0 ||
           fail_out_of_memory(metadata->task);
}

bool metadata_describe(const Metadata *metadata, DatasetArray *array) {
    const json_t *format = json_object_get(metadata->document, "zarr_format");
    if (json_integer_value(format) != metadata->format)
        return fail_metadata(metadata, "has %s for zarr_format: expected %d",
                             field_label(format).text, metadata->format);
    json_t *attributes = metadata->attributes;
    if (attributes && !json_is_null(attributes) && !json_is_object(attributes))
        return fail_metadata(metadata, "has attributes that are not an object");
    NpyItem item;
    if ((!json_is_object(attributes) &&
         !(attributes = metadata_parse(metadata->task, metadata->key, text_of("{}")))) ||
        !read_sizes(metadata, json_object_get(metadata->document, "shape"), "shape",
                    &array->tensor.shape) ||
        !read_item(metadata, &item) || !read_dimensions(metadata, array) ||
        !settle_fill_value(metadata, item.dtype, attributes))
        return false;
    remove_bookkeeping(attributes);
    array->attributes = attributes;
    array->tensor.dtype = item.dtype;
    array->is_characters = item.kind == 'S' && item.size == 1;
    return true;
}
