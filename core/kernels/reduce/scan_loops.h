/* A Scanner's `scan`, from FOLD(step) and FOLD(value), for scan_template.h and scan_extreme.h. */

static ALWAYS_INLINE Stored FOLD(advance)(FOLD(Accumulator) * carry, Stored x, bool exclusive) {
    FOLD(Accumulator) before = *carry, after = FOLD(step)(before, LOAD(x));
    Plain value = exclusive ? FOLD(value)(before) : FOLD(value)(after);
    *carry = after;
    return RESULT(value);
}

static void FOLD(scan)(void *restrict carries, void *restrict to, const void *restrict from,
                       size_t rows, ptrdiff_t stride, size_t width, bool exclusive) {
    FOLD(Accumulator) *carry = carries;
    Stored *out = to;
    const Stored *in = from;
    ptrdiff_t at = 0;
    if (width == 1) {
        FOLD(Accumulator) only = *carry; /* stays in a register */
        for (size_t row = 0; row < rows; row++, at += stride)
            out[at] = FOLD(advance)(&only, in[at], exclusive);
        *carry = only;
        return;
    }
    for (size_t row = 0; row < rows; row++, at += stride)
        for (size_t j = 0; j < width; j++)
            (out + at)[j] = FOLD(advance)(&carry[j], (in + at)[j], exclusive);
}
