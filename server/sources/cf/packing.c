#include "server/sources/cf/packing.h"

#include "core/drivers/common/convert.h"
#include "core/kernels/elementwise/unpack.h"
#include "core/tensor/time.h"

#include <assert.h>
#include <math.h>

/* An attribute's number. A long double holds any int64 or double exactly. */
static bool read_number(const json_t *value, long double *number) {
    static const struct {
        const char *name;
        double value;
    } words[] = {{"NaN", NAN}, {"Infinity", INFINITY}, {"-Infinity", -INFINITY}};
    for (size_t i = 0; json_is_string(value) && i < COUNT_OF(words); i++) {
        if (strcmp(json_string_value(value), words[i].name) == 0) {
            *number = words[i].value;
            return true;
        }
    }
    *number = json_is_integer(value) ? (long double)json_integer_value(value)
                                     : (long double)json_number_value(value);
    return json_is_number(value);
}

/* An attribute is a value or a list of them. */
static size_t item_count(const json_t *value) {
    return json_is_array(value) ? json_array_size(value) : value != NULL;
}

static const json_t *item_at(const json_t *value, size_t index) {
    return json_is_array(value) ? json_array_get(value, index) : value;
}

static DType stored_dtype(DType raw, const json_t *attributes) {
    const char *word = json_string_value(json_object_get(attributes, "_Unsigned"));
    int distance = DTYPE_UINT8 - DTYPE_INT8;
    if (word && dtype_in(raw, DTYPES_SIGNED) && strcmp(word, "true") == 0)
        return (DType)((int)raw + distance);
    if (word && dtype_in(raw, DTYPES_UNSIGNED) && strcmp(word, "false") == 0)
        return (DType)((int)raw - distance);
    return raw;
}

/* scale_factor or add_offset. */
typedef struct Coefficient {
    double value;
    DType dtype;  /* DTYPE_UNKNOWN if there is none */
    bool is_weak; /* a Python number, which takes the dtype of the array that it meets */
} Coefficient;

static bool read_coefficient(const json_t *attribute, DType dtype, Coefficient *coefficient) {
    long double number = 0;
    *coefficient = (Coefficient){0};
    if (!attribute)
        return true;
    if (item_count(attribute) != 1 || !read_number(item_at(attribute, 0), &number))
        return false;
    DType python = json_is_integer(item_at(attribute, 0)) ? DTYPE_INT64 : DTYPE_FLOAT64;
    *coefficient = (Coefficient){(double)number, dtype ? dtype : python, !dtype};
    return true;
}

static DType scaled_dtype(DType stored, Coefficient scale, Coefficient offset) {
    if (!offset.dtype)
        return scale.dtype;
    bool is_32_bit_integer = stored == DTYPE_INT32 || stored == DTYPE_UINT32;
    return scale.dtype == DTYPE_FLOAT32 && offset.dtype == DTYPE_FLOAT32 && !is_32_bit_integer
               ? DTYPE_FLOAT32
               : DTYPE_FLOAT64;
}

static DType masked_dtype(DType stored, bool counts_time) {
    if (dtype_in(stored, DTYPES_FLOAT))
        return stored;
    return counts_time ? DTYPE_INT64 : dtype_size(stored) <= 2 ? DTYPE_FLOAT32 : DTYPE_FLOAT64;
}

static Adjustment adjustment_of(Coefficient coefficient, DType unpacked) {
    if (!coefficient.dtype || !dtype_in(unpacked, DTYPES_FLOAT))
        return (Adjustment){coefficient.value, coefficient.dtype};
    if (coefficient.is_weak)
        return (Adjustment){
            element_to_real(element_of(unpacked, coefficient.value).words, unpacked),
            dtype_computed(unpacked)};
    bool fits_float32 = coefficient.dtype == DTYPE_FLOAT32 || dtype_size(coefficient.dtype) <= 2;
    return (Adjustment){coefficient.value, fits_float32 ? dtype_computed(unpacked) : DTYPE_FLOAT64};
}

/* _FillValue is an element of the array as it is stored, whereas missing_value is any number. */
static long double as_stored(long double fill, DType raw, DType stored) {
    if (dtype_in(raw, DTYPES_FLOAT))
        return element_to_real(element_of(raw, (double)fill).words, raw);
    long double span = ldexpl(1, 8 * (int)dtype_size(raw));
    if (stored != raw && fill < dtype_traits[stored].lowest)
        return fill + span;
    return stored != raw && fill > dtype_traits[stored].highest ? fill - span : fill;
}

/* Those that are not NaN. `fills` has room for all. */
static size_t read_fills(const DatasetArray *array, DType stored, long double *fills) {
    const json_t *fill = json_object_get(array->attributes, "_FillValue");
    const json_t *missing = json_object_get(array->attributes, "missing_value");
    size_t count = 0;
    long double number;
    for (size_t i = 0; i < item_count(fill); i++)
        if (read_number(item_at(fill, i), &number) && !isnan(number))
            fills[count++] = as_stored(number, array->tensor.dtype, stored);
    for (size_t i = 0; i < item_count(missing); i++)
        if (read_number(item_at(missing, i), &number) && !isnan(number))
            fills[count++] = number;
    return count;
}

static void add_fill(Packing *packing, Element fill) {
    for (size_t i = 0; i < packing->fill_count; i++)
        if (packing->fills[i].words[0] == fill.words[0])
            return;
    packing->fills[packing->fill_count++] = fill;
}

