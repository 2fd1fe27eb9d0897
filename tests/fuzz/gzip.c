/* The input is a byte for the limit, and a stream. It is also packed, as if it were an answer. */
#include "api/codec/compression/gzip.h"

#include "tests/fuzz/fuzz.h"

/* The text is repeated, so that it is worth packing, and spans the packer's pieces. */
static void check_packing(Task *task, Text text, size_t copies) {
    Rope plain = {0}, packed = {0};
    Text *pieces = rope_add_pieces(task, &plain, copies), whole, file;
    for (size_t i = 0; pieces && i < copies; i++)
        pieces[i] = text;
    if (pieces && gzip_pack(task, &plain, &packed) && packed.count > 0 &&
        rope_join(task, &plain, &whole) && rope_join(task, &packed, &file)) {
        Buffer *expanded = gzip_expand(task, file, whole.length);
        INSIST(!expanded || text_equals(whole, (Text){expanded->bytes, expanded->size}),
               "%zu bytes", whole.length);
        buffer_release(expanded);
    }
    INSIST(!task->failed || strstr(task->error.detail, "--max-memory"), "%s", task->error.detail);
}

void fuzz(Text input) {
    Task task;
    task_start(&task, NULL, 0);
    size_t choice = take_byte(&input), limit = 1 + choice * choice * choice / 4;
    Buffer *expanded = gzip_expand(&task, input, limit);
    check_verdict(&task, expanded != NULL);
    INSIST(!expanded || expanded->size <= limit, "%zu bytes", expanded->size);
    buffer_release(expanded);
    task_clear_error(&task);
    if (input.length > 0)
        check_packing(&task, input, choice == UINT8_MAX ? 150 : 1 + choice % 4);
    task_finish(&task);
}
