/* The budget, buffers, idle pages and the arena. */
#include "core/runtime/budget.h"
#include "core/runtime/pages.h"
#include "core/tensor/tensor.h"
#include "tests/support/check.h"
#include "tests/support/random.h"

#include <stdalign.h>

TEST(budget_tells_never_from_not_now) {
    Task first, second;
    task_start(&first, NULL, 0);
    task_start(&second, NULL, 0);
    budget_set_limit(1000);
    CHECK(budget_charge(&first, 600));
    CHECK(!budget_charge(&second, 401) && second.error.code == ERROR_OVERLOADED);
    CHECK(!budget_charge(&first, 401) && first.error.code == ERROR_TOO_LARGE);
    CHECK(strstr(first.error.detail, "--max-memory"));
    CHECK(budget_used() == 600 && first.held == 600 && second.held == 0);

    task_clear_error(&second);
    CHECK(budget_charge(&second, 400) && budget_used() == 1000);
    budget_refund(&first, 600);
    budget_refund(&second, 400);
    CHECK(first.held == 0 && second.held == 0);
}

TEST(vast_sizes_do_not_wrap) {
    for (size_t less = 0; less < 200; less++) {
        Task task;
        task_start(&task, NULL, 0);
        Buffer *small = buffer_new(&task, 1);
        CHECK(!buffer_new(&task, SIZE_MAX - less) && !buffer_grow(small, SIZE_MAX - less));
        CHECK(!task_allocate_raw(&task, SIZE_MAX - less));
        CHECK(!task_allocate(&task, SIZE_MAX / 2 + less, 2));
        CHECK(task.error.code == ERROR_TOO_LARGE);
        buffer_release(small);
        task_finish(&task);
    }
}

TEST(a_buffer_is_charged_until_its_last_reference_goes) {
    static const size_t sizes[] = {0, 1, 128 * KIB - 1, 128 * KIB, 128 * KIB + 1, 3 * MIB};
    Task task;
    task_start(&task, NULL, 0);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Buffer *buffer = buffer_new(&task, sizes[i]);
        REQUIRE(buffer && buffer->size == sizes[i]);
        CHECK((uintptr_t)buffer->bytes % alignof(Text) == 0);
        memset(buffer->bytes, 1, sizes[i]);
        buffer->strings = buffer_new(&task, 10);
        buffer_release(buffer_retain(buffer));
        CHECK(task.held > sizes[i] && task.held == budget_used());
        buffer_release(buffer);
        CHECK(task.held == 0 && budget_used() == 0);
    }
}

TEST(growing_keeps_the_contents) {
    Task task;
    task_start(&task, NULL, 0);
    Buffer *buffer = buffer_new(&task, 0);
    size_t size = 0, wrong = 0;
    while (size < 4 * MIB) {
        size_t larger = size + 1 + random_below(size / 3 + 1);
        REQUIRE(buffer_grow(buffer, larger) && buffer->size == larger && task.held > larger);
        for (; size < larger; size++)
            ((uint8_t *)buffer->bytes)[size] = (uint8_t)(size % 251);
    }
    budget_set_limit(budget_used());
    CHECK(!buffer_grow(buffer, 2 * size) && buffer->size == size);
    for (size_t i = 0; i < size; i++)
        wrong += ((uint8_t *)buffer->bytes)[i] != i % 251;
    CHECK(wrong == 0);
    buffer_release(buffer);
}

TEST(a_disowned_buffer_outlives_its_task) {
    Task task;
    task_start(&task, NULL, 0);
    Buffer *buffer = buffer_new(&task, 1000);
    buffer->strings = buffer_new(&task, MIB);
    buffer_disown(buffer);
    task_finish(&task);
    CHECK(task.held == 0 && budget_used() > MIB + 1000);
    buffer_release(buffer);
    CHECK(task.held == 0);
}

TEST(pages_waste_little_and_are_reused) {
    for (size_t i = 0; i < 1000; i++) {
        size_t bytes = MIB + random_below(MIB << random_below(30)), size = pages_size_class(bytes);
        CHECK_THAT(size >= bytes && size - bytes <= bytes / 16 && pages_size_class(size) == size,
                   "%zu bytes get %zu", bytes, size);
    }
    char *block = pages_acquire(MIB, 0);
    *block = 'x';
    pages_release(block, MIB);
    block = pages_acquire(MIB, 0);
    CHECK(*block == 'x');
    pages_release(block, MIB);
    pages_trim(0, 1e300);
    block = pages_acquire(MIB, 0);
    CHECK(*block == 0);
    pages_release(block, MIB);
}

TEST(arena_blocks_are_zeroed_aligned_and_apart) {
    Task task;
    task_start(&task, NULL, 0);
    Text blocks[250];
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        size_t size = 1 + random_below((size_t)1 << random_below(21));
        char *bytes = task_allocate(&task, size, 1);
        REQUIRE(bytes && (uintptr_t)bytes % alignof(max_align_t) == 0);
        CHECK(bytes[0] == 0 && bytes[size - 1] == 0);
        blocks[i] = (Text){memset(bytes, (int)i, size), size};
    }
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        CHECK(blocks[i].bytes[0] == (char)i &&
              memcmp(blocks[i].bytes, blocks[i].bytes + 1, blocks[i].length - 1) == 0);
    task_finish(&task);
}

static Label cleaned;

static void clean(void *name) {
    label_append(&cleaned, "%s", (char *)name);
}

TEST(cleanups_run_newest_first_or_at_once) {
    Task task;
    task_start(&task, NULL, 0);
    CHECK(task_defer(&task, clean, "a") && task_defer(&task, clean, "b") && !cleaned.text[0]);
    task_finish(&task);
    task_start(&task, NULL, 0);
    budget_set_limit(0);
    CHECK(!task_defer(&task, clean, "c") && strcmp(cleaned.text, "bac") == 0);
}

TEST(a_view_keeps_its_buffer_alive) {
    Task task;
    task_start(&task, NULL, 0);
    Tensor base = {DTYPE_INT16, {1, {300001}}}, view = {DTYPE_INT16, {1, {1}}};
    REQUIRE(tensor_allocate(&task, &base) && tensor_fill(&task, &base, &(int16_t){-2}));
    tensor_view(&view, &base, 300000);
    tensor_release(&base);
    CHECK(budget_used() > 600000 && *(int16_t *)view.data == -2);
    tensor_release(&view);
}

TEST(tensors_past_a_limit_are_refused_before_any_allocation) {
    static const Shape shapes[] = {{1, {(1LL << 32) + 1}},
                                   {2, {1LL << 32, 1LL << 32}},
                                   {3, {INT64_MAX, 2, 0}},
                                   {1, {1 << 20}}};
    budget_set_limit(MIB);
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        Task task;
        task_start(&task, NULL, 0);
        CHECK(!tensor_allocate(&task, &(Tensor){DTYPE_INT16, shapes[i]}));
        CHECK(task.error.code == ERROR_TOO_LARGE && task.held == 0);
    }
}
