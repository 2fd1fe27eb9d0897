/* Chains of ops that move elements, on lazy tensors. every_op/ tries each op alone. */
#include "api/names.h"
#include "core/arguments/dimensions.h"
#include "core/stream/stream.h"
#include "tests/support/check.h"
#include "tests/support/draft.h"
#include "tests/support/random.h"
#include "tests/unit/api/streamed.h"

#include <stdlib.h>

/* JSON for a tensor, and its shape. */
typedef struct Expression {
    Draft text;
    Shape shape;
} Expression;

static void print_dims(Draft *draft, const int64_t *dims, int count) {
    draft_print(draft, "%s", dims_label(dims, (size_t)count).text);
}

static Expression counting(Shape shape, bool as_text) {
    Expression made = {.shape = shape};
    draft_print(&made.text, "{\"dtype\":\"%s\",\"shape\":%s,\"data\":[",
                as_text ? "string" : "int32", shape_label(&shape).text);
    for (size_t i = 0; i < shape_count(&shape); i++)
        draft_print(&made.text, as_text ? "%s\"%zu\"" : "%s%zu", i ? "," : "", i);
    draft_print(&made.text, "]}");
    return made;
}

/* Leaves the op's object open, for its further arguments. */
static void wrap(Expression *expression, const char *op, const char *argument) {
    Label start = {""};
    label_append(&start, "{\"op\":\"%s\",\"%s\":%s", op, argument,
                 strcmp(argument, "values") == 0 ? "[" : "");
    draft_splice(&expression->text, 0, 0, text_of(start.text));
}

static void add_slice(Expression *expression) {
    Shape *shape = &expression->shape, sliced = {0};
    wrap(expression, "index", "input");
    draft_print(&expression->text, ",\"slice\":\"");
    for (int i = 0; i < shape->rank; i++) {
        int size = (int)shape->dims[i], step = one_in(2) ? 1 : random_between(1, 3);
        int start = one_in(2) ? 0 : random_between(0, size / 2);
        if (one_in(8)) {
            draft_print(&expression->text, "%d,", start);
            continue;
        }
        bool descends = one_in(4);
        draft_print(&expression->text, "%d::%d,", descends ? size - 1 - start : start,
                    descends ? -step : step);
        sliced.dims[sliced.rank++] = (size - start + step - 1) / step;
    }
    draft_print(&expression->text, "None\"}");
    sliced.dims[sliced.rank++] = 1;
    *shape = sliced;
}

static void add_reshape(Expression *expression) {
    Shape shape = {0};
    size_t left = shape_count(&expression->shape);
    for (int tries = random_between(0, 8); tries > 0 && shape.rank < 3; tries--) {
        size_t size = 1 + random_below(6);
        if (left % size == 0) {
            shape.dims[shape.rank++] = (int64_t)size;
            left /= size;
        }
    }
    expression->shape = shape_inserted(&shape, random_between(0, shape.rank), (int64_t)left);
    wrap(expression, "reshape", "tensor");
    draft_print(&expression->text, ",\"shape\":%s}", shape_label(&expression->shape).text);
}

static void add_transpose(Expression *expression) {
    Shape before = expression->shape;
    int64_t axes[MAX_RANK] = {0};
    for (int i = 0; i < before.rank; i++) {
        int other = random_between(0, i);
        axes[i] = axes[other];
        axes[other] = i;
    }
    for (int i = 0; i < before.rank; i++)
        expression->shape.dims[i] = before.dims[axes[i]];
    wrap(expression, "transpose", "x");
    draft_print(&expression->text, ",\"perm\":");
    print_dims(&expression->text, axes, before.rank);
    draft_print(&expression->text, "}");
}

static void add_gather(Expression *expression) {
    int axis = random_between(0, expression->shape.rank - 1), count = random_between(1, 12);
    int64_t indices[12], *size = &expression->shape.dims[axis];
    bool ascends = one_in(2);
    for (int i = 0; i < count; i++)
        indices[i] = ascends ? i * *size / count : (int64_t)random_below((size_t)*size);
    *size = count;
    wrap(expression, "gather", "params");
    draft_print(&expression->text, ",\"axis\":%d,\"indices\":", axis);
    print_dims(&expression->text, indices, count);
    draft_print(&expression->text, "}");
}

static void add_concat(Expression *expression, bool as_text) {
    int axis = random_between(0, expression->shape.rank - 1);
    Shape shape = expression->shape;
    shape.dims[axis] = random_between(0, 3);
    expression->shape.dims[axis] += shape.dims[axis];
    Expression other = counting(shape, as_text);
    wrap(expression, "concat", "values");
    draft_print(&expression->text, ",%s],\"axis\":%d}", other.text.bytes, axis);
    free(other.text.bytes);
}