/* Elements are compared once they are converted, so a fill that the dtype lacks matches none. */
static void add_matching_bits(Packing *packing, long double fill) {
    DType dtype = packing->unpacked;
    if (dtype == DTYPE_INT64) {
        if (fill == floorl(fill) && fill >= -0x1p63L && fill < 0x1p64L)
            add_fill(packing, (Element){{fill < 0 ? (uint64_t)(int64_t)fill : (uint64_t)fill}});
        return;
    }
    Element element = element_of(dtype, (double)fill);
    if (element_to_real(&element, dtype) == (double)fill)
        add_fill(packing, element);
    if (fill == 0)
        add_fill(packing, element_of(dtype, -(double)fill));
}

static DType unpacked_dtype(DType stored, Coefficient scale, Coefficient offset, bool has_gaps,
                            bool has_only_nan_fills, bool counts_time) {
    if (!scale.dtype && !offset.dtype)
        return has_gaps ? masked_dtype(stored, counts_time) : stored;
    if (has_only_nan_fills && dtype_in(stored, DTYPES_FLOAT) && !counts_time)
        return stored;
    DType dtype = scaled_dtype(stored, scale, offset);
    return has_gaps && !dtype_in(dtype, DTYPES_FLOAT) ? DTYPE_FLOAT64 : dtype; /* xarray fails */
}

bool packing_read(Task *task, const DatasetArray *array, bool counts_time, Packing *packing) {
    const json_t *attributes = array->attributes;
    DType raw = array->tensor.dtype, stored = stored_dtype(raw, attributes);
    Coefficient scale, offset;
    *packing = (Packing){raw, raw};
    if (!dtype_in(raw, DTYPES_NUMBER) ||
        !read_coefficient(json_object_get(attributes, "scale_factor"), array->scale_dtype,
                          &scale) ||
        !read_coefficient(json_object_get(attributes, "add_offset"), array->offset_dtype, &offset))
        return true;
    size_t given = item_count(json_object_get(attributes, "_FillValue")) +
                   item_count(json_object_get(attributes, "missing_value"));
    long double *fills = task_allocate(task, given, sizeof *fills);
    Element *elements = task_allocate(task, 2 * given, sizeof *elements);
    if (!fills || !elements)
        return false;
    size_t count = read_fills(array, stored, fills);
    DType dtype =
        unpacked_dtype(stored, scale, offset, count > 0, given > 0 && count == 0, counts_time);
    *packing =
        (Packing){stored,
                  dtype,
                  elements,
                  .gap = dtype == DTYPE_INT64 ? (Element){{(uint64_t)NAT}} : element_of(dtype, NAN),
                  .scale = adjustment_of(scale, dtype),
                  .offset = adjustment_of(offset, dtype)};
    for (size_t i = 0; i < count && task_continues(task); i++)
        add_matching_bits(packing, fills[i]);
    return !task->failed;
}

void packing_remove_attributes(const Packing *packing, json_t *attributes) {
    static const char *const used[] = {"_Unsigned", "_FillValue", "missing_value", "scale_factor",
                                       "add_offset"};
    for (size_t i = 0; packing->fills && i < COUNT_OF(used); i++)
        json_object_del(attributes, used[i]);
}

static void replace(void *values, size_t count, size_t size, const Element *old,
                    const Element *gap) {
    const UnpackKernels *kernels = unpack_kernels();
    if (size == 2)
        kernels->replace16(values, count, (uint16_t)old->words[0], (uint16_t)gap->words[0]);
    else if (size == 4)
        kernels->replace32(values, count, (uint32_t)old->words[0], (uint32_t)gap->words[0]);
    else
        kernels->replace64(values, count, old->words[0], gap->words[0]);
}

static void scale_floats(void *values, size_t count, DType dtype, double factor, double offset) {
    if (dtype == DTYPE_FLOAT32)
        unpack_kernels()->scale32(values, count, (float)factor, (float)offset);
    else
        unpack_kernels()->scale64(values, count, factor, offset);
}

/* Works in another dtype, and rounds back. Integers only ever have a factor, and wrap. */
static void scale_converted(void *values, size_t count, DType dtype, DType computed, double factor,
                            double offset) {
    uint64_t converted[UNPACK_RUN];
    bool is_float = dtype_in(computed, DTYPES_FLOAT);
    convert_elements(converted, is_float ? computed : DTYPE_INT64, values, dtype, count);
    if (is_float)
        scale_floats(converted, count, computed, factor, offset);
    uint64_t whole = element_of(DTYPE_INT64, factor).words[0];
    for (size_t i = 0; !is_float && i < count; i++)
        converted[i] *= whole;
    convert_elements(values, dtype, converted, is_float ? computed : DTYPE_INT64, count);
}

void unpack(const Packing *packing, void *out, const void *in, size_t count) {
    assert(count <= UNPACK_RUN);
    DType dtype = packing->unpacked;
    Adjustment scale = packing->scale, offset = packing->offset;
    if (out != in)
        convert_elements(out, dtype, in, packing->stored, count);
    for (size_t i = 0; i < packing->fill_count; i++)
        replace(out, count, dtype_size(dtype), &packing->fills[i], &packing->gap);
    if (!scale.dtype && !offset.dtype)
        return;
    if (dtype_in(dtype, DTYPES_FLOAT) && (!scale.dtype || scale.dtype == dtype) &&
        (!offset.dtype || offset.dtype == dtype)) {
        scale_floats(out, count, dtype, scale.dtype ? scale.operand : 1,
                     offset.dtype ? offset.operand : -0.0);
        return;
    }
    if (scale.dtype)
        scale_converted(out, count, dtype, scale.dtype, scale.operand, -0.0);
    if (offset.dtype)
        scale_converted(out, count, dtype, offset.dtype, 1, offset.operand);
}
