/* Designing digital Butterworth filters, while the program is traced. */
#include "api/program/scipy/scipy.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_ORDER = 64, MAX_ROOTS = 2 * MAX_ORDER + 1 };

typedef enum Band { LOW_PASS, HIGH_PASS, BAND_PASS, BAND_STOP, BAND_COUNT } Band;

typedef struct Roots {
    double complex at[MAX_ROOTS];
    int count;
} Roots;

typedef struct Design {
    Roots zeros, poles;
    double gain;
} Design;

static void add_root(Roots *roots, double complex root) {
    roots->at[roots->count++] = root;
}

/* Moves the poles of the analog prototype to the band. The edges are already warped. */
static Design analog_design(int order, Band band, const double *edges) {
    Design design = {.gain = 1};
    double width = edges[1] - edges[0], centre = sqrt(edges[0] * edges[1]);
    for (int m = 1 - order; m < order; m += 2) {
        double complex pole = -cexp((double complex)I * (M_PI * m / (2 * order)));
        if (band == LOW_PASS || band == HIGH_PASS) {
            add_root(&design.poles, band == LOW_PASS ? edges[0] * pole : edges[0] / pole);
        } else {
            pole = band == BAND_PASS ? pole * width / 2 : width / 2 / pole;
            double complex spread = csqrt(pole * pole - centre * centre);
            add_root(&design.poles, pole + spread);
            add_root(&design.poles, pole - spread);
        }
        if (band == BAND_STOP) {
            add_root(&design.zeros, (double complex)I * centre);
            add_root(&design.zeros, (double complex)I * -centre);
        } else if (band != LOW_PASS) {
            add_root(&design.zeros, 0);
        }
    }
    if (band == LOW_PASS || band == BAND_PASS)
        design.gain = pow(band == LOW_PASS ? edges[0] : width, order);
    return design;
}

/* The bilinear transform, at two samples a second. Gives the roots' factor of the gain. */
static double complex make_digital(Roots *roots) {
    double complex factor = 1;
    for (int i = 0; i < roots->count; i++) {
        factor *= 4 - roots->at[i];
        roots->at[i] = (4 + roots->at[i]) / (4 - roots->at[i]);
    }
    return factor;
}

static void expand(const Roots *roots, double gain, double *coefficients) {
    double complex terms[MAX_ROOTS + 1] = {1};
    for (int i = 0; i < roots->count; i++)
        for (int k = i + 1; k > 0; k--)
            terms[k] -= terms[k - 1] * roots->at[i];
    for (int k = 0; k <= roots->count; k++)
        coefficients[k] = gain * creal(terms[k]);
}

static Value polynomial(Python *py, const Roots *roots, double gain) {
    double coefficients[MAX_ROOTS + 1];
    expand(roots, gain, coefficients);
    return array_of_reals(py, coefficients, (Shape){1, {roots->count + 1}});
}

/* Second-order sections */

static bool is_real(double complex root) {
    return cimag(root) == 0;
}

static int complex_then_ascending(const void *left, const void *right) {
    double complex a = *(const double complex *)left, b = *(const double complex *)right;
    return is_real(a) != is_real(b) ? is_real(a) - is_real(b)
                                    : (creal(a) > creal(b)) - (creal(a) < creal(b));
}

/* Makes their number even, and keeps one of each conjugate pair. */
static void halve(Roots *roots) {
    if (roots->count % 2)
        add_root(roots, 0);
    int count = roots->count;
    roots->count = 0;
    for (int i = 0; i < count; i++) {
        double complex root = roots->at[i];
        if (fabs(cimag(root)) <= 100 * DBL_EPSILON * cabs(root))
            add_root(roots, creal(root));
        else if (cimag(root) > 0)
            add_root(roots, root);
    }
    qsort(roots->at, (size_t)roots->count, sizeof *roots->at, complex_then_ascending);
}

/* Removes the root nearest to a point or, without one, to the unit circle. */
static double complex take_nearest(Roots *roots, const double complex *point, bool only_real) {
    int best = -1;
    double least = INFINITY;
    for (int i = 0; i < roots->count; i++) {
        double distance = point ? cabs(roots->at[i] - *point) : fabs(1 - cabs(roots->at[i]));
        if (distance < least && (!only_real || is_real(roots->at[i]))) {
            best = i;
            least = distance;
        }
    }
    if (best < 0)
        return NAN;
    double complex root = roots->at[best];
    memmove(roots->at + best, roots->at + best + 1, (size_t)(--roots->count - best) * sizeof root);
    return root;
}

