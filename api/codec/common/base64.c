#include "api/codec/common/base64.h"

#include "core/runtime/pool.h"

#include <pthread.h>

enum { INVALID = 0xFF };

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static uint8_t values[256];
static pthread_once_t values_are_set = PTHREAD_ONCE_INIT;

static void invert_alphabet(void) {
    memset(values, INVALID, sizeof values);
    for (uint8_t i = 0; i < 64; i++)
        values[(uint8_t)alphabet[i]] = i;
    values['-'] = values['+'];
    values['_'] = values['/'];
}

/* The unit of both directions is a group: three bytes, or four characters. */
typedef struct Coding {
    uint8_t *to;
    const uint8_t *from;
} Coding;

static bool encode_groups(void *context, size_t begin, size_t end) {
    const Coding coding = *(Coding *)context;
    for (size_t group = begin; group < end; group++) {
        const uint8_t *from = coding.from + 3 * group;
        uint32_t bits = (uint32_t)(from[0] << 16 | from[1] << 8 | from[2]);
        for (size_t i = 0; i < 4; i++)
            coding.to[4 * group + i] = (uint8_t)alphabet[bits >> (18 - 6 * i) & 63];
    }
    return true;
}

static bool decode_groups(void *context, size_t begin, size_t end) {
    const Coding coding = *(Coding *)context;
    uint32_t seen = 0;
    for (size_t group = begin; group < end; group++) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 4; i++) {
            uint32_t value = values[coding.from[4 * group + i]];
            seen |= value;
            bits = bits << 6 | value;
        }
        for (size_t i = 0; i < 3; i++)
            coding.to[3 * group + i] = (uint8_t)(bits >> (16 - 8 * i));
    }
    return seen != INVALID;
}

bool base64_encode(Task *task, char *text, const void *bytes, size_t length) {
    size_t groups = length / 3, rest = length % 3;
    Coding coding = {(uint8_t *)text, bytes};
    if (rest > 0) {
        uint8_t last[3] = {0};
        memcpy(last, coding.from + 3 * groups, rest);
        encode_groups(&(Coding){coding.to + 4 * groups, last}, 0, 1);
        memset(text + 4 * groups + rest + 1, '=', 3 - rest);
    }
    return parallel_for(task, groups, PIECE_ELEMENTS, encode_groups, &coding);
}

static Text without_padding(Text text) {
    for (int i = 0; i < 2 && text.length > 0 && text.bytes[text.length - 1] == '='; i++)
        text.length--;
    return text;
}

size_t base64_decoded_length(Text text) {
    return without_padding(text).length * 3 / 4;
}

bool base64_check(Task *task, Text text, const Location *location) {
    pthread_once(&values_are_set, invert_alphabet);
    text = without_padding(text);
    for (size_t i = 0; i < text.length; i++)
        if (values[(uint8_t)text.bytes[i]] == INVALID)
            return task_fail(
                task, ERROR_BAD_VALUE, location,
                "b64 has the byte 0x%02X at offset %zu: expected base64, with no spaces "
                "or line breaks",
                (uint8_t)text.bytes[i], i);
    return text.length % 4 != 1 ||
           task_fail(task, ERROR_BAD_VALUE, location, "b64 ends in the middle of a byte");
}

bool base64_decode(Task *task, void *bytes, Text text, const Location *location) {
    pthread_once(&values_are_set, invert_alphabet);
    size_t length = without_padding(text).length, groups = length / 4, rest = length % 4;
    Coding coding = {bytes, (const uint8_t *)text.bytes};
    uint8_t last[4] = {'A', 'A', 'A', 'A'}, decoded[3];
    memcpy(last, coding.from + 4 * groups, rest);
    if (rest == 1 || !decode_groups(&(Coding){decoded, last}, 0, 1) ||
        !parallel_for(task, groups, PIECE_ELEMENTS, decode_groups, &coding)) {
        base64_check(task, text, location); /* to say why */
        return false;
    }
    memcpy(coding.to + 3 * groups, decoded, rest * 3 / 4);
    return true;
}
