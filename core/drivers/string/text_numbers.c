#include "core/drivers/string/text_numbers.h"

#include "core/drivers/common/work_counter.h"
#include "core/number/read.h"
#include "core/runtime/pool.h"

#include <assert.h>
#include <ctype.h>

/* Room for any double written out in full. A longer number must keep to JSON's grammar. */
enum { MAX_RESPELLED_LENGTH = 2048 };

static Text trimmed(Text text) {
    while (text.length > 0 && isspace((unsigned char)text.bytes[text.length - 1]))
        text.length--;
    while (text.length > 0 && isspace((unsigned char)text.bytes[0]))
        text = (Text){text.bytes + 1, text.length - 1};
    return text;
}

static bool is_word(Text text, const char *word) {
    return text_equals_in_any_case(text, text_of(word));
}

static bool is_digit_at(Text text, size_t at) {
    return at < text.length && isdigit((unsigned char)text.bytes[at]);
}

/* The JSON for a number that is written more freely. What is no number stays none. `text` is not
 * empty, and `room` holds one byte more. */
static Text respelled(Text text, char *room) {
    bool is_negative = text.bytes[0] == '-';
    size_t at = is_negative || text.bytes[0] == '+', length = 0;
    Text magnitude = {text.bytes + at, text.length - at};
    if (is_word(magnitude, "nan"))
        return text_of("NaN");
    if (is_word(magnitude, "inf") || is_word(magnitude, "infinity"))
        return text_of(is_negative ? "-Infinity" : "Infinity");

    if (is_negative)
        room[length++] = '-';
    if (!is_digit_at(text, at)) {
        if (!is_digit_at(text, at + 1) || text.bytes[at] != '.')
            return text;
        room[length++] = '0';
    }
    while (text.bytes[at] == '0' && is_digit_at(text, at + 1))
        at++;
    while (is_digit_at(text, at))
        room[length++] = text.bytes[at++];
    at += at < text.length && text.bytes[at] == '.' && !is_digit_at(text, at + 1) &&
          (at + 1 == text.length || text.bytes[at + 1] != '.');
    memcpy(room + length, text.bytes + at, text.length - at);
    return (Text){room, length + text.length - at};
}

static Fit read_freely(void *element, DType dtype, Text text) {
    text = trimmed(text);
    if (text.length == 0)
        return FIT_NOT_A_NUMBER;
    Fit fit = number_read(element, dtype, text, false);
    if (fit != FIT_NOT_A_NUMBER || text.length > MAX_RESPELLED_LENGTH)
        return fit;
    char room[MAX_RESPELLED_LENGTH + 1];
    return number_read(element, dtype, respelled(text, room), false);
}

typedef struct Parsing {
    Task *task;
    const Text *texts;
    Tensor *output;
} Parsing;

static Fit read_one(const Parsing *parsing, size_t at) {
    return read_freely(tensor_at(parsing->output, at), parsing->output->dtype, parsing->texts[at]);
}

/* Returns the offset that it stopped at. */
static size_t read_while_fitting(const Parsing *parsing, size_t begin, size_t end) {
    WorkCounter counter = {parsing->task};
    while (begin < end && count_work(&counter, parsing->texts[begin].length + 16) &&
           read_one(parsing, begin) == FITS)
        begin++;
    return begin;
}

static bool read_piece(void *parsing, size_t begin, size_t end) {
    return read_while_fitting(parsing, begin, end) == end;
}

static Label expectation(Text text, DType dtype) {
    Element element;
    Fit fit = read_freely(&element, dtype, text);
    Label label = {""};
    if (fit == FIT_NOT_A_NUMBER)
        label_append(&label, "a number, such as \"-1.5e3\"");
    else if (fit == FIT_NOT_WHOLE)
        label_append(&label, "a whole number for %s", dtype_name(dtype));
    else if (dtype_in(dtype, DTYPES_FLOAT))
        label_append(&label, "a number within the range of %s", dtype_name(dtype));
    else
        label_append(&label, "%" PRId64 " to %" PRIu64 " for %s", dtype_traits[dtype].lowest,
                     dtype_traits[dtype].highest, dtype_name(dtype));
    static const DType widest[] = {DTYPE_INT64, DTYPE_UINT64, DTYPE_FLOAT64};
    size_t i = dtype_in(dtype, DTYPES_FLOAT) ? COUNT_OF(widest) - 1 : 0;
    while (i < COUNT_OF(widest) && read_freely(&element, widest[i], text) != FITS)
        i++;
    if (i < COUNT_OF(widest))
        label_append(&label, ". Give a \"dtype\" that holds it, such as %s", dtype_name(widest[i]));
    return label;
}

bool texts_to_numbers(Task *task, const Tensor *texts, Tensor *output, const Location *location) {
    assert(texts->dtype == DTYPE_STRING && output->dtype != DTYPE_STRING);
    Parsing parsing = {task, texts->data, output};
    size_t count = tensor_count(texts);
    if (parallel_for(task, count, grain_for(32), read_piece, &parsing))
        return true;
    size_t odd = read_while_fitting(&parsing, 0, count);
    return task_continues(task) &&
           task_fail(task, ERROR_BAD_VALUE, location, "found \"%s\" at position %s: expected %s",
                     text_label(parsing.texts[odd]).text, position_label(&texts->shape, odd).text,
                     expectation(parsing.texts[odd], output->dtype).text);
}
