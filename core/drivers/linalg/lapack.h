/* The routines of LAPACK that OpenBLAS exports, as Fortran has them: matrices go by columns, every
 * argument by its address, and the length of each option's text comes last. blas.c loads them. */
#pragma once

#include "core/runtime/task.h"

/* A complex number is two doubles, so these twins have the same parameters. */
#define LAPACK_TWINS(X, real, complex, ...) X(real, __VA_ARGS__) X(complex, __VA_ARGS__)

#define EACH_LAPACK_ROUTINE(X)                                                                     \
    LAPACK_TWINS(X, dgetrf, zgetrf, int *m, int *n, double *a, int *lda, int *pivots, int *info)   \
    LAPACK_TWINS(X, dgesv, zgesv, int *n, int *sides, double *a, int *lda, int *pivots, double *b, \
                 int *ldb, int *info)                                                              \
    LAPACK_TWINS(X, dpotrf, zpotrf, const char *triangle, int *n, double *a, int *lda, int *info,  \
                 size_t)                                                                           \
    LAPACK_TWINS(X, dgeqrf, zgeqrf, int *m, int *n, double *a, int *lda, double *tau,              \
                 double *work, int *size, int *info)                                               \
    LAPACK_TWINS(X, dorgqr, zungqr, int *m, int *n, int *k, double *a, int *lda, double *tau,      \
                 double *work, int *size, int *info)                                               \
    X(dgelsd, int *m, int *n, int *sides, double *a, int *lda, double *b, int *ldb, double *s,     \
      double *rcond, int *rank, double *work, int *size, int *integers, int *info)                 \
    X(zgelsd, int *m, int *n, int *sides, double *a, int *lda, double *b, int *ldb, double *s,     \
      double *rcond, int *rank, double *work, int *size, double *reals, int *integers, int *info)  \
    X(dgesdd, const char *job, int *m, int *n, double *a, int *lda, double *s, double *u,          \
      int *ldu, double *vt, int *ldvt, double *work, int *size, int *integers, int *info, size_t)  \
    X(zgesdd, const char *job, int *m, int *n, double *a, int *lda, double *s, double *u,          \
      int *ldu, double *vt, int *ldvt, double *work, int *size, double *reals, int *integers,      \
      int *info, size_t)                                                                           \
    X(dsyevd, const char *job, const char *triangle, int *n, double *a, int *lda, double *values,  \
      double *work, int *size, int *integers, int *integer_count, int *info, size_t, size_t)       \
    X(zheevd, const char *job, const char *triangle, int *n, double *a, int *lda, double *values,  \
      double *work, int *size, double *reals, int *real_count, int *integers, int *integer_count,  \
      int *info, size_t, size_t)                                                                   \
    X(dgeev, const char *left_job, const char *right_job, int *n, double *a, int *lda,             \
      double *real, double *imaginary, double *left, int *ldl, double *right, int *ldr,            \
      double *work, int *size, int *info, size_t, size_t)                                          \
    X(zgeev, const char *left_job, const char *right_job, int *n, double *a, int *lda,             \
      double *values, double *left, int *ldl, double *right, int *ldr, double *work, int *size,    \
      double *reals, int *info, size_t, size_t)

#define DECLARE_LAPACK_ROUTINE(name, ...) void (*name)(__VA_ARGS__);
typedef struct Lapack {
    EACH_LAPACK_ROUTINE(DECLARE_LAPACK_ROUTINE)
} Lapack;

/* NULL if the library is missing. */
const Lapack *lapack_routines(Task *task);

/* These bracket calls of the library, of which only so many may be in flight. */
void blas_enter(void);
void blas_leave(void);
