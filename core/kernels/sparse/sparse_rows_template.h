/* One dtype's kernel, for sparse_rows.c. */
#if IS_FLOAT || !IS_SIGNED

#if IS_FLOAT && BITS == 64
#define Total Compensated
#define ADD_PRODUCT(total, x, y) compensated_add(total, (x) * (y))
#define RESULT(total) (isnan((total).sum) ? (double)NAN : compensated_value(total))
#elif IS_FLOAT
#define Total double
#define ADD_PRODUCT(total, x, y) ((total) + (double)(x) * (double)(y))
#define RESULT(total) ROUND(canonical(total))
#else
#define Total Stored
#define ADD_PRODUCT(total, x, y) (Stored)((total) + 1U * (x) * (y))
#define RESULT(total) (total)
#endif

static ALWAYS_INLINE void TYPED(multiply)(Stored *results, const SparseRow *row,
                                          const Stored *dense, size_t stride, size_t width,
                                          Total *restrict totals) {
    memset(totals, 0, width * sizeof *totals);
    for (size_t i = 0; i < row->entries; i++) {
        Value weight = LOAD(((const Stored *)row->values)[i]);
        const Stored *picked = dense + (size_t)(row->offsets[i] - row->start) * stride;
        for (size_t j = 0; j < width; j++)
            totals[j] = ADD_PRODUCT(totals[j], weight, LOAD(picked[j]));
    }
    for (size_t j = 0; j < width; j++)
        results[j] = RESULT(totals[j]);
}

static void TYPED(multiply_row)(void *results, const SparseRow *row, const void *dense,
                                size_t stride, size_t width) {
    Total lone, totals[SPARSE_ROW_TILE];
    if (width == 1) /* the total stays in a register */
        TYPED(multiply)(results, row, dense, stride, 1, &lone);
    else
        TYPED(multiply)(results, row, dense, stride, width, totals);
}

#undef Total
#undef ADD_PRODUCT
#undef RESULT
#endif
