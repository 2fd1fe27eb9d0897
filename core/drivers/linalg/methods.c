/* Each method asks for its scratch, calls LAPACK, and stores what that leaves. */
#include "core/drivers/linalg/methods.h"

#include <assert.h>
#include <math.h>

/* A routine is called twice: to say how much workspace it wants, and then with that. Where one does
 * not say how many reals or integers, its caller does. */
typedef struct Workspace {
    double *work, work_wanted[2];
    double *reals, reals_wanted; /* for complex routines */
    int *integers, integers_wanted;
    int size, real_count, integer_count;
    int calls;
} Workspace;

static bool prepare_call(Problem *p, Workspace *w) {
    if (w->calls == 0) {
        w->work = w->work_wanted;
        w->reals = &w->reals_wanted;
        w->integers = &w->integers_wanted;
        w->size = w->real_count = w->integer_count = -1;
    } else if (w->calls == 1) {
        w->size = (int)fmax(w->work_wanted[0], 1);
        w->real_count = p->parts == 2 ? (int)w->reals_wanted : 0;
        w->integer_count = w->integers_wanted;
        w->work =
            problem_allocate(p, (size_t)w->size + (size_t)w->real_count + (size_t)w->integer_count);
        if (!w->work)
            return false;
        w->reals = w->work + (size_t)w->size * (size_t)p->parts;
        w->integers = (int *)(void *)(w->reals + w->real_count);
    }
    return w->calls++ < 2;
}

#define ROUTINE(p, real, complex) ((p)->parts == 2 ? (p)->lapack->complex : (p)->lapack->real)

static bool succeeded(const Problem *p, const char *otherwise) {
    assert(p->info >= 0);
    return !p->task->failed && (p->info == 0 || problem_fail(p, otherwise));
}

#define SINGULAR "is singular: a least-squares solution or a pseudo-inverse would exist"
#define DIVERGES "made the iteration fail to converge"

static int smaller(int a, int b) {
    return a < b ? a : b;
}

static int larger(int a, int b) {
    return a > b ? a : b;
}

static double *new_matrix(Problem *p, int rows, int columns) {
    return problem_allocate(p, (size_t)rows * (size_t)columns);
}

static size_t doubles_in(const Problem *p, int rows, int columns) {
    return (size_t)rows * (size_t)columns * (size_t)p->parts;
}

static double *column_of(const Problem *p, double *matrix, int leading, int column) {
    return matrix + doubles_in(p, leading, column);
}

static void store_matrix(const Problem *p, size_t output, const double *data, int rows, int columns,
                         int leading) {
    problem_store(p, output, (Result){data, rows, columns, 1, leading});
}

static void store_vector(const Problem *p, size_t output, const double *data, int count) {
    store_matrix(p, output, data, count, 1, 0);
}

static void set_identity(const Problem *p, double *matrix, int order) {
    memset(matrix, 0, doubles_in(p, order, order) * sizeof *matrix);
    for (int i = 0; i < order; i++)
        matrix[doubles_in(p, order + 1, i)] = 1;
}

static void keep_triangle(Problem *p, int columns, bool is_upper) {
    for (int j = 0; j < columns; j++) {
        double *column = column_of(p, p->a, p->leading, j);
        for (int i = is_upper ? (j + 1) * p->parts : 0; i < (is_upper ? p->rows : j) * p->parts;
             i++)
            column[i] = 0;
    }
}

static bool solve_for(Problem *p, double *b, int sides) {
    int *pivots = problem_allocate(p, (size_t)p->rows);
    if (!pivots)
        return false;
    ROUTINE(p, dgesv, zgesv)(&p->rows, &sides, p->a, &p->leading, pivots, b, &p->leading, &p->info);
    store_matrix(p, 0, b, p->rows, sides, p->leading);
    return succeeded(p, SINGULAR);
}

static bool solve(Problem *p) {
    return solve_for(p, p->b, p->sides);
}

