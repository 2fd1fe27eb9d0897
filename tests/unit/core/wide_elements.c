/* The drivers that move data, on elements of 16 bytes. The dtype is string, which has that size,
 * but every bit is random: a driver that read an element, or moved only half of it, would fail. */
#include "core/drivers/elementwise/chain.h"
#include "core/drivers/move/edges.h"
#include "core/drivers/move/gather.h"
#include "core/drivers/move/parts.h"
#include "core/drivers/move/view.h"
#include "core/kernels/move/move.h"
#include "tests/support/check.h"
#include "tests/support/random.h"

#include <assert.h>

static_assert(sizeof(Text) == sizeof(Element), "a string's element is as wide as any");

enum { ROWS = 37, COLUMNS = 301 };

static Task task;

static Tensor wide(int64_t rows, int64_t columns) {
    return (Tensor){DTYPE_STRING, {2, {rows, columns}}};
}

static Tensor filled_at_random(Tensor tensor) {
    REQUIRE(tensor_allocate(&task, &tensor));
    random_bytes(tensor.data, tensor_bytes(&tensor));
    return tensor;
}

static Tensor start_with_matrix(void) {
    task = (Task){0};
    task_start(&task, NULL, 0);
    return filled_at_random(wide(ROWS, COLUMNS));
}

static void finish_with(Tensor *matrix) {
    tensor_release(matrix);
    task_finish(&task);
}

static const Element *at(const Tensor *matrix, int64_t row, int64_t column) {
    return tensor_at(matrix, (size_t)(row * matrix->shape.dims[1] + column));
}

/* Checks each element of a matrix against an expression in `row` and `column`, and releases it. */
#define CHECK_MATRIX(matrix, expected)                                                             \
    do {                                                                                           \
        size_t wrong = 0;                                                                          \
        for (int64_t row = 0; row < (matrix).shape.dims[0]; row++)                                 \
            for (int64_t column = 0; column < (matrix).shape.dims[1]; column++)                    \
                wrong += !are_same(at(&(matrix), row, column), expected);                          \
        CHECK_THAT(wrong == 0, "%zu elements are wrong", wrong);                                   \
        tensor_release(&(matrix));                                                                 \
    } while (false)

static bool are_same(const Element *a, const Element *b) {
    return a->words[0] == b->words[0] && a->words[1] == b->words[1];
}

TEST(they_are_filled) {
    Tensor x = start_with_matrix(), filled = wide(ROWS, COLUMNS);
    REQUIRE(tensor_allocate(&task, &filled) && tensor_fill(&task, &filled, at(&x, 1, 2)));
    CHECK_MATRIX(filled, at(&x, 1, 2));
    finish_with(&x);
}

TEST(they_are_transposed_and_sliced) {
    Tensor x = start_with_matrix();
    FOR_EACH_ISA {
        Tensor transposed = wide(COLUMNS, ROWS);
        View view = {&x, 0, {2, {COLUMNS, ROWS}, {1, COLUMNS}}};
        REQUIRE(view_to_tensor(&task, &view, &transposed));
        CHECK_MATRIX(transposed, at(&x, column, row));

        for (int64_t step = -3; step <= 3; step++) {
            Tensor sliced = wide(ROWS, 50);
            view = view_of(&x);
            view_narrow(&view, 1, 150, step, 50);
            REQUIRE(view_to_tensor(&task, &view, &sliced));
            CHECK_MATRIX(sliced, at(&x, row, 150 + step * column));
        }
    }
    finish_with(&x);
}

TEST(they_are_gathered) {
    Tensor x = start_with_matrix();
    int64_t picks[] = {300, 0, 7, 7, 123};
    Tensor positions = {DTYPE_INT64, {1, {COUNT_OF(picks)}}, picks};
    FOR_EACH_ISA {
        Tensor gathered = wide(ROWS, COUNT_OF(picks));
        REQUIRE(gather_positions(&task, &x, 1, 2, &positions, &gathered));
        CHECK_MATRIX(gathered, at(&x, row, picks[column]));
    }
    finish_with(&x);
}

TEST(they_are_padded_rolled_and_joined) {
    Tensor x = start_with_matrix(), constant = filled_at_random((Tensor){DTYPE_STRING});
    FOR_EACH_ISA {
        Tensor padded = wide(ROWS + 1, COLUMNS + 2), mirrored = wide(ROWS, COLUMNS + 3);
        REQUIRE(pad_edges(&task, &x, (int64_t[]){0, 1, 2, 0}, PAD_CONSTANT, &constant, &padded));
        CHECK_MATRIX(padded, row == ROWS || column < 2 ? constant.data : at(&x, row, column - 2));
        REQUIRE(pad_edges(&task, &x, (int64_t[]){0, 0, 3, 0}, PAD_REFLECT, &constant, &mirrored));
        CHECK_MATRIX(mirrored, at(&x, row, column < 3 ? 3 - column : column - 3));

        Tensor rolled = wide(ROWS, COLUMNS), joined = wide(ROWS, COLUMNS + COLUMNS);
        REQUIRE(roll_edges(&task, &x, (int64_t[]){0, 1}, &rolled));
        CHECK_MATRIX(rolled, at(&x, row, (column + COLUMNS - 1) % COLUMNS));
        REQUIRE(parts_join(&task, (Tensor[]){x, x}, 2, 1, &joined));
        CHECK_MATRIX(joined, at(&x, row, column % COLUMNS));
    }
    tensor_release(&constant);
    finish_with(&x);
}

/* Two links' results lie in the chain's scratch at once, and two of the leaves are broadcast. */
TEST(they_are_selected_through_a_chain) {
    Tensor x = start_with_matrix();
    Tensor across = filled_at_random(wide(1, COLUMNS)), down = filled_at_random(wide(ROWS, 1));
    static uint8_t bits[2][ROWS][COLUMNS];
    for (size_t i = 0; i < sizeof bits; i++)
        ((uint8_t *)bits)[i] = one_in(2);
    Tensor masks[] = {{DTYPE_BOOL, x.shape, bits[0]}, {DTYPE_BOOL, x.shape, bits[1]}};
    FOR_EACH_ISA {
        static Chain chain;
        chain_start(&chain);
        uint8_t inner = chain_add_leaf(&chain, &masks[0]),
                outer = chain_add_leaf(&chain, &masks[1]);
        uint8_t whole = chain_add_leaf(&chain, &x);
        BlockKernel *choose = move_kernels()->choose[4];
        Link first = {choose, x.dtype, 3, {inner, whole, chain_add_leaf(&chain, &across)}};
        Link second = {choose, x.dtype, 3, {inner, chain_add_leaf(&chain, &down), whole}};
        Link last = {choose, x.dtype, 3, {outer}};
        last.operands[1] = chain_add_link(&chain, first, 1);
        last.operands[2] = chain_add_link(&chain, second, 1);
        chain_add_link(&chain, last, 1);
        chain_close(&chain, &x.shape);

        Tensor chosen = wide(ROWS, COLUMNS);
        REQUIRE(tensor_allocate(&task, &chosen) && chain_fill(&task, &chain, &chosen));
        CHECK_MATRIX(chosen, bits[0][row][column] == bits[1][row][column] ? at(&x, row, column)
                             : bits[1][row][column]                       ? at(&across, 0, column)
                                                                          : at(&down, row, 0));
    }
    tensor_release(&across);
    tensor_release(&down);
    finish_with(&x);
}
