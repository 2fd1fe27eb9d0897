/* Times reductions of 64 MB beside the machine's read bandwidth, in the same rounds.
 *
 *     bench_bandwidth [ROW...]
 *
 * Exits 1 if a row is under its target. */
#include "core/base/clock.h"
#include "core/base/isa.h"
#include "core/drivers/common/convert.h"
#include "core/drivers/reduce/reduce.h"
#include "core/kernels/common/cache.h"
#include "core/kernels/reduce/reduce.h"
#include "core/runtime/pool.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#define BYTES (64 * MIB)

/* Each round takes the next of several inputs, so that none is left in a large cache. */
enum { INPUTS = 8, ROUNDS = 41 };

typedef struct Row {
    const char *name;
    double target; /* of the bandwidth */
    DType dtype;
    Reduction reduction;
    Shape shape;
    AxisSet axes;
} Row;

static const Row rows[] = {
    {"mean-axis-0", 0.7, DTYPE_FLOAT32, REDUCE_MEAN, {2, {4096, 4096}}, 1},
    {"mean-axis-1", 0.7, DTYPE_FLOAT32, REDUCE_MEAN, {2, {4096, 4096}}, 2},
    {"mean-narrow-axis-0", 0.7, DTYPE_FLOAT32, REDUCE_MEAN, {2, {4 << 20, 4}}, 1},
    {"mean-narrow-axis-1", 0, DTYPE_FLOAT32, REDUCE_MEAN, {2, {4 << 20, 4}}, 2},
    {"mean-all", 0, DTYPE_FLOAT32, REDUCE_MEAN, {2, {4096, 4096}}, 3},
    {"mean-images", 0, DTYPE_FLOAT32, REDUCE_MEAN, {4, {85, 256, 256, 3}}, 6},
    {"mean-float64-axis-0", 0, DTYPE_FLOAT64, REDUCE_MEAN, {2, {2048, 4096}}, 1},
    {"mean-float64-axis-1", 0, DTYPE_FLOAT64, REDUCE_MEAN, {2, {2048, 4096}}, 2},
    {"mean-float16-all", 0, DTYPE_FLOAT16, REDUCE_MEAN, {1, {32 << 20}}, 1},
    {"max-axis-0", 0, DTYPE_FLOAT32, REDUCE_MAX, {2, {4096, 4096}}, 1},
    {"max-axis-1", 0, DTYPE_FLOAT32, REDUCE_MAX, {2, {4096, 4096}}, 2},
    {"sum-int32-all", 0, DTYPE_INT32, REDUCE_SUM, {1, {16 << 20}}, 1},
    {"mean-uint8-images", 0, DTYPE_UINT8, REDUCE_MEAN, {4, {341, 256, 256, 3}}, 6},
};

static atomic_uint_fast64_t checksum;

#ifdef __x86_64__
#define WIDEST_LOADS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST_LOADS
#endif

/* The least that reading every byte can cost: wide loads, and nothing to wait for. Some CPUs do
 * best with several streams, and some with one that is asked for ahead. The faster counts. */

WIDEST_LOADS static bool read_streams(void *context, size_t begin, size_t end) {
    const uint64_t *words = (const uint64_t *)context + begin;
    uint64_t sum = 0;
    for (size_t i = 0, stream = (end - begin) / 4; i < stream; i++)
        sum += (words[i] + words[stream + i]) + (words[2 * stream + i] + words[3 * stream + i]);
    checksum += sum;
    return true;
}

WIDEST_LOADS static bool read_ahead(void *context, size_t begin, size_t end) {
    const uint64_t *words = context;
    uint64_t sums[16] = {0};
    for (size_t i = begin; i < end; i += COUNT_OF(sums)) {
        prefetch_near(words + i, 4096, sizeof sums);
#pragma GCC unroll 1
        for (size_t j = 0; j < COUNT_OF(sums); j++)
            sums[j] += words[i + j];
    }
    for (size_t j = 1; j < COUNT_OF(sums); j++)
        sums[0] += sums[j];
    checksum += sums[0];
    return true;
}