static bool invert(Problem *p) {
    double *identity = new_matrix(p, p->rows, p->rows);
    if (!identity)
        return false;
    set_identity(p, identity, p->rows);
    return solve_for(p, identity, p->rows);
}

typedef struct Determinant {
    double sign[2]; /* a complex number of magnitude 1, or 0 */
    double logarithm;
} Determinant;

static bool find_determinant(Problem *p, Determinant *d) {
    int *pivots = problem_allocate(p, (size_t)p->rows);
    if (!pivots)
        return false;
    ROUTINE(p, dgetrf, zgetrf)(&p->rows, &p->rows, p->a, &p->leading, pivots, &p->info);
    *d = p->info == 0 ? (Determinant){{1, 0}, 0} : (Determinant){{0, 0}, -HUGE_VAL};
    for (int i = 0; p->info == 0 && i < p->rows; i++) {
        const double *pivot = p->a + doubles_in(p, p->leading + 1, i);
        bool is_complex = p->parts == 2;
        double size = is_complex ? hypot(pivot[0], pivot[1]) : fabs(pivot[0]);
        double swap = pivots[i] == i + 1 ? 1 : -1;
        double x = swap * (is_complex ? pivot[0] / size : copysign(1, pivot[0]));
        double y = is_complex ? swap * pivot[1] / size : 0;
        *d = (Determinant){{d->sign[0] * x - d->sign[1] * y, d->sign[0] * y + d->sign[1] * x},
                           d->logarithm + log(size)};
    }
    return true;
}

static bool determinant(Problem *p) {
    Determinant d;
    if (!find_determinant(p, &d))
        return false;
    double size = exp(d.logarithm);
    store_vector(p, 0, (double[]){d.sign[0] * size, d.sign[1] * size}, 1);
    return true;
}

static bool log_determinant(Problem *p) {
    Determinant d;
    if (!find_determinant(p, &d))
        return false;
    store_vector(p, 0, d.sign, 1);
    store_vector(p, 1, &d.logarithm, 1);
    return true;
}

static const char *triangle_of(const Problem *p) {
    return p->stack->is_upper ? "U" : "L";
}

static bool cholesky(Problem *p) {
    ROUTINE(p, dpotrf, zpotrf)(triangle_of(p), &p->rows, p->a, &p->leading, &p->info, 1);
    keep_triangle(p, p->rows, p->stack->is_upper);
    store_matrix(p, 0, p->a, p->rows, p->rows, p->leading);
    return succeeded(p, "is not positive definite");
}

/* Leaves r and the reflectors in the first columns of a, and gives the reflectors' scales. */
static double *reflect(Problem *p, int columns) {
    double *tau = problem_allocate(p, (size_t)smaller(p->rows, columns));
    for (Workspace w = {0}; tau && p->rows > 0 && prepare_call(p, &w);)
        ROUTINE(p, dgeqrf, zgeqrf)
    (&p->rows, &columns, p->a, &p->leading, tau, w.work, &w.size, &p->info);
    return succeeded(p, DIVERGES) ? tau : NULL;
}

static bool qr(Problem *p) {
    int order = smaller(p->rows, p->columns), inner = p->stack->is_full ? p->rows : order;
    double *tau = reflect(p, p->columns), *q = tau ? new_matrix(p, p->leading, inner) : NULL;
    if (!q)
        return false;
    memcpy(q, p->a, doubles_in(p, p->leading, order) * sizeof *q);
    for (Workspace w = {0}; prepare_call(p, &w);)
        ROUTINE(p, dorgqr, zungqr)
    (&p->rows, &inner, &order, q, &p->leading, tau, w.work, &w.size, &p->info);
    keep_triangle(p, p->columns, true);
    store_matrix(p, 0, q, p->rows, inner, p->leading);
    store_matrix(p, 1, p->a, inner, p->columns, p->leading);
    return succeeded(p, DIVERGES);
}

