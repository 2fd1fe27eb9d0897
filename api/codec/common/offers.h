/* What a refusal of a file offers: values of the reader's options, each of which settles the doubt.
 * The message words them for a person, and may cut them short. These are whole, for a program.
 *
 * Each function follows the failure that it belongs to, and is false. */
#pragma once

#include "core/base/text.h"
#include "core/runtime/task.h"

/* A value that lists items between commas. One that outgrows it would hardly fit in a URL, and is
 * not offered. */
typedef struct OptionList {
    size_t length; /* past the room once it has outgrown it */
    char bytes[16 * KIB];
} OptionList;

/* Ends the last item, if there is one, and adds to the next. */
void option_list_add(OptionList *list, Text text);
void option_list_extend(OptionList *list, Text text);

/* Adds an item in quotes if it needs them, as a CSV's cell does. */
void option_list_add_cell(OptionList *list, Text cell);

bool offer_list(Task *task, const char *option, const OptionList *list);
bool offer_word(Task *task, const char *option, const char *word);
bool offer_count(Task *task, const char *option, size_t count);
