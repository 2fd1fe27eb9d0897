/* An orthogonal map of some rows of [a b] changes neither the solution, the residuals nor the
 * singular values. So each block of rows gives way to its triangular factor, which is far shorter
 * and is found within the cache, until few rows are left. */
#include "core/drivers/linalg/methods.h"

enum { MAX_WIDTH = 256, MIN_BLOCK_ROWS = 512, SHRINKAGE = 8, MIN_BLOCKS = 4 };

/* Gives `shorter` its a and b. The caller releases them, after a failure too. */
static bool shorten(Task *task, const Stack *tall, size_t block_rows, Tensor shorter[2]) {
    int64_t blocks = (int64_t)divide_up(tall->rows, block_rows);
    int64_t rows = blocks * (int64_t)(tall->columns + tall->sides);
    DType dtype = dtype_in(tall->a->dtype, DTYPES_COMPLEX) ? DTYPE_COMPLEX128 : DTYPE_FLOAT64;
    shorter[0] = (Tensor){dtype, {2, {rows, (int64_t)tall->columns}}};
    shorter[1] = (Tensor){dtype, {2, {rows, (int64_t)tall->sides}}};
    Stack stack = *tall;
    stack.method = &method_triangulate;
    stack.batch = (Shape){1, {blocks}};
    stack.rows = block_rows;
    stack.in_blocks = true;
    stack.outputs = shorter;
    return tensor_allocate(task, &shorter[0]) && tensor_allocate(task, &shorter[1]) &&
           stack_solve(task, &stack);
}

bool solve_least_squares(Task *task, const Stack *stack) {
    size_t width = stack->columns + stack->sides;
    size_t block_rows = max_size(MIN_BLOCK_ROWS, SHRINKAGE * width);
    Stack rest = *stack;
    Tensor held[2] = {0};
    bool done = true;
    while (done && stack->batch.rank == 0 && width <= MAX_WIDTH &&
           rest.rows >= MIN_BLOCKS * block_rows) {
        Tensor shorter[2];
        done = shorten(task, &rest, block_rows, shorter);
        for (size_t i = 0; i < COUNT_OF(held); i++) {
            tensor_release(&held[i]);
            held[i] = shorter[i];
        }
        rest.a = &held[0];
        rest.b = &held[1];
        rest.rows = (size_t)held->shape.dims[0];
    }
    done = done && stack_solve(task, &rest);
    tensor_release(&held[0]);
    tensor_release(&held[1]);
    return done;
}
