/* The least that some ops can cost on this machine: loops that only move their bytes, or only do
 * their multiplications, on every CPU. kernels.py loads them to find its ceilings. */
#include "core/kernels/common/cache.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef float Vector __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));

enum {
    LANES = sizeof(Vector) / sizeof(float),
    LINE = CACHE_LINE / sizeof(float),
    AHEAD = 4096, /* bytes */
    MOVED_PIECE = 1 << 18,
    MULTIPLIED_PIECE = 1 << 13,
    SUMS = 12, /* enough to keep every multiplier busy */
};

typedef struct Loop {
    void (*piece)(float *results, const float *x, const float *y);
    size_t grain; /* the elements of a piece */
    float *results;
    const float *x, *y;
    size_t count;
    atomic_size_t claimed;
} Loop;

static Loop *current;
static pthread_barrier_t barrier; /* before and after each loop */

static void take_part(void) {
    pthread_barrier_wait(&barrier);
    Loop *loop = current;
    for (size_t at; (at = atomic_fetch_add(&loop->claimed, loop->grain)) < loop->count;)
        loop->piece(loop->results + at, loop->x + at, loop->y + at);
    stream_finish();
    pthread_barrier_wait(&barrier);
}

static void *help(void *unused) {
    for (;;)
        take_part();
    return unused;
}

__attribute__((constructor)) static void start_helpers(void) {
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    pthread_barrier_init(&barrier, NULL, (unsigned)CPU_COUNT(&cpus));
    pthread_t helper;
    for (int i = 1; i < CPU_COUNT(&cpus); i++)
        if (pthread_create(&helper, NULL, help, NULL) != 0)
            abort();
}

static void run_on_every_cpu(Loop *loop) {
    current = loop;
    take_part();
    current = NULL;
}

static void copy_piece(float *results, const float *x, const float *y) {
    (void)y;
    for (size_t at = 0; at < MOVED_PIECE; at += LINE) {
        prefetch(x + at, AHEAD, CACHE_LINE);
        stream_line((char *)(results + at), (const char *)(x + at));
    }
}

static void add_piece(float *results, const float *x, const float *y) {
    for (size_t at = 0; at < MOVED_PIECE; at += LINE) {
        prefetch(x + at, AHEAD, CACHE_LINE);
        prefetch(y + at, AHEAD, CACHE_LINE);
        _Alignas(CACHE_LINE) float sums[LINE];
#pragma GCC unroll 1
        for (size_t i = 0; i < LINE; i++)
            sums[i] = x[at + i] + y[at + i];
        stream_line((char *)(results + at), (const char *)sums);
    }
}

static void read_piece(float *results, const float *x, const float *y) {
    float sums[LINE] = {0};
    for (size_t at = 0; at < MOVED_PIECE; at += LINE) {
        prefetch_near(x + at, AHEAD, CACHE_LINE);
        prefetch_near(y + at, AHEAD, CACHE_LINE);
#pragma GCC unroll 1
        for (size_t i = 0; i < LINE; i++)
            sums[i] += x[at + i] + y[at + i];
    }
    memcpy(results, sums, sizeof sums);
}

/* 1,024 multiply-adds for each element, from registers. No two sums are alike, or the compiler
 * would work out only one. */
static void multiply_piece(float *results, const float *x, const float *y) {
    Vector sums[SUMS], factor = (Vector){0} + 0.5F, term = (Vector){0} + *y;
    memcpy(sums, x, sizeof sums);
    for (size_t i = 0; i < (size_t)MULTIPLIED_PIECE * 1024 / SUMS / LANES; i++)
#pragma GCC unroll 12
        for (size_t j = 0; j < SUMS; j++)
            sums[j] = sums[j] * factor + term;
    memcpy(results, sums, sizeof sums);
}

/* Each array has `count` elements, which are whole pieces, and `results` starts on a cache line. */
typedef void BareLoop(float *results, const float *x, const float *y, size_t count);
BareLoop bare_copy, bare_add, bare_read, bare_multiply;

void bare_copy(float *results, const float *x, const float *y, size_t count) {
    run_on_every_cpu(&(Loop){copy_piece, MOVED_PIECE, results, x, y, count});
}

void bare_add(float *results, const float *x, const float *y, size_t count) {
    run_on_every_cpu(&(Loop){add_piece, MOVED_PIECE, results, x, y, count});
}

void bare_read(float *results, const float *x, const float *y, size_t count) {
    run_on_every_cpu(&(Loop){read_piece, MOVED_PIECE, results, x, y, count});
}

void bare_multiply(float *results, const float *x, const float *y, size_t count) {
    run_on_every_cpu(&(Loop){multiply_piece, MULTIPLIED_PIECE, results, x, y, count});
}
