#include "api/codec/common/offers.h"

void option_list_extend(OptionList *list, Text text) {
    if (text.length > 0 && list->length + text.length <= sizeof list->bytes)
        memcpy(list->bytes + list->length, text.bytes, text.length);
    list->length += text.length;
}

void option_list_add(OptionList *list, Text text) {
    option_list_extend(list, text_of(list->length ? "," : ""));
    option_list_extend(list, text);
}

void option_list_add_cell(OptionList *list, Text cell) {
    bool is_quoted = memchr(cell.bytes, ',', cell.length) || memchr(cell.bytes, '"', cell.length);
    Text quote = text_of(is_quoted ? "\"" : "");
    option_list_add(list, quote);
    for (size_t i = 0; i < cell.length && list->length <= sizeof list->bytes; i++) {
        if (cell.bytes[i] == '"')
            option_list_extend(list, quote);
        option_list_extend(list, (Text){cell.bytes + i, 1});
    }
    option_list_extend(list, quote);
}

bool offer_list(Task *task, const char *option, const OptionList *list) {
    Text value = {list->bytes, list->length};
    if (value.length > 0 && value.length <= sizeof list->bytes && utf8_is_valid(value))
        task_offer(task, option, value.bytes, value.length);
    return false;
}

bool offer_word(Task *task, const char *option, const char *word) {
    task_offer(task, option, word, strlen(word));
    return false;
}

bool offer_count(Task *task, const char *option, size_t count) {
    Label digits = {""};
    label_append(&digits, "%zu", count);
    return offer_word(task, option, digits.text);
}
