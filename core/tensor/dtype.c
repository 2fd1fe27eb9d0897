#include "core/tensor/dtype.h"

const DTypeTraits dtype_traits[DTYPE_COUNT] = {
    [DTYPE_UNKNOWN] = {"unknown", 1, 0, 0},
    [DTYPE_BOOL] = {"bool", 1, 0, 1},
    [DTYPE_INT8] = {"int8", 1, INT8_MIN, INT8_MAX},
    [DTYPE_INT16] = {"int16", 2, INT16_MIN, INT16_MAX},
    [DTYPE_INT32] = {"int32", 4, INT32_MIN, INT32_MAX},
    [DTYPE_INT64] = {"int64", 8, INT64_MIN, INT64_MAX},
    [DTYPE_UINT8] = {"uint8", 1, 0, UINT8_MAX},
    [DTYPE_UINT16] = {"uint16", 2, 0, UINT16_MAX},
    [DTYPE_UINT32] = {"uint32", 4, 0, UINT32_MAX},
    [DTYPE_UINT64] = {"uint64", 8, 0, UINT64_MAX},
    [DTYPE_FLOAT16] = {"float16", 2, 0, 0},
    [DTYPE_BFLOAT16] = {"bfloat16", 2, 0, 0},
    [DTYPE_FLOAT32] = {"float32", 4, 0, 0},
    [DTYPE_FLOAT64] = {"float64", 8, 0, 0},
    [DTYPE_STRING] = {"string", sizeof(Text), 0, 0},
};

Label dtype_set_label(DTypeSet set) {
    static const struct {
        DTypeSet members;
        const char *name;
    } groups[] = {
        {DTYPES_ALL, "any dtype"},
        {DTYPES_INTEGER, "an integer"},
        {DTYPES_SIGNED, "a signed integer"},
        {DTYPES_FLOAT, "a float"},
    };
    Label label = {""};
    while (set) {
        DType first = (DType)__builtin_ctz(set);
        DTypeSet named = DTYPE_BIT(first);
        const char *name = dtype_name(first);
        for (size_t i = COUNT_OF(groups); i-- > 0;) {
            if (dtype_in(first, groups[i].members) && (groups[i].members & ~set) == 0) {
                named = groups[i].members;
                name = groups[i].name;
            }
        }
        set &= ~named;
        label_append(&label, "%s%s", !label.text[0] ? "" : set ? ", " : " or ", name);
    }
    return label;
}
