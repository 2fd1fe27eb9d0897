/* Nothing can interrupt LAPACK. So a call that is over within a time slice or two is a piece of a
 * parallel loop like any other, and a longer one runs beside the pool, where it holds up no job. */
#include "core/drivers/linalg/stack.h"

#include "core/base/clock.h"
#include "core/runtime/aside.h"

#include <assert.h>
#include <limits.h>
#include <math.h>

#define LONG_NANOSECONDS 2e7 /* by the estimate, which is several times the truth */
#define PIECE_NANOSECONDS 1e6
#define RETRY_SECONDS 0.002

/* LAPACK counts its workspace in an int, and that may be several times the matrix. */
enum { MAX_MATRIX_ELEMENTS = INT_MAX / 8 };

/* Long calls at once: two for each slot, and never most of those that the library allows. */
enum { TURNS_FOR_SLOT = 2, MAX_TURNS = 24 };
static atomic_size_t turns_taken;

enum { TILE = 64 }; /* rows that are turned into columns together */

typedef struct Work {
    Task *task;
    const Stack *stack;
    const Lapack *lapack;
    size_t first, end; /* positions in the batch */
} Work;

/* The columns of the widest matrix that a method reads or makes. */
static size_t widest(const Stack *stack) {
    return stack->is_full ? max_size(stack->rows, stack->columns) : stack->columns + stack->sides;
}

/* The rows of the tallest. A solution has one for each column. */
static size_t tallest(const Stack *stack) {
    return stack->is_full ? widest(stack) : max_size(stack->rows, stack->columns);
}

static double elements_of(const Stack *stack) {
    if (stack->is_full)
        return (double)tallest(stack) * (double)widest(stack);
    return (double)stack->rows * (double)stack->columns +
           (double)tallest(stack) * (double)stack->sides;
}

static size_t parts_of(DType dtype) {
    return dtype_in(dtype, DTYPES_COMPLEX) ? 2 : 1;
}

double stack_nanoseconds(const Stack *stack) {
    double order = (double)min_size(stack->rows, stack->columns);
    double rate = stack->method->nanoseconds * (parts_of(stack->a->dtype) == 2 ? 4 : 1);
    return 1000 + elements_of(stack) * (10 + rate * order) + 200 * rate * order * order;
}

void *problem_allocate(Problem *problem, size_t count) {
    assert(problem->scratch_used < MAX_SCRATCH);
    Buffer **buffer = &problem->scratch[problem->scratch_used++];
    /* OpenBLAS's complex kernels read one stride past the end of a matrix's row. */
    size_t slack = problem->parts == 2 ? tallest(problem->stack) : 0;
    size_t size = (count + slack + 1) * (size_t)problem->parts * sizeof(double);
    if (!*buffer || (*buffer)->size < size) {
        buffer_release(*buffer);
        *buffer = buffer_new(problem->task, size);
    }
    return *buffer ? (*buffer)->bytes : NULL;
}

void problem_store(const Problem *problem, size_t output, Result result) {
    const Tensor *tensor = &problem->stack->outputs[output];
    bool is_single = dtype_real(tensor->dtype) == DTYPE_FLOAT32;
    size_t rows = (size_t)result.rows, columns = (size_t)result.columns;
    size_t parts = min_size(parts_of(tensor->dtype), (size_t)problem->parts);
    size_t at = problem->position * rows * columns * parts;
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < columns * parts; j++, at++) {
            size_t column = parts == 2 ? j / 2 : j, part = parts == 2 ? j % 2 : 0;
            size_t element = i * (size_t)result.row_step + column * (size_t)result.column_step;
            double x = result.data[element * parts + part];
            x = part && result.conjugates ? -x : x;
            if (is_single)
                ((float *)tensor->data)[at] = (float)x;
            else
                ((double *)tensor->data)[at] = x;
        }
    }
}

bool problem_fail(const Problem *problem, const char *what) {
    const Stack *stack = problem->stack;
    Label where = {0};
    if (stack->batch.rank > 0 && !stack->in_blocks)
        label_append(&where, " at %s", position_label(&stack->batch, problem->position).text);
    return task_fail(problem->task, ERROR_BAD_VALUE, stack->location, "the matrix%s %s", where.text,
                     what);
}

/* Which of a tensor's matrices broadcasts to a position of the batch. */
static size_t matrix_at(const Stack *stack, const Shape *shape, size_t position) {
    size_t matrix = 0, step = 1;
    for (int own = shape->rank - 3, axis = stack->batch.rank - 1; own >= 0; own--, axis--) {
        size_t size = (size_t)stack->batch.dims[axis];
        matrix += shape->dims[own] == 1 ? 0 : position % size * step;
        step *= (size_t)shape->dims[own];
        position /= size;
    }
    return matrix;
}

