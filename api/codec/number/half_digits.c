/* There are few enough halves to search for each one's digits, once, and remember them. */
#include "api/codec/number/half_digits.h"

#include "core/number/read.h"
#include "core/tensor/floats.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdio.h>

static bool reads_back(Decimal decimal, uint16_t bits, DType dtype) {
    char text[32];
    uint16_t read;
    snprintf(text, sizeof text, "%" PRIu64 "e%d", decimal.digits, decimal.exponent);
    return number_read(&read, dtype, text_of(text), false) == FITS && read == bits;
}

/* Cuts the value's digits at each place in turn, and tries the decimals either side of it. */
static Decimal search(uint16_t bits, DType dtype) {
    assert(dtype_in(dtype, DTYPES_HALF));
    Decimal full = decimal_of_double(half_to_float(dtype, bits));
    uint64_t unit = 1;
    int exponent = full.exponent;
    for (; unit * 10 <= full.digits; unit *= 10)
        exponent++;
    for (; unit > 1; unit /= 10, exponent--) {
        uint64_t below = full.digits / unit, rest = full.digits % unit;
        bool rounds_up = 2 * rest + below % 2 > unit;
        Decimal nearer = {below + rounds_up, exponent}, farther = {below + !rounds_up, exponent};
        if (reads_back(nearer, bits, dtype))
            return nearer;
        if (reads_back(farther, bits, dtype))
            return farther;
    }
    return full;
}

Decimal decimal_of_half(uint16_t bits, DType dtype) {
    enum { BIAS = 128 };
    /* digits << 8 | BIAS + exponent, or 0 until needed. Only the halves' pages are ever touched. */
    static _Atomic(uint32_t) known[DTYPE_BFLOAT16 + 1][0x8000];

    bits &= 0x7FFF;
    _Atomic(uint32_t) *slot = &known[dtype][bits];
    uint32_t packed = atomic_load_explicit(slot, memory_order_relaxed);
    if (packed == 0) {
        Decimal found = search(bits, dtype);
        for (; found.digits % 10 == 0; found.digits /= 10)
            found.exponent++;
        packed = (uint32_t)found.digits << 8 | (uint32_t)(BIAS + found.exponent);
        atomic_store_explicit(slot, packed, memory_order_relaxed);
    }
    return (Decimal){packed >> 8, (int)(packed & 0xFF) - BIAS};
}