/* Takes a root and its partner, writes their quadratic, and gives the first. */
static double complex take_pair(Roots *roots, const double complex *point, double *quadratic) {
    double complex first = take_nearest(roots, point, false);
    double complex second = is_real(first) ? take_nearest(roots, point, true) : conj(first);
    expand(&(Roots){{first, second}, 2}, 1, quadratic);
    return first;
}

/* The poles nearest to the unit circle go last, each with the zeros nearest to it. */
static Value sections(Python *py, Design *design) {
    double rows[MAX_ORDER * 6] = {0};
    size_t count = (size_t)(design->poles.count + 1) / 2;
    halve(&design->poles);
    halve(&design->zeros);
    for (size_t i = count; i-- > 0;) {
        double complex pole = take_pair(&design->poles, NULL, rows + 6 * i + 3);
        take_pair(&design->zeros, &pole, rows + 6 * i);
    }
    for (int k = 0; k < 3; k++)
        rows[k] *= design->gain;
    return array_of_reals(py, rows, (Shape){2, {(int64_t)count, 6}});
}

static bool read_edges(Python *py, Value given, Value rate, size_t count, double *edges) {
    double fs = 2;
    const Traced *traced = array_read(py, array_cast(py, given, DTYPE_FLOAT64));
    const Tensor *tensor =
        traced && optional_real(py, rate, "fs", &fs) ? trace_peek(py->trace, traced, py->at) : NULL;
    if (!tensor)
        return false;
    if (tensor->shape.rank > 1 || tensor_count(tensor) != count)
        return python_fail(py, "Wn must be %s for this btype",
                           count == 1 ? "one frequency" : "two frequencies");
    const double *frequencies = tensor->data;
    for (size_t i = 0; i < count; i++) {
        if (!(frequencies[i] > (i ? frequencies[0] : 0) && frequencies[i] < fs / 2))
            return python_fail(py, "Wn must ascend, and lie between 0 and %g", fs / 2);
        edges[i] = 4 * tan(M_PI * (frequencies[i] / (fs / 2)) / 2);
    }
    return true;
}

static Value butter(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { ORDER, EDGES, TYPE, ANALOG, OUTPUT, RATE };
    static const char *const outputs[] = {"ba", "sos", NULL};
    static const char *const bands[] = {"low",      "high",     "band",     "stop", "lowpass",
                                        "highpass", "bandpass", "bandstop", "lp",   "hp",
                                        "bp",       "bs",       NULL};
    int64_t order;
    int type, wants_sections;
    bool is_analog;
    double edges[2] = {0};
    if (!python_integer(py, arguments[ORDER], "N", &order) ||
        !word_argument(py, arguments[TYPE], "btype", bands, &type) ||
        !flag_argument(py, arguments[ANALOG], false, &is_analog) ||
        !word_argument(py, arguments[OUTPUT], "output", outputs, &wants_sections))
        return NO_VALUE;
    if (is_analog)
        return refuse(py, "analog=True is not supported");
    if (order < 1 || order > MAX_ORDER)
        return refuse(py, "N is %lld: expected 1 to %d", (long long)order, MAX_ORDER);
    Band band = (Band)(type % BAND_COUNT);
    if (!python_spend(py, (size_t)(100 + 8 * order * order)) ||
        !read_edges(py, arguments[EDGES], arguments[RATE], band < BAND_PASS ? 1 : 2, edges))
        return NO_VALUE;
    Design design = analog_design((int)order, band, edges);
    design.gain *= creal(make_digital(&design.zeros) / make_digital(&design.poles));
    while (design.zeros.count < design.poles.count)
        add_root(&design.zeros, -1);
    return wants_sections ? sections(py, &design)
                          : TUPLE(py, polynomial(py, &design.zeros, design.gain),
                                  polynomial(py, &design.poles, 1));
}

const Function scipy_butterworth[] = {
    {"signal.butter", "N, Wn, btype='low', analog=False, output='ba', fs=None", butter},
    {0},
};
