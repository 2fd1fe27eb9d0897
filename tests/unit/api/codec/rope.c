#include "api/codec/common/rope.h"
#include "tests/support/check.h"
#include "tests/support/draft.h"
#include "tests/support/random.h"

#include <stdlib.h>

TEST(a_rope_keeps_its_pieces_in_order) {
    static char bytes[5000];
    random_bytes(bytes, sizeof bytes);
    Task task;
    task_start(&task, NULL, 0);
    Rope rope = {0};
    Draft expected = {0}, found = {0};
    for (size_t i = 0; i < 1000; i++) {
        Text text = {bytes + i, random_below(one_in(4) ? 4000 : 4)};
        if (one_in(10))
            rope_add_pieces(&task, &rope, 2)[random_below(2)] = text;
        else
            CHECK(rope_append(&task, &rope, text.bytes, text.length));
        draft_splice(&expected, expected.length, 0, text);
    }
    for (size_t i = 0; i < rope.count; i++)
        draft_splice(&found, found.length, 0, rope.pieces[i]);
    CHECK(text_equals(draft_text(&found), draft_text(&expected)));
    free(expected.bytes);
    free(found.bytes);
    task_finish(&task);
}
