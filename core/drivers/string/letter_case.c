#include "core/drivers/string/letter_case.h"

#include "core/drivers/common/piece_starts.h"
#include "core/drivers/common/work_counter.h"
#include "core/drivers/string/case_tables.h"
#include "core/runtime/pool.h"

enum { CAPITAL_SIGMA = 0x3A3, ASCII_END = 0x80 };

static const CaseRun *find_run(LetterCase wanted, uint32_t code) {
    const CaseRun *runs = wanted == CASE_LOWER ? to_lower : to_upper;
    size_t low = 0, high = wanted == CASE_LOWER ? COUNT_OF(to_lower) : COUNT_OF(to_upper);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (code > runs[middle].last)
            low = middle + 1;
        else if (code < runs[middle].first)
            high = middle;
        else
            return (code - runs[middle].first) % runs[middle].stride == 0 ? &runs[middle] : NULL;
    }
    return NULL;
}

/* A sigma that ends a word has a lower case of its own. */
static bool is_before_letter(Text text, size_t at) {
    uint32_t code = at < text.length ? utf8_take(text, &at) : 0;
    return find_run(CASE_LOWER, code) || find_run(CASE_UPPER, code);
}

/* The other case of the character beyond ASCII at `*at`, which it moves past. 0 if it has no one.
 */
static uint32_t take_changed(Text text, size_t *at, LetterCase wanted) {
    uint32_t code = utf8_take(text, at);
    const CaseRun *run = find_run(wanted, code);
    if (run && (run->shift == 0 || (code == CAPITAL_SIGMA && !is_before_letter(text, *at))))
        return 0;
    return run ? code + (uint32_t)run->shift : code;
}

typedef struct Changing {
    Task *task;
    const Text *texts;
    LetterCase wanted;
    Tensor *output;
    const Location *location;
    PieceStarts pieces;
} Changing;

static size_t measure(const void *context, size_t begin, size_t end) {
    const Changing *job = context;
    WorkCounter counter = {job->task};
    size_t total = 0;
    char room[4];
    for (size_t i = begin; i < end && count_work(&counter, job->texts[i].length); i++) {
        Text text = job->texts[i];
        for (size_t at = 0; at < text.length;) {
            if ((uint8_t)text.bytes[at] < ASCII_END)
                total++, at++;
            else
                total += (size_t)(utf8_put(room, take_changed(text, &at, job->wanted)) - room);
        }
    }
    return total;
}

/* NULL on failure. */
static char *write_text(const Changing *job, Text text, char *out) {
    uint8_t first = job->wanted == CASE_LOWER ? 'A' : 'a';
    for (size_t at = 0; at < text.length;) {
        uint8_t byte = (uint8_t)text.bytes[at];
        if (byte < ASCII_END) {
            *out++ = (char)((uint8_t)(byte - first) <= 'Z' - 'A' ? byte ^ ('a' - 'A') : byte);
            at++;
            continue;
        }
        size_t start = at;
        uint32_t code = take_changed(text, &at, job->wanted);
        if (code == 0) {
            task_record_error(
                job->task, ERROR_BAD_VALUE, job->location,
                "the other case of \"%.*s\" in \"%s\" is not always the same one character",
                (int)(at - start), text.bytes + start, text_label(text).text);
            return NULL;
        }
        out = utf8_put(out, code);
    }
    return out;
}

static bool write_piece(void *context, size_t begin, size_t end) {
    const Changing *job = context;
    WorkCounter counter = {job->task};
    char *next = job->output->buffer->strings->bytes;
    next += piece_start(&job->pieces, begin);
    for (size_t i = begin; i < end; i++) {
        char *start = next;
        if (!count_work(&counter, job->texts[i].length) ||
            !(next = write_text(job, job->texts[i], start)))
            return false;
        ((Text *)job->output->data)[i] = (Text){start, (size_t)(next - start)};
    }
    return true;
}

bool change_case(Task *task, const Tensor *texts, LetterCase wanted, Tensor *output,
                 const Location *location) {
    Changing job = {task, texts->data, wanted, output, location};
    size_t count = tensor_count(output), grain = grain_for(16);
    if (!measure_pieces(task, count, grain, measure, &job, &job.pieces) || !task_continues(task))
        return false;
    output->buffer->strings = buffer_new(task, job.pieces.total);
    return output->buffer->strings && parallel_for(task, count, grain, write_piece, &job);
}