static double seconds_a_byte(Task *task, Piece *read, Buffer *buffer) {
    double start = clock_seconds();
    parallel_for(task, BYTES / 8, MIB / 8, read, buffer->bytes);
    return (clock_seconds() - start) / BYTES;
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values) {
    qsort(values, ROUNDS, sizeof *values, compare_doubles);
    return values[ROUNDS / 2];
}

static void require(bool holds, const Task *task) {
    if (!holds) {
        fprintf(stderr, "bench_bandwidth: %s\n",
                task->failed ? task->error.detail : "a wrong result");
        exit(2);
    }
}

static bool measure(Task *task, const Row *row, Buffer **buffers) {
    const Reducer *reducer = reduce_kernels()->of[row->dtype][false][row->reduction];
    Tensor output = {.dtype = row->dtype, .shape = {0}}, input = {row->dtype, row->shape};
    for (int i = 0; i < row->shape.rank; i++)
        if (!axis_in(i, row->axes))
            output.shape.dims[output.shape.rank++] = row->shape.dims[i];
    require(tensor_allocate(task, &output), task);
    double value = 3, element, streams[ROUNDS], ahead[ROUNDS], reducing[ROUNDS];
    convert_elements(&element, row->dtype, &value, DTYPE_FLOAT64, 1);
    for (size_t i = 0; i < INPUTS; i++) {
        input.data = buffers[i]->bytes;
        require(tensor_fill(task, &input, &element), task);
    }

    for (size_t round = 0; round < ROUNDS; round++) {
        streams[round] = seconds_a_byte(task, read_streams, buffers[3 * round % INPUTS]);
        ahead[round] = seconds_a_byte(task, read_ahead, buffers[(3 * round + 1) % INPUTS]);
        input.data = buffers[(3 * round + 2) % INPUTS]->bytes;
        double start = clock_seconds();
        require(reduce(task, reducer, &input, row->axes, &output, NULL), task);
        reducing[round] = (clock_seconds() - start) / (double)tensor_bytes(&input);
    }
    size_t last = tensor_count(&output) - 1, taken = tensor_count(&input) / (last + 1);
    convert_elements(&element, DTYPE_FLOAT64, tensor_at(&output, last), row->dtype, 1);
    require(element == value * (row->reduction == REDUCE_SUM ? (double)taken : 1), task);
    tensor_release(&output);

    double speed = 1e-9 / median(reducing), bandwidth = 1e-9 / fmin(median(streams), median(ahead));
    printf("%-22s %6.1f GB/s  read %6.1f GB/s  %4.0f%%", row->name, speed, bandwidth,
           100 * speed / bandwidth);
    if (row->target > 0)
        printf("  target %.0f%%%s", 100 * row->target,
               speed < row->target * bandwidth ? "  UNDER" : "");
    putchar('\n');
    return speed >= row->target * bandwidth;
}

static const Row *row_named(const char *name) {
    for (const Row *row = rows; row < rows + COUNT_OF(rows); row++)
        if (strcmp(name, row->name) == 0)
            return row;
    fprintf(stderr, "there is no row %s: expected", name);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        fprintf(stderr, "%s %s", i ? "," : "", rows[i].name);
    fputc('\n', stderr);
    exit(2);
}

int main(int argc, char **argv) {
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    isa_in_use = isa_default();
    printf("%d threads, %s\n", CPU_COUNT(&cpus), isa_names[isa_in_use]);
    Task task;
    task_start(&task, pool_create((size_t)CPU_COUNT(&cpus)), 0);
    Buffer *buffers[INPUTS];
    for (size_t i = 0; i < INPUTS; i++) {
        buffers[i] = buffer_new(&task, BYTES);
        require(buffers[i], &task);
        memset(buffers[i]->bytes, 0, BYTES);
    }
    bool met = true;
    for (size_t i = 0; argc == 1 && i < COUNT_OF(rows); i++)
        met &= measure(&task, &rows[i], buffers);
    for (int i = 1; i < argc; i++)
        met &= measure(&task, row_named(argv[i]), buffers);
    for (size_t i = 0; i < INPUTS; i++)
        buffer_release(buffers[i]);
    pool_destroy(task.pool);
    return met ? EXIT_SUCCESS : EXIT_FAILURE;
}
