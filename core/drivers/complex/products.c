#include "core/drivers/complex/products.h"

#include "core/base/nan.h"
#include "core/drivers/common/convert.h"
#include "core/drivers/elementwise/elementwise.h"
#include "core/drivers/move/view.h"
#include "core/kernels/elementwise/complex.h"
#include "core/runtime/pool.h"

static bool take_part(Task *task, const Tensor *whole, ComplexPart which, Tensor *part) {
    *part = (Tensor){dtype_real(whole->dtype), whole->shape};
    BlockKernel *kernel = complex_kernels()->of[whole->dtype]->parts[which];
    return tensor_allocate(task, part) && map_elements(task, &(Mapping){kernel, 1, {whole}, part});
}

static bool multiply_parts(Task *task, Product product, const Tensor *a, const Tensor *b,
                           Tensor *output) {
    product.a.tensor = a;
    product.b.tensor = b;
    return multiply_matrices(task, &product, output);
}

/* a[0] b[0] - a[1] b[1] for the real part, and a[0] b[1] + a[1] b[0] for the other. */
static bool make_part(Task *task, const Product *product, const Tensor a[2], const Tensor b[2],
                      bool is_imag, Tensor *part) {
    Tensor first = *part, second = *part;
    bool done = multiply_parts(task, *product, &a[0], &b[is_imag], &first) &&
                multiply_parts(task, *product, &a[1], &b[!is_imag], &second) &&
                tensor_allocate(task, part) &&
                (is_imag ? tensor_add : tensor_subtract)(task, part, &first, &second);
    tensor_release(&first);
    tensor_release(&second);
    return done;
}

bool multiply_complex_matrices(Task *task, const Product *product, Tensor *output) {
    Tensor a[2] = {0}, b[2] = {0}, c[2] = {0};
    bool done = true;
    for (int i = 0; done && i < 2; i++) {
        ComplexPart which = i ? COMPLEX_IMAG : COMPLEX_REAL;
        c[i] = (Tensor){dtype_real(output->dtype), output->shape};
        done = take_part(task, product->a.tensor, which, &a[i]) &&
               take_part(task, product->b.tensor, which, &b[i]);
    }
    BlockKernel *join = complex_kernels()->of[output->dtype]->parts[COMPLEX_JOIN];
    done = done && make_part(task, product, a, b, false, &c[0]) &&
           make_part(task, product, a, b, true, &c[1]) && tensor_allocate(task, output) &&
           map_elements(task, &(Mapping){join, 1, {&c[0], &c[1]}, output});
    for (int i = 0; i < 2; i++) {
        tensor_release(&a[i]);
        tensor_release(&b[i]);
        tensor_release(&c[i]);
    }
    return done;
}

/* The tensors are [slabs, length, width], and the product runs along the middle axis. */
typedef struct Running {
    Task *task;
    Scan scan;
    const Tensor *input, *output;
    size_t length, width;
} Running;

/* Runs along `count` adjacent lines, from the offset of the first one's start. */
static bool run_along(const Running *running, size_t start, size_t count) {
    const Tensor *input = running->input, *output = running->output;
    BlockKernel *multiply = complex_kernels()->of[input->dtype]->arithmetic[ARITHMETIC_MULTIPLY];
    Scan scan = running->scan;
    size_t at = start + (scan.reverse ? (running->length - 1) * running->width : 0);
    memcpy(tensor_at(output, at), tensor_at(input, at), count * dtype_size(input->dtype));
    for (size_t i = 0; scan.exclusive && i < count; i++)
        element_from_real(tensor_at(output, at + i), output->dtype, 1);
    for (size_t step = 1; step < running->length; step++) {
        size_t next = scan.reverse ? at - running->width : at + running->width;
        const void *factors[] = {tensor_at(output, at),
                                 tensor_at(input, scan.exclusive ? at : next)};
        multiply(tensor_at(output, next), factors, count);
        at = next;
        if (step % 4096 == 0 && !task_continues(running->task))
            return false;
    }
    return true;
}

static bool run_lines(void *context, size_t begin, size_t end) {
    const Running *running = context;
    for (size_t line = begin, count, width = running->width; line < end; line += count) {
        count = min_size(width - line % width, end - line);
        if (!run_along(running, line / width * running->length * width + line % width, count))
            return false;
    }
    return true;
}

static bool make_nans_canonical(void *context, size_t begin, size_t end) {
    const Tensor *numbers = context;
    for (size_t i = 2 * begin; i < 2 * end; i++) {
        if (numbers->dtype == DTYPE_COMPLEX64)
            ((float *)numbers->data)[i] = canonical(((float *)numbers->data)[i]);
        else
            ((double *)numbers->data)[i] = canonical(((double *)numbers->data)[i]);
    }
    return true;
}

bool scan_complex_product(Task *task, Scan scan, const Tensor *input, Tensor *output) {
    enum { MIN_LINES = 16 }; /* of a piece, so that it has whole lines of the cache */
    const Shape *shape = &input->shape;
    size_t length = (size_t)shape->dims[scan.axis];
    Running running = {task,   scan,   input,
                       output, length, shape_product(shape, scan.axis + 1, shape->rank)};
    return parallel_for(task, tensor_count(input) / length,
                        max_size(MIN_LINES, PIECE_ELEMENTS / length), run_lines, &running) &&
           parallel_for(task, tensor_count(output), PIECE_ELEMENTS, make_nans_canonical, output);
}

/* The reduced axes are brought to the front, and the running product's last row is the answer. */
bool reduce_complex_product(Task *task, const Tensor *input, AxisSet axes, Tensor *output) {
    size_t width = tensor_count(output), length = tensor_count(input) / width;
    Element one = element_of(input->dtype, 1);
    if (length == 0)
        return tensor_fill(task, output, &one);
    const Shape *shape = &input->shape;
    View view = {input};
    for (int is_kept = 0; is_kept < 2; is_kept++)
        for (int i = 0; i < shape->rank; i++)
            if ((int)(axes >> i & 1) != is_kept)
                strides_append(&view.axes, (size_t)shape->dims[i],
                               (ptrdiff_t)shape_product(shape, i + 1, shape->rank));
    Tensor rows = {input->dtype, {2, {(int64_t)length, (int64_t)width}}}, running = rows;
    bool done = view_to_tensor(task, &view, &rows) && tensor_allocate(task, &running) &&
                scan_complex_product(task, (Scan){SCAN_PRODUCT}, &rows, &running);
    if (done)
        memcpy(output->data, tensor_at(&running, (length - 1) * width), tensor_bytes(output));
    tensor_release(&rows);
    tensor_release(&running);
    return done;
}
