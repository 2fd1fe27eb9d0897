#include "core/drivers/group/missing.h"

#include "core/drivers/common/convert.h"
#include "core/tensor/floats.h"
#include "core/tensor/time.h"

static ALWAYS_INLINE bool is_missing(const void *data, DType dtype, size_t i) {
    if (dtype == DTYPE_FLOAT64)
        return isnan(((const double *)data)[i]);
    if (dtype == DTYPE_FLOAT32)
        return isnan(((const float *)data)[i]);
    if (dtype == DTYPE_STRING)
        return ((const Text *)data)[i].length == 0;
    if (dtype_in(dtype, DTYPES_HALF))
        return isnan(half_to_float(dtype, ((const uint16_t *)data)[i]));
    return dtype_in(dtype, DTYPES_TIME) && ((const int64_t *)data)[i] == NAT;
}

bool element_is_missing(const Tensor *tensor, size_t offset) {
    return is_missing(tensor->data, tensor->dtype, offset);
}

Element missing_element(DType dtype) {
    if (dtype_in(dtype, DTYPES_TIME))
        return (Element){{(uint64_t)NAT}};
    return dtype_in(dtype, DTYPES_FLOAT) ? element_of(dtype, NAN) : *zero_element(dtype);
}

static ALWAYS_INLINE void mask_ids(int64_t *restrict masked, const int64_t *ids, const void *data,
                                   DType dtype, size_t count) {
    for (size_t i = 0; i < count; i++)
        masked[i] = ids[i] | -(int64_t)is_missing(data, dtype, i);
}

const int64_t *ids_of_present(const Tensor *data, const Tensor *ids, size_t first, size_t count,
                              int64_t *scratch) {
    const int64_t *given = tensor_at(ids, first);
    const void *elements = tensor_at(data, first);
    if (dtype_in(data->dtype, DTYPES_BOOL | DTYPES_INTEGER))
        return given;
    if (data->dtype == DTYPE_FLOAT64) /* the usual dtypes get loops of their own */
        mask_ids(scratch, given, elements, DTYPE_FLOAT64, count);
    else if (data->dtype == DTYPE_FLOAT32)
        mask_ids(scratch, given, elements, DTYPE_FLOAT32, count);
    else
        mask_ids(scratch, given, elements, data->dtype, count);
    return scratch;
}
