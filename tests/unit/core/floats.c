/* What follows from a float's row of the table of dtypes. */
#include "core/tensor/floats.h"
#include "tests/support/check.h"

#include <float.h>

TEST(each_format_has_the_limits_of_its_standard) {
    static const struct {
        DType dtype;
        uint64_t infinity;
        double largest, least_normal;
    } formats[] = {
        {DTYPE_FLOAT16, 0x7C00, 65504, 0x1p-14},
        {DTYPE_BFLOAT16, 0x7F80, 0x1.FEp127, FLT_MIN},
        {DTYPE_FLOAT32, 0x7F800000, FLT_MAX, FLT_MIN},
        {DTYPE_FLOAT64, 0x7FF0000000000000, DBL_MAX, DBL_MIN},
    };
    DTypeSet seen = 0;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        DType dtype = formats[i].dtype;
        CHECK(float_infinity_bits(dtype) == formats[i].infinity);
        CHECK(float_value(dtype, float_sign_bit(dtype) | formats[i].infinity) == -INFINITY);
        CHECK(float_largest(dtype) == formats[i].largest);
        CHECK(float_least_normal(dtype) == formats[i].least_normal);
        seen |= DTYPE_BIT(dtype);
    }
    CHECK(seen == DTYPES_FLOAT);
}