static bool triangulate(Problem *p) {
    int width = p->columns + p->sides;
    assert(width <= p->rows);
    if (!reflect(p, width))
        return false;
    p->rows = width;
    keep_triangle(p, width, true);
    p->rows = p->leading;
    store_matrix(p, 0, p->a, width, p->columns, p->leading);
    store_matrix(p, 1, p->b, width, p->sides, p->leading);
    return true;
}

static bool svd(Problem *p) {
    bool has_vectors = p->stack->wants_vectors, is_full = p->stack->is_full;
    int order = smaller(p->rows, p->columns), inner = has_vectors ? order : 0;
    int left = is_full ? p->rows : inner, right = is_full ? p->columns : inner;
    int vt_leading = larger(right, 1);
    double *s = new_matrix(p, order, 1), *u = new_matrix(p, p->leading, left);
    double *vt = new_matrix(p, vt_leading, p->columns);
    if (!s || !u || !vt)
        return false;
    if (order == 0) {
        set_identity(p, u, left);
        set_identity(p, vt, right);
    }
    const char *job = is_full ? "A" : has_vectors ? "S" : "N";
    double longer = has_vectors ? larger(p->rows, p->columns) : 0;
    Workspace w = {.reals_wanted = order * (5.0 * inner + 2 * longer + 7),
                   .integers_wanted = 8 * order};
    while (order > 0 && prepare_call(p, &w))
        if (p->parts == 2)
            p->lapack->zgesdd(job, &p->rows, &p->columns, p->a, &p->leading, s, u, &p->leading, vt,
                              &vt_leading, w.work, &w.size, w.reals, w.integers, &p->info, 1);
        else
            p->lapack->dgesdd(job, &p->rows, &p->columns, p->a, &p->leading, s, u, &p->leading, vt,
                              &vt_leading, w.work, &w.size, w.integers, &p->info, 1);
    store_vector(p, 0, s, order);
    store_matrix(p, 1, u, p->rows, left, p->leading);
    problem_store(p, 2, (Result){vt, p->columns, right, vt_leading, 1, .conjugates = true});
    return succeeded(p, DIVERGES);
}

static bool symmetric_eig(Problem *p) {
    bool has_vectors = p->stack->wants_vectors;
    const char *job = has_vectors ? "V" : "N";
    double *values = new_matrix(p, p->rows, 1);
    if (!values)
        return false;
    for (Workspace w = {0}; prepare_call(p, &w);)
        if (p->parts == 2)
            p->lapack->zheevd(job, triangle_of(p), &p->rows, p->a, &p->leading, values, w.work,
                              &w.size, w.reals, &w.real_count, w.integers, &w.integer_count,
                              &p->info, 1, 1);
        else
            p->lapack->dsyevd(job, triangle_of(p), &p->rows, p->a, &p->leading, values, w.work,
                              &w.size, w.integers, &w.integer_count, &p->info, 1, 1);
    store_vector(p, 0, values, p->rows);
    store_matrix(p, 1, p->a, p->rows, has_vectors ? p->rows : 0, p->leading);
    return succeeded(p, DIVERGES);
}

/* LAPACK gives a conjugate pair of vectors as two columns: the first one's two parts. */
static bool store_complex_vectors(Problem *p, double *packed, const double *imaginary) {
    int n = p->rows;
    double *parts = new_matrix(p, n, 2 * n);
    if (!parts)
        return false;
    for (int j = 0; j < n; j++) {
        const double *first = column_of(p, packed, n, imaginary[j] < 0 ? j - 1 : j);
        double *to = column_of(p, parts, n, 2 * j);
        for (int i = 0; i < n; i++) {
            to[i] = first[i];
            to[n + i] = imaginary[j] == 0 ? 0 : copysign(1, imaginary[j]) * first[n + i];
        }
    }
    store_matrix(p, 1, parts, n, 2 * n, n);
    return true;
}

