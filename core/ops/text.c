/* Ops that search strings, trim them and change their case. */
#include "core/base/spaces.h"
#include "core/drivers/common/work_counter.h"
#include "core/drivers/string/letter_case.h"
#include "core/ops/catalogue.h"
#include "core/ops/elementwise.h"
#include "core/runtime/pool.h"
#include "core/stream/map.h"

enum { INPUT, PART };
enum { CHARACTERS = 1, SIDE };

enum { AT_START, AT_END, ANYWHERE };

/* In UTF-8, bytes that match are whole characters that match. */
static bool has_part(Text text, Text part, int where) {
    if (part.length == 0 || part.length > text.length)
        return part.length == 0;
    if (where == ANYWHERE)
        return memmem(text.bytes, text.length, part.bytes, part.length) != NULL;
    const char *start = text.bytes + (where == AT_END ? text.length - part.length : 0);
    return *start == *part.bytes && memcmp(start, part.bytes, part.length) == 0;
}

static bool search_texts(void *context, size_t begin, size_t end) {
    const Call *call = context;
    const Text *texts = call_tensor(call, INPUT)->data;
    Text part = call->operands[PART].text;
    WorkCounter counter = {call->task};
    for (size_t i = begin; i < end; i++) {
        ((uint8_t *)call->outputs->data)[i] = has_part(texts[i], part, call->op->variant);
        if (!count_work(&counter, texts[i].length))
            return false;
    }
    return true;
}

static bool run_each(Call *call, bool (*run)(void *context, size_t begin, size_t end)) {
    return call_allocate(call, 0) &&
           parallel_for(call->task, tensor_count(call->outputs), grain_for(8), run, call);
}

static bool run_search(Call *call) {
    return run_each(call, search_texts);
}

static const char *const sides[] = {"both", "left", "right", NULL};
enum { BOTH, LEFT, RIGHT };

static bool is_stripped(const Call *call, Text character) {
    const Operand *given = &call->operands[CHARACTERS];
    return given->text.bytes ? has_part(given->text, character, ANYWHERE)
                             : is_unicode_space(utf8_take(character, &(size_t){0}));
}

static Text last_character(Text text) {
    size_t length = 1;
    while ((text.bytes[text.length - length] & 0xC0) == 0x80)
        length++;
    return (Text){text.bytes + text.length - length, length};
}

static bool strip_texts(void *context, size_t begin, size_t end) {
    const Call *call = context;
    int side = call->operands[SIDE].choice;
    size_t work = 1 + call->operands[CHARACTERS].text.length;
    WorkCounter counter = {call->task};
    for (size_t i = begin; i < end; i++) {
        Text text = ((const Text *)call_tensor(call, INPUT)->data)[i];
        while (side != RIGHT && text.length > 0 && count_work(&counter, work)) {
            size_t length = utf8_character_length(text);
            if (!is_stripped(call, (Text){text.bytes, length}))
                break;
            text = (Text){text.bytes + length, text.length - length};
        }
        while (side != LEFT && text.length > 0 && count_work(&counter, work) &&
               is_stripped(call, last_character(text)))
            text.length -= last_character(text).length;
        ((Text *)call->outputs->data)[i] = text;
        if (call->task->failed)
            return false;
    }
    return true;
}

static bool run_strip(Call *call) {
    return run_each(call, strip_texts);
}

static bool run_case(Call *call) {
    return call_allocate(call, 0) &&
           change_case(call->task, call_tensor(call, INPUT), (LetterCase)call->op->variant,
                       call->outputs, call->operands[INPUT].location);
}

#define SEARCH(op_name, where)                                                                     \
    .name = (op_name), .variant = (where), .dtypes = DTYPES_STRING, .infer = infer_elementwise,    \
    .run = run_search, .stream = stream_elementwise, .outputs = {{.dtype = DTYPE_BOOL}},           \
    .arguments = {{"input", ARG_VALUE, "The strings to search"},                                   \
                  {"part", ARG_TEXT, "What to look for, which is no pattern"}}
#define CASE(op_name, wanted)                                                                      \
    .name = (op_name), .variant = (wanted), .dtypes = DTYPES_STRING, .infer = infer_elementwise,   \
    .run = run_case, .stream = stream_elementwise,                                                 \
    .arguments = {{"input", ARG_VALUE, "The strings to change"}}

static const Op ops[] = {
    {
        SEARCH("string_starts_with", AT_START),
        .summary = "Whether each string starts with a text.",
        .example = JSON({"input" : [ "snow", "rain" ], "part" : "sn"}),
    },
    {
        SEARCH("string_ends_with", AT_END),
        .summary = "Whether each string ends with a text.",
        .example = JSON({"input" : [ "a.csv", "a.npy" ], "part" : ".csv"}),
    },
    {
        SEARCH("string_contains", ANYWHERE),
        .summary = "Whether a text is anywhere in each string.",
        .example = JSON({"input" : [ "attic", "roof" ], "part" : "tt"}),
    },
    {
        .name = "string_strip",
        .summary = "Each string without the white space, or the given characters, at its ends.",
        .example = JSON({"input" : [ " a b ", "c" ]}),
        .dtypes = DTYPES_STRING,
        .arguments =
            {
                {"input", ARG_VALUE, "The strings to trim"},
                {"characters", ARG_TEXT, "Those to remove, in any order",
                 .absent = "Unicode's white space"},
                {"side", ARG_CHOICE, "The ends to trim", .choices = sides,
                 .fallback = DEFAULT_TEXT("both")},
            },
        .infer = infer_elementwise,
        .run = run_strip,
        .stream = stream_elementwise,
    },
    {
        CASE("string_lower", CASE_LOWER),
        .summary =
            "Each string in lower case, as Unicode 15 has it. A dotted capital I, or a sigma "
            "that ends a word, is an error.",
        .example = JSON({"input" : [ "Rain", "FOG" ]}),
    },
    {
        CASE("string_upper", CASE_UPPER),
        .summary = "Each string in upper case, as Unicode 15 has it. A letter that would become "
                   "several, as a sharp s would, is an error.",
        .example = JSON({"input" : [ "Rain", "fog" ]}),
    },
};

const Family text_family = {"Searching and changing strings", ops, COUNT_OF(ops)};
