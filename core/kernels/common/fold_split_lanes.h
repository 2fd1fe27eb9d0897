/* FOLD(of_run), for fold_template.h, where an accumulator has several parts of 8 bytes. GCC leaves
 * a loop over a few of those scalar, so each part gets an array of its own. The order is the same.
 */

#define PARTS (sizeof(Accumulator) / sizeof(double))
_Static_assert(sizeof(Accumulator) % sizeof(double) == 0, "the parts cover it");

typedef union {
    Accumulator whole;
    double parts[PARTS];
} FOLD(Lane);

typedef struct {
    double parts[PARTS][FOLD_FEW_LANES];
} FOLD(Lanes);

static ALWAYS_INLINE Accumulator FOLD(lane)(const FOLD(Lanes) * lanes, size_t j) {
    FOLD(Lane) lane;
#pragma GCC unroll 4
    for (size_t i = 0; i < PARTS; i++)
        lane.parts[i] = lanes->parts[i][j];
    return lane.whole;
}

static ALWAYS_INLINE void FOLD(set_lane)(FOLD(Lanes) * lanes, size_t j, Accumulator whole) {
    FOLD(Lane) lane = {whole};
#pragma GCC unroll 4
    for (size_t i = 0; i < PARTS; i++)
        lanes->parts[i][j] = lane.parts[i];
}

static ALWAYS_INLINE void FOLD(join_lanes)(FOLD(Lanes) * lanes, size_t j, size_t other) {
    FOLD(set_lane)(lanes, j, FOLD(join)(FOLD(lane)(lanes, j), FOLD(lane)(lanes, other)));
}

static ALWAYS_INLINE Accumulator FOLD(of_run)(const Stored *data, size_t length, ptrdiff_t ahead) {
    FOLD(Lanes) lanes;
    Accumulator rest = FOLD(empty)();
    size_t at = 0;
#pragma GCC unroll 8
    for (size_t j = 0; j < FOLD_FEW_LANES; j++)
        FOLD(set_lane)(&lanes, j, FOLD(empty)());
    for (; at + FOLD_FEW_LANES <= length; at += FOLD_FEW_LANES) {
        prefetch_near(data + at, ahead, FOLD_FEW_LANES * sizeof *data);
#pragma GCC unroll 1
        for (size_t j = 0; j < FOLD_FEW_LANES; j++)
            FOLD(set_lane)(&lanes, j, FOLD(step)(FOLD(lane)(&lanes, j), LOAD(data[at + j])));
    }
    for (; at < length; at++)
        rest = FOLD(step)(rest, LOAD(data[at]));
#pragma GCC unroll 3
    for (size_t half = FOLD_FEW_LANES / 2; half > 0; half /= 2)
#pragma GCC unroll 1
        for (size_t j = 0; j < half; j++)
            FOLD(join_lanes)(&lanes, j, half + j);
    return FOLD(join)(FOLD(lane)(&lanes, 0), rest);
}

#undef PARTS
