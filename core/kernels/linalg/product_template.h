/* One dtype's matrix product, for product.c. */

#if IS_FLOAT
#define Sum double
#elif BITS == 64
#define Sum uint64_t
#else
#define Sum uint32_t /* a narrower one would be promoted to int, which may not wrap */
#endif

static inline Sum TYPED(dot)(const Stored *a, size_t a_stride, const Stored *b, size_t b_stride,
                             size_t depth) {
    Sum total = 0;
    size_t k = 0;
    if (a_stride == 1 && b_stride == 1 && depth >= LANES) {
#if IS_FLOAT
        Sum lanes[LANES] = {0};
        for (; k + LANES <= depth; k += LANES)
#pragma GCC unroll 16
            for (size_t lane = 0; lane < LANES; lane++)
                lanes[lane] += (Sum)a[k + lane] * (Sum)b[k + lane];
        for (size_t lane = 0; lane < LANES; lane++)
            total += lanes[lane];
#else
        for (; k < depth; k++) /* the compiler may reorder these for itself */
            total += (Sum)a[k] * (Sum)b[k];
#endif
    }
    for (; k < depth; k++)
        total += (Sum)a[k * a_stride] * (Sum)b[k * b_stride];
    return total;
}

/* Adds a row of a times b to a row of c, by a dot product for each column. */
static inline void TYPED(add_dots)(Stored *restrict c, const Stored *a, const Stored *b,
                                   const Products *shape) {
    for (size_t j = 0; j < shape->columns; j++)
        c[j] = (Stored)(c[j] + TYPED(dot)(a, column_stride(&shape->a),
                                          b + j * column_stride(&shape->b), row_stride(&shape->b),
                                          shape->depth));
}

/* Adds a row of a times b to a row of c, as a weighted sum of the rows of b. */
static inline void TYPED(add_rows)(Stored *restrict c, const Stored *a, const Stored *restrict b,
                                   const Products *shape) {
    for (size_t k = 0; k < shape->depth; k++, b += row_stride(&shape->b)) {
        Sum factor = a[k * column_stride(&shape->a)];
        for (size_t j = 0; j < shape->columns; j++)
            c[j] = (Stored)(c[j] + factor * b[j]);
    }
}

static void TYPED(multiply)(const Products *products) {
    const Products all = *products; /* a copy, which no store to c can change */
    const Stored *a = all.a.data, *b = all.b.data;
    Stored *c = all.c;
    bool has_long_rows = column_stride(&all.b) == 1 && all.columns >= LANES;
    for (size_t n = 0; n < all.count; n++) {
        for (size_t i = 0; i < all.rows; i++) {
            Stored *c_row = c + n * all.c_step + i * all.c_leading;
            const Stored *a_row = a + n * all.a.step + i * row_stride(&all.a);
            if (has_long_rows)
                TYPED(add_rows)(c_row, a_row, b + n * all.b.step, &all);
            else
                TYPED(add_dots)(c_row, a_row, b + n * all.b.step, &all);
        }
    }
}

#undef Sum
#undef TYPE
