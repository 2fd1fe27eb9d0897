/* One dtype's loops, for narrow.c. Each is inlined with its width as a constant. */

static ALWAYS_INLINE void TYPED(add_dots)(Stored *restrict y, const Stored *restrict matrix,
                                          size_t height, const Stored *restrict x, size_t width) {
    for (size_t i = 0; i < height; i++) {
        Stored sum = y[i];
#pragma GCC unroll 8
        for (size_t j = 0; j < width; j++)
            sum += matrix[i * width + j] * x[j];
        y[i] = sum;
    }
}

/* Rows are read in whole vectors, which may run on into the next rows. Those lanes are ignored, and
 * the last rows, which nothing follows, go element by element. */
static ALWAYS_INLINE void TYPED(add_rows)(Stored *restrict y, const Stored *restrict matrix,
                                          size_t height, const Stored *restrict x, size_t width) {
    typedef Stored Vector
        __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(Stored)), may_alias));
    enum { LANES = VECTOR_BYTES / sizeof(Stored) };
    Vector sums[ROWS_AT_ONCE][MAX_NARROW_WIDTH / LANES] = {0};
    size_t done = 0;
    for (; done + ROWS_AT_ONCE + MAX_NARROW_WIDTH <= height; done += ROWS_AT_ONCE)
#pragma GCC unroll 4
        for (size_t r = 0; r < ROWS_AT_ONCE; r++)
#pragma GCC unroll 4
            for (size_t v = 0; v * LANES < width; v++)
                sums[r][v] +=
                    *(const Vector *)(matrix + (done + r) * width + v * LANES) * x[done + r];
    for (size_t j = 0; j < width; j++) {
        Stored sum = 0;
        for (size_t r = 0; r < ROWS_AT_ONCE; r++)
            sum += sums[r][j / LANES][j % LANES];
        for (size_t i = done; i < height; i++)
            sum += matrix[i * width + j] * x[i];
        y[j] += sum;
    }
}

static void TYPED(multiply)(void *y, const void *matrix, size_t height, size_t width,
                            bool is_transposed, const void *x) {
    assert(width >= MIN_NARROW_WIDTH && width <= MAX_NARROW_WIDTH);
#pragma GCC unroll 8
    for (size_t constant = MIN_NARROW_WIDTH; constant <= MAX_NARROW_WIDTH; constant++) {
        if (width == constant && is_transposed)
            TYPED(add_rows)(y, matrix, height, x, constant);
        else if (width == constant)
            TYPED(add_dots)(y, matrix, height, x, constant);
    }
}

#undef TYPE
