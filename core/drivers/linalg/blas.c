/* OpenBLAS starts a thread for each CPU as it loads, unless the environment forbids that. Were it
 * linked, it would load before any code of ours could, and those threads would take the signals
 * that main blocks later. So it is loaded on first use, which also keeps it out of start-up. */
#include "core/drivers/linalg/blas.h"

#include "core/base/isa.h"
#include "core/drivers/linalg/lapack.h"
#include "core/kernels/common/cache.h"
#include "core/kernels/linalg/narrow.h"
#include "core/kernels/move/move.h"

#include <assert.h>
#include <cblas.h>
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <strings.h>

#define LIBRARY "libopenblas.so.0"

/* Each call in flight takes one of the library's buffers, and running out ends the process. No
 * build of it has fewer than 50. */
enum { MAX_CALLS = 48 };

/* With AVX-512 the library has a second kernel, for up to a million multiplications, which reads
 * the factors where they lie. It is a tenth faster than the first, if b is a contiguous strip as
 * wide as its four vectors and the rows of a come in sixes. */
enum { STRIP_BYTES = 256, STRIP_DEPTH = 512, STRIP_ROWS = 24 };
enum { MIN_ROWS_FOR_STRIPS = 256 }; /* of a, to pay for copying one */

/* Left to itself the library goes by the CPU's model, and gives narrow code to one that is newer
 * than it is. These are its names for our instruction sets. */
static const char *const core_names[ISA_COUNT] = {
    [ISA_AVX2] = "Haswell", [ISA_AVX512] = "SkylakeX"};

static struct {
    __typeof__(cblas_sgemm) *sgemm;
    __typeof__(cblas_dgemm) *dgemm;
    __typeof__(cblas_sgemv) *sgemv;
    __typeof__(cblas_dgemv) *dgemv;
    Lapack lapack;
    sem_t free_calls;
    bool is_loaded, has_strips;
    Label failure;
} blas;

/* Before main, while no other thread can be reading the environment. A core that the operator chose
 * stands. */
__attribute__((constructor)) static void set_environment(void) {
    const char *chosen = getenv("OPENBLAS_CORETYPE");
    bool is_chosen = chosen && chosen[0];
    const char *core = is_chosen ? chosen : core_names[isa_default()];
    blas.has_strips = core && strcasecmp(core, core_names[ISA_AVX512]) == 0;
    if (setenv("OPENBLAS_NUM_THREADS", "1", true) != 0 ||
        setenv("OMP_NUM_THREADS", "1", true) != 0 ||
        (core && !is_chosen && setenv("OPENBLAS_CORETYPE", core, true) != 0))
        label_append(&blas.failure, "there was no memory to set its environment");
}