static bool complex_eig(Problem *p) {
    int n = p->rows, columns = p->stack->wants_vectors ? n : 0;
    double *values = new_matrix(p, n, 1), *vectors = new_matrix(p, n, columns);
    if (!values || !vectors)
        return false;
    for (Workspace w = {.reals_wanted = 2.0 * n}; prepare_call(p, &w);)
        p->lapack->zgeev("N", columns ? "V" : "N", &n, p->a, &p->leading, values, vectors,
                         &p->leading, vectors, &p->leading, w.work, &w.size, w.reals, &p->info, 1,
                         1);
    store_vector(p, 0, values, n);
    store_matrix(p, 1, vectors, n, columns, n);
    return succeeded(p, DIVERGES);
}

static bool eig(Problem *p) {
    if (p->parts == 2)
        return complex_eig(p);
    bool has_vectors = p->stack->wants_vectors;
    int n = p->rows;
    double *values = new_matrix(p, n, 2), *vectors = new_matrix(p, n, has_vectors ? n : 0);
    if (!values || !vectors)
        return false;
    for (Workspace w = {0}; prepare_call(p, &w);)
        p->lapack->dgeev("N", has_vectors ? "V" : "N", &n, p->a, &p->leading, values, values + n,
                         vectors, &p->leading, vectors, &p->leading, w.work, &w.size, &p->info, 1,
                         1);
    store_matrix(p, 0, values, n, 2, n);
    return succeeded(p, DIVERGES) &&
           (!has_vectors || store_complex_vectors(p, vectors, values + n));
}

/* Below each solution LAPACK leaves numbers whose squares add up to its residual. */
static bool store_residuals(Problem *p, double *x, int leading, int rank) {
    double *sums = new_matrix(p, p->sides, 1);
    if (!sums)
        return false;
    for (int j = 0; j < p->sides; j++) {
        const double *column = column_of(p, x, leading, j);
        sums[j] = rank == p->columns ? 0 : (double)NAN;
        for (int i = p->columns * p->parts; i < p->rows * p->parts; i++)
            sums[j] += column[i] * column[i];
    }
    store_vector(p, 1, sums, p->sides);
    return true;
}

static bool least_squares(Problem *p) {
    int order = smaller(p->rows, p->columns), leading = larger(p->leading, p->columns), rank = 0;
    int sides = larger(p->sides, 1); /* LAPACK needs one */
    double *x = new_matrix(p, leading, sides), *s = new_matrix(p, order, 1);
    double rcond = p->stack->rcond;
    if (!x || !s)
        return false;
    memset(x, 0, doubles_in(p, leading, sides) * sizeof *x);
    for (int j = 0; j < p->sides; j++)
        memcpy(column_of(p, x, leading, j), column_of(p, p->b, p->leading, j),
               doubles_in(p, p->rows, 1) * sizeof *x);
    for (Workspace w = {0}; order > 0 && prepare_call(p, &w);)
        if (p->parts == 2)
            p->lapack->zgelsd(&p->rows, &p->columns, &sides, p->a, &p->leading, x, &leading, s,
                              &rcond, &rank, w.work, &w.size, w.reals, w.integers, &p->info);
        else
            p->lapack->dgelsd(&p->rows, &p->columns, &sides, p->a, &p->leading, x, &leading, s,
                              &rcond, &rank, w.work, &w.size, w.integers, &p->info);
    store_matrix(p, 0, x, p->columns, p->sides, leading);
    store_vector(p, 2, s, order);
    return succeeded(p, DIVERGES) && store_residuals(p, x, leading, rank);
}

const Method method_solve = {solve, 0.12};
const Method method_inverse = {invert, 0.25};
const Method method_determinant = {determinant, 0.08};
const Method method_log_determinant = {log_determinant, 0.08};
const Method method_cholesky = {cholesky, 0.05};
const Method method_qr = {qr, 0.4};
const Method method_triangulate = {triangulate, 0.3};
const Method method_svd = {svd, 1.5};
const Method method_symmetric_eig = {symmetric_eig, 0.6};
const Method method_eig = {eig, 3};
const Method method_least_squares = {least_squares, 1};
