/* Stockham's algorithm, by decimation in frequency. Each pass goes from one array to the other, and
 * the last leaves the frequencies in order. */
#include "core/kernels/signal/butterflies.h"

#if defined(__AVX512F__)
enum { LANES = 8 };
#elif defined(__AVX2__)
enum { LANES = 4 };
#else
enum { LANES = 2 };
#endif

typedef double Vector __attribute__((vector_size(LANES * sizeof(double))));

/* One element of each of the lines. */
typedef struct Point {
    Vector real, imag;
} Point;

static ALWAYS_INLINE Point plus(Point a, Point b) {
    return (Point){a.real + b.real, a.imag + b.imag};
}

static ALWAYS_INLINE Point minus(Point a, Point b) {
    return (Point){a.real - b.real, a.imag - b.imag};
}

/* a + ib */
static ALWAYS_INLINE Point plus_turned(Point a, Point b) {
    return (Point){a.real - b.imag, a.imag + b.real};
}

static ALWAYS_INLINE Point minus_turned(Point a, Point b) {
    return (Point){a.real + b.imag, a.imag - b.real};
}

static ALWAYS_INLINE Point scaled(Point a, double factor) {
    return (Point){a.real * factor, a.imag * factor};
}

static ALWAYS_INLINE Point twiddled(Point a, const Complex128 *roots, size_t power) {
    return power ? plus_turned(scaled(a, roots[power].real), scaled(a, roots[power].imag)) : a;
}

/* One transform of a radix's length. Its output k is multiplied by `roots[k * power]`. */
typedef struct Butterfly {
    Point *to;
    const Point *from;
    size_t to_step, from_step;
    const Complex128 *roots;
    size_t power;
} Butterfly;

static ALWAYS_INLINE void put(Butterfly b, size_t k, Point value) {
    b.to[k * b.to_step] = twiddled(value, b.roots, k * b.power);
}

static ALWAYS_INLINE void butterfly_of_two(Butterfly b) {
    Point x0 = b.from[0], x1 = b.from[b.from_step];
    put(b, 0, plus(x0, x1));
    put(b, 1, minus(x0, x1));
}

static ALWAYS_INLINE void butterfly_of_four(Butterfly b) {
    Point x0 = b.from[0], x1 = b.from[b.from_step];
    Point x2 = b.from[2 * b.from_step], x3 = b.from[3 * b.from_step];
    Point even_sum = plus(x0, x2), even_difference = minus(x0, x2);
    Point odd_sum = plus(x1, x3), odd_difference = minus(x1, x3);
    put(b, 0, plus(even_sum, odd_sum));
    put(b, 1, minus_turned(even_difference, odd_difference));
    put(b, 2, minus(even_sum, odd_sum));
    put(b, 3, plus_turned(even_difference, odd_difference));
}

/* Inputs j and radix - j meet conjugate roots, so their sum takes the cosine and their difference
 * the sine. The radix's own roots lie `from_step` apart. */
static ALWAYS_INLINE void butterfly_of_odd(Butterfly b, size_t radix) {
    Point sums[FFT_MAX_RADIX / 2 + 1], differences[FFT_MAX_RADIX / 2 + 1];
    Point first = b.from[0], total = first;
#pragma GCC unroll 2
    for (size_t j = 1; j <= radix / 2; j++) {
        Point low = b.from[j * b.from_step], high = b.from[(radix - j) * b.from_step];
        sums[j] = plus(low, high);
        differences[j] = minus(low, high);
        total = plus(total, sums[j]);
    }
    put(b, 0, total);
#pragma GCC unroll 2
    for (size_t k = 1; k <= radix / 2; k++) {
        Point cosines = plus(first, scaled(sums[1], b.roots[k * b.from_step].real));
        Point sines = scaled(differences[1], b.roots[k * b.from_step].imag);
        for (size_t j = 2, power = k; j <= radix / 2; j++) {
            power = power + k < radix ? power + k : power + k - radix;
            cosines = plus(cosines, scaled(sums[j], b.roots[power * b.from_step].real));
            sines = plus(sines, scaled(differences[j], b.roots[power * b.from_step].imag));
        }
        put(b, k, plus_turned(cosines, sines));
        put(b, radix - k, minus_turned(cosines, sines));
    }
}

/* `done` is the product of the earlier passes' radices. */
static ALWAYS_INLINE void pass_of(const Passes *passes, size_t radix, size_t done, Point *to,
                                  const Point *from) {
    size_t apart = passes->length / radix;
    const Complex128 *roots = passes->roots;
    for (size_t start = 0; start < apart; start += done) {
        for (size_t i = 0; i < done; i++) {
            Butterfly b = {to + start * radix + i, from + start + i, done, apart, roots, start};
            if (radix == 2)
                butterfly_of_two(b);
            else if (radix == 4)
                butterfly_of_four(b);
            else
                butterfly_of_odd(b, radix);
        }
    }
}

/* The usual radices get loops of their own. */
static void pass(const Passes *passes, size_t radix, size_t done, Point *to, const Point *from) {
    if (radix == 2)
        pass_of(passes, 2, done, to, from);
    else if (radix == 3)
        pass_of(passes, 3, done, to, from);
    else if (radix == 4)
        pass_of(passes, 4, done, to, from);
    else if (radix == 5)
        pass_of(passes, 5, done, to, from);
    else
        pass_of(passes, radix, done, to, from);
}

/* Spare lanes repeat the last line. */
static void load(Point *points, size_t length, ComplexLines from, size_t lines) {
    for (size_t j = 0; j < length; j++) {
        Point point = {{0}, {0}};
#pragma GCC unroll 8
        for (size_t lane = 0; lane < LANES; lane++) {
            Complex128 element = from.first[min_size(lane, lines - 1) * from.gap + j * from.step];
            point.real[lane] = element.real;
            point.imag[lane] = element.imag;
        }
        points[j] = point;
    }
}

static void store(const Point *points, size_t length, ComplexLines to, size_t lines) {
    for (size_t j = 0; j < length; j++)
#pragma GCC unroll 8
        for (size_t lane = 0; lane < LANES; lane++)
            if (lane < lines)
                to.first[lane * to.gap + j * to.step] =
                    (Complex128){points[j].real[lane], points[j].imag[lane]};
}

static ComplexLines lines_from(ComplexLines lines, size_t line) {
    lines.first += line * lines.gap;
    return lines;
}

static void transform(const Passes *passes, ComplexLines to, ComplexLines from, size_t lines,
                      void *scratch) {
    Point *aligned = (void *)((char *)scratch + -(uintptr_t)scratch % sizeof(Point));
    Point *arrays[2] = {aligned, aligned + passes->length};
    for (size_t line = 0; line < lines; line += LANES) {
        load(arrays[0], passes->length, lines_from(from, line), lines - line);
        for (size_t i = 0, done = 1; i < passes->count; done *= passes->radices[i++])
            pass(passes, passes->radices[i], done, arrays[(i + 1) % 2], arrays[i % 2]);
        store(arrays[passes->count % 2], passes->length, lines_from(to, line), lines - line);
    }
}

const ButterflyKernels THIS_ISA(butterfly_kernels) = {transform};