static bool find(void *library, const char *name, void *function) {
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static bool find_lapack(void *library) {
#define FIND_ROUTINE(name, ...) &&find(library, #name "_", &blas.lapack.name)
    return library EACH_LAPACK_ROUTINE(FIND_ROUTINE);
}

static void load(void) {
    if (blas.failure.text[0])
        return;
    void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    blas.is_loaded = library && find(library, "cblas_sgemm", &blas.sgemm) &&
                     find(library, "cblas_dgemm", &blas.dgemm) &&
                     find(library, "cblas_sgemv", &blas.sgemv) &&
                     find(library, "cblas_dgemv", &blas.dgemv) && find_lapack(library);
    if (!blas.is_loaded)
        label_append(&blas.failure, "%s", dlerror());
    sem_init(&blas.free_calls, false, MAX_CALLS);
}

static CBLAS_TRANSPOSE transposition(bool is_transposed) {
    return is_transposed ? CblasTrans : CblasNoTrans;
}

/* y[length] += matrix[length, depth] * x[depth] */
static void multiply_vector(DType dtype, Matrices matrix, size_t length, size_t depth,
                            const void *x, size_t x_stride, void *y, size_t y_stride) {
    CBLAS_TRANSPOSE flip = transposition(matrix.is_transposed);
    int stored_rows = (int)(matrix.is_transposed ? depth : length);
    int stored_columns = (int)(matrix.is_transposed ? length : depth);
    bool is_narrow = stored_columns >= MIN_NARROW_WIDTH && stored_columns <= MAX_NARROW_WIDTH;
    if (is_narrow && matrix.leading == (size_t)stored_columns && x_stride == 1 && y_stride == 1)
        narrow_kernels()->of[dtype](y, matrix.data, (size_t)stored_rows, matrix.leading,
                                    matrix.is_transposed, x);
    else if (dtype == DTYPE_FLOAT32)
        blas.sgemv(CblasRowMajor, flip, stored_rows, stored_columns, 1, matrix.data,
                   (int)matrix.leading, x, (int)x_stride, 1, y, (int)y_stride);
    else
        blas.dgemv(CblasRowMajor, flip, stored_rows, stored_columns, 1, matrix.data,
                   (int)matrix.leading, x, (int)x_stride, 1, y, (int)y_stride);
}

bool blas_takes_strips(const Products *products) {
    return blas.has_strips && !products->a.is_transposed && !products->b.is_transposed &&
           products->rows >= MIN_ROWS_FOR_STRIPS && products->columns >= BLAS_STRIP_COLUMNS &&
           products->depth >= STRIP_DEPTH;
}

/* The first of the products, in one call of gemm. */
static void multiply_whole(DType dtype, const Products *products) {
    Matrices a = products->a, b = products->b;
    CBLAS_TRANSPOSE flip_a = transposition(a.is_transposed),
                    flip_b = transposition(b.is_transposed);
    int rows = (int)products->rows, columns = (int)products->columns, depth = (int)products->depth;
    if (dtype == DTYPE_FLOAT32)
        blas.sgemm(CblasRowMajor, flip_a, flip_b, rows, columns, depth, 1, a.data, (int)a.leading,
                   b.data, (int)b.leading, 1, products->c, (int)products->c_leading);
    else
        blas.dgemm(CblasRowMajor, flip_a, flip_b, rows, columns, depth, 1, a.data, (int)a.leading,
                   b.data, (int)b.leading, 1, products->c, (int)products->c_leading);
}

/* Adds to the first product what the strip of b from row `top` and column `left` contributes. */
static void multiply_strip(DType dtype, const Products *all, size_t top, size_t left) {
    _Alignas(CACHE_LINE) char strip[STRIP_DEPTH][STRIP_BYTES];
    size_t size = dtype_size(dtype);
    Products part = {.a = all->a,
                     .b = {strip, STRIP_BYTES / size},
                     .c_leading = all->c_leading,
                     .columns = min_size(STRIP_BYTES / size, all->columns - left),
                     .depth = min_size(STRIP_DEPTH, all->depth - top)};
    move_kernels()->copy(strip[0], STRIP_BYTES,
                         (const char *)all->b.data + (top * all->b.leading + left) * size,
                         (ptrdiff_t)(all->b.leading * size), part.depth, part.columns * size);
    for (size_t row = 0; row < all->rows; row += STRIP_ROWS) {
        part.rows = min_size(STRIP_ROWS, all->rows - row);
        part.a.data = (const char *)all->a.data + (row * all->a.leading + top) * size;
        part.c = (char *)all->c + (row * all->c_leading + left) * size;
        multiply_whole(dtype, &part);
    }
}

/* The first of the products, by whichever routine suits its shape. */
static void multiply_first(DType dtype, const Products *products) {
    Matrices a = products->a, b = products->b;
    /* gemm copies its factors first, which costs more than the whole product with a vector. */
    if (products->columns == 1)
        multiply_vector(dtype, a, products->rows, products->depth, b.data, row_stride(&b),
                        products->c, products->c_leading);
    else if (products->rows == 1)
        multiply_vector(dtype, (Matrices){b.data, b.leading, !b.is_transposed}, products->columns,
                        products->depth, a.data, column_stride(&a), products->c, 1);
    else if (!blas_takes_strips(products))
        multiply_whole(dtype, products);
    else
        for (size_t top = 0; top < products->depth; top += STRIP_DEPTH)
            for (size_t left = 0; left < products->columns; left += STRIP_BYTES / dtype_size(dtype))
                multiply_strip(dtype, products, top, left);
}

void blas_enter(void) {
    while (sem_wait(&blas.free_calls) != 0)
        continue; /* a signal interrupted it */
}

void blas_leave(void) {
    sem_post(&blas.free_calls);
}

static void multiply(DType dtype, const Products *products) {
    blas_enter();
    size_t size = dtype_size(dtype);
    Products one = *products;
    for (size_t n = 0; n < products->count; n++) {
        one.a.data = (const char *)products->a.data + n * one.a.step * size;
        one.b.data = (const char *)products->b.data + n * one.b.step * size;
        one.c = (char *)products->c + n * one.c_step * size;
        multiply_first(dtype, &one);
    }
    blas_leave();
}

static void multiply_float32(const Products *products) {
    multiply(DTYPE_FLOAT32, products);
}

static void multiply_float64(const Products *products) {
    multiply(DTYPE_FLOAT64, products);
}

static bool ensure_loaded(Task *task) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return blas.is_loaded ||
           task_fail(task, ERROR_INTERNAL, NULL,
                     "the server cannot load OpenBLAS (%s): install it and restart the server",
                     blas.failure.text);
}

ProductKernel *blas_kernel(Task *task, DType dtype) {
    assert(dtype == DTYPE_FLOAT32 || dtype == DTYPE_FLOAT64);
    if (!ensure_loaded(task))
        return NULL;
    return dtype == DTYPE_FLOAT32 ? multiply_float32 : multiply_float64;
}

const Lapack *lapack_routines(Task *task) {
    return ensure_loaded(task) ? &blas.lapack : NULL;
}