static void add_roll(Expression *expression) {
    int last = expression->shape.rank - 1;
    int64_t shifts[] = {random_between(-20, 20), random_between(-3, 3)};
    int64_t axes[] = {random_between(0, last), random_between(0, last)};
    wrap(expression, "roll", "input");
    draft_print(&expression->text, ",\"shift\":%s,\"axis\":%s}", dims_label(shifts, 2).text,
                dims_label(axes, 2).text);
}

static void add_tile(Expression *expression) {
    Shape multiples = expression->shape;
    for (int i = 0; i < multiples.rank; i++) {
        multiples.dims[i] = shape_count(&expression->shape) < 300 ? random_between(1, 3) : 1;
        expression->shape.dims[i] *= multiples.dims[i];
    }
    wrap(expression, "tile", "input");
    draft_print(&expression->text, ",\"multiples\":%s}", shape_label(&multiples).text);
}

static void add_repeat(Expression *expression) {
    int axis = random_between(0, expression->shape.rank - 1), copies = random_between(1, 3);
    expression->shape.dims[axis] *= copies;
    wrap(expression, "repeat", "input");
    draft_print(&expression->text, ",\"repeats\":%d,\"axis\":%d}", copies, axis);
}

static void add_pad(Expression *expression) {
    static const char *const modes[] = {"constant", "reflect", "symmetric"};
    const char *mode = RANDOM_ITEM(modes);
    wrap(expression, "pad", "tensor");
    draft_print(&expression->text, ",\"mode\":\"%s\",\"paddings\":[", mode);
    for (int i = 0; i < expression->shape.rank; i++) {
        int64_t *size = &expression->shape.dims[i];
        int most = (int)*size - (strcmp(mode, "reflect") == 0);
        most = shape_count(&expression->shape) < 300 ? most : 0;
        int before = random_between(0, most), after = random_between(0, most);
        draft_print(&expression->text, "%s[%d,%d]", i ? "," : "", before, after);
        *size += before + after;
    }
    draft_print(&expression->text, "]}");
}

static void add_move(Expression *expression, bool as_text) {
    static void (*const moves[])(Expression *) = {add_slice,     add_reshape, add_reshape,
                                                  add_transpose, add_gather,  add_roll,
                                                  add_tile,      add_repeat,  add_pad};
    if (one_in(6))
        add_concat(expression, as_text);
    else
        RANDOM_ITEM(moves)(expression);
}

static Streaming identity_of(const Expression *expression, Draft *body, size_t block) {
    Task task;
    task_start(&task, NULL, 0);
    Streaming streaming = {.block = block};
    REQUIRE(find_op(&task, text_of("identity"), NULL, &streaming.op));
    task_finish(&task);
    draft_print(body, "{\"input\":%s}", expression->text.bytes);
    streaming.body = body->bytes;
    return streaming;
}

TEST(chains_of_moves_give_what_they_do_in_memory) {
    for (size_t round = 0; round < test_rounds(2500); round++) {
        Shape shape = {random_between(1, 3)};
        for (int i = 0; i < shape.rank; i++)
            shape.dims[i] = random_between(1, shape.rank == 1 ? 120 : 9);
        bool as_text = one_in(4);
        Expression expression = counting(shape, as_text);
        for (int moves = random_between(1, 5); moves > 0; moves--)
            add_move(&expression, as_text);
        Draft body = {0};
        Streaming streaming = identity_of(&expression, &body, 1 + random_below(20));
        streaming.is_tiled = one_in(2);
        forced_kept_size = one_in(3) ? 0 : (size_t)1 << random_between(3, 10);
        CHECK_THAT(streaming_agrees(&streaming) && streaming.was_answered, "%s\n    %s",
                   streaming.fault, body.bytes);
        free(body.bytes);
        free(expression.text.bytes);
    }
    forced_kept_size = 0;
}

TEST(a_slice_of_a_chain_reads_only_its_own_elements) {
    Expression expression = counting((Shape){3, {20, 10, 10}}, false);
    wrap(&expression, "negative", "x");
    draft_print(&expression.text, "}");
    wrap(&expression, "transpose", "x");
    draft_print(&expression.text, "}");
    wrap(&expression, "index", "input");
    draft_print(&expression.text, ",\"slice\":\"3, 4\"}");
    Draft body = {0};
    Streaming streaming = identity_of(&expression, &body, 8);
    CHECK_THAT(streaming_agrees(&streaming), "%s", streaming.fault);
    CHECK(streaming.elements_read == 20);
    free(body.bytes);
    free(expression.text.bytes);
}
