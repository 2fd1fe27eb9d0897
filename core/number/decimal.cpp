#include "core/number/decimal.h"

#include <dragonbox/dragonbox.h>
#include <fast_float/fast_float.h>

namespace {

template <typename Float> Float nearest(const char *text, size_t length) {
    Float value = 0;
    fast_float::from_chars(text, text + length, value);
    return value;
}

template <typename Float> Decimal shortest(Float value) {
    const auto decimal = jkj::dragonbox::to_decimal(value, jkj::dragonbox::policy::sign::ignore);
    return {decimal.significand, decimal.exponent};
}

} // namespace

double decimal_to_double(const char *text, size_t length) {
    return nearest<double>(text, length);
}

float decimal_to_float(const char *text, size_t length) {
    return nearest<float>(text, length);
}

Decimal decimal_of_double(double value) {
    return shortest(value);
}

Decimal decimal_of_float(float value) {
    return shortest(value);
}