/* False if an element is not finite. */
static bool load(const Problem *problem, const Tensor *tensor, size_t columns, double *copy) {
    const Stack *stack = problem->stack;
    size_t rows = stack->rows, leading = (size_t)problem->leading, parts = (size_t)problem->parts;
    size_t top = rows * (stack->in_blocks ? problem->position
                                          : matrix_at(stack, &tensor->shape, problem->position));
    if (stack->in_blocks && top + rows > (size_t)tensor->shape.dims[0]) {
        rows = (size_t)tensor->shape.dims[0] - top;
        memset(copy, 0, leading * columns * parts * sizeof *copy);
    }
    const float *singles = tensor->data;
    const double *doubles = tensor->data;
    bool is_single = dtype_real(tensor->dtype) == DTYPE_FLOAT32, is_finite = true;
    for (size_t tile = 0; tile < rows; tile += TILE) {
        for (size_t j = 0; j < columns * parts; j++) {
            double *column = copy + j / parts * leading * parts + j % parts;
            for (size_t i = tile, end = min_size(tile + TILE, rows); i < end; i++) {
                size_t at = (top + i) * columns * parts + j;
                double x = is_single ? (double)singles[at] : doubles[at];
                is_finite &= isfinite(x) != 0;
                column[i * parts] = x;
            }
        }
    }
    return is_finite;
}

static bool solve_one(Problem *problem) {
    const Stack *stack = problem->stack;
    size_t leading = (size_t)problem->leading;
    problem->scratch_used = 0;
    problem->info = 0;
    if (!(problem->a = problem_allocate(problem, leading * (stack->columns + stack->sides))))
        return false;
    problem->b = problem->a + leading * stack->columns * (size_t)problem->parts;
    if (!load(problem, stack->a, stack->columns, problem->a))
        return problem_fail(problem, "holds NaN or infinity: expected finite numbers");
    if (stack->b && !load(problem, stack->b, stack->sides, problem->b))
        return problem_fail(problem, "has NaN or infinity on its right-hand side: expected finite "
                                     "numbers");
    return stack->method->solve(problem);
}

static bool solve_range(void *context) {
    const Work *work = context;
    const Stack *stack = work->stack;
    Problem problem = {work->task,
                       stack,
                       work->lapack,
                       .rows = (int)stack->rows,
                       .columns = (int)stack->columns,
                       .sides = (int)stack->sides,
                       .parts = (int)parts_of(stack->a->dtype),
                       .leading = (int)max_size(stack->rows, 1)};
    bool done = true;
    blas_enter();
    for (problem.position = work->first; done && problem.position < work->end; problem.position++)
        done = solve_one(&problem);
    blas_leave();
    for (size_t i = 0; i < MAX_SCRATCH; i++)
        buffer_release(problem.scratch[i]);
    return done;
}

static bool solve_piece(void *context, size_t begin, size_t end) {
    Work part = *(const Work *)context;
    part.end = part.first + end;
    part.first += begin;
    return stack_nanoseconds(part.stack) > LONG_NANOSECONDS ? pool_run_aside(solve_range, &part)
                                                            : solve_range(&part);
}

static bool check_time(Task *task, const Stack *stack) {
    double seconds = stack_nanoseconds(stack) / 1e9;
    return task->timeout <= 0 || clock_seconds() + seconds <= task->started + task->timeout ||
           task_fail(task, ERROR_DEADLINE, stack->location,
                     "a %zu by %zu matrix may take %.2g seconds and cannot be interrupted, which "
                     "would pass the limit of %g seconds (--timeout)",
                     stack->rows, stack->columns, seconds, task->timeout);
}

/* Waits for the right to make up to `wanted` long calls, and says how many. 0 on failure. */
static size_t take_turns(Task *task, const Stack *stack, size_t wanted) {
    size_t slots = pool_slots(task->pool), limit = min_size(TURNS_FOR_SLOT * slots, MAX_TURNS);
    while (task_continues(task) && check_time(task, stack)) {
        size_t taken = turns_taken;
        size_t turns = taken < limit ? min_size(min_size(wanted, slots), limit - taken) : 0;
        if (turns == 0)
            pool_sleep(RETRY_SECONDS);
        else if (atomic_compare_exchange_strong(&turns_taken, &taken, taken + turns))
            return turns;
    }
    return 0;
}

static bool solve_long(Work *work) {
    bool done = true;
    while (done && work->first < work->end) {
        size_t turns = take_turns(work->task, work->stack, work->end - work->first);
        done = turns > 0 && parallel_for(work->task, turns, 1, solve_piece, work);
        turns_taken -= turns;
        work->first += turns;
    }
    return done;
}

bool stack_solve(Task *task, const Stack *stack) {
    if (elements_of(stack) > (double)MAX_MATRIX_ELEMENTS ||
        max_size(tallest(stack), widest(stack)) > MAX_MATRIX_ELEMENTS)
        return task_fail(task, ERROR_TOO_LARGE, stack->location,
                         "a %zu by %zu matrix is too large: it and its factors may each have %d "
                         "elements at most",
                         stack->rows, stack->columns, MAX_MATRIX_ELEMENTS);
    Work work = {task, stack, lapack_routines(task), 0, shape_count(&stack->batch)};
    if (!work.lapack)
        return false;
    double nanoseconds = stack_nanoseconds(stack);
    if (nanoseconds > LONG_NANOSECONDS)
        return solve_long(&work);
    return parallel_for(task, work.end, 1 + (size_t)(PIECE_NANOSECONDS / nanoseconds), solve_piece,
                        &work);
}
