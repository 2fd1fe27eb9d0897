#include "core/drivers/string/substrings.h"

#include "core/drivers/common/work_counter.h"
#include "core/drivers/move/view.h"
#include "core/runtime/pool.h"

enum { TEXTS, POSITIONS, LENGTHS, OPERANDS };
enum { MAX_PIECES = 32 };

static bool continues_a_character(char byte) {
    return (byte & 0xC0) == 0x80;
}

/* A place in a text, `passed` characters from one of its ends. A walk to the next place starts from
 * it, so that cutting a long text at every position does not take quadratic time. */
typedef struct Bookmark {
    Text text;
    bool is_from_end;
    size_t at;
    int64_t passed; /* negative from the end */
} Bookmark;

/* Moves by up to `count` characters, and returns how many there were. */
static uint64_t walk_forward(Text text, size_t *at, uint64_t count) {
    size_t next = *at;
    uint64_t walked = 0;
    for (; walked < count && next < text.length; walked++)
        while (++next < text.length && continues_a_character(text.bytes[next]))
            continue;
    *at = next;
    return walked;
}

static uint64_t walk_back(Text text, size_t *at, uint64_t count) {
    size_t next = *at;
    uint64_t walked = 0;
    while (walked < count && next > 0)
        walked += !continues_a_character(text.bytes[--next]);
    *at = next;
    return walked;
}

static size_t seek(Bookmark *mark, Text text, int64_t position) {
    bool is_from_end = position < 0;
    if (mark->text.bytes != text.bytes || mark->text.length != text.length ||
        mark->is_from_end != is_from_end)
        *mark = (Bookmark){text, is_from_end, is_from_end ? text.length : 0, 0};
    uint64_t ahead = (uint64_t)position - (uint64_t)mark->passed;
    if (position >= mark->passed)
        mark->passed += (int64_t)walk_forward(text, &mark->at, ahead);
    else
        mark->passed -= (int64_t)walk_back(text, &mark->at, -ahead);
    return mark->at;
}

/* As unsigned, a negative length is longer than any text. */
static Text substring(Bookmark *mark, Text text, int64_t position, uint64_t length) {
    if (text.length == 0)
        return text;
    size_t begin = seek(mark, text, position), end = begin;
    if (length >= text.length - begin)
        end = text.length;
    else
        walk_forward(text, &end, length);
    return (Text){text.bytes + begin, end - begin};
}

typedef struct Cutting {
    Task *task;
    Text *results;
    View views[OPERANDS];
} Cutting;

static bool cut_piece(void *context, size_t begin, size_t end) {
    const Cutting *cutting = context;
    const View *views = cutting->views;
    const Text *texts = views[TEXTS].tensor->data;
    const int64_t *positions = views[POSITIONS].tensor->data;
    const uint64_t *lengths = views[LENGTHS].tensor->data;
    Cursor at[OPERANDS];
    for (int j = 0; j < OPERANDS; j++)
        cursor_start(&at[j], &views[j].axes, begin);
    WorkCounter counter = {cutting->task};
    Bookmark mark = {text_of("")};
    for (size_t i = begin; i < end; i++) {
        Text text = texts[at[TEXTS].offset];
        cutting->results[i] =
            substring(&mark, text, positions[at[POSITIONS].offset], lengths[at[LENGTHS].offset]);
        if (!count_work(&counter, text.length + sizeof text))
            return false;
        for (int j = 0; j < OPERANDS; j++)
            cursor_advance(&at[j]);
    }
    return true;
}

/* Each piece walks to its first place afresh, so their number is kept small. */
bool cut_texts(Task *task, const Tensor *texts, const Tensor *positions, const Tensor *lengths,
               Tensor *output) {
    const Shape *shape = &output->shape;
    Cutting cutting = {task,
                       output->data,
                       {view_broadcast(texts, shape), view_broadcast(positions, shape),
                        view_broadcast(lengths, shape)}};
    size_t count = tensor_count(output), grain = max_size(grain_for(16), count / MAX_PIECES);
    return parallel_for(task, count, grain, cut_piece, &cutting);
}
