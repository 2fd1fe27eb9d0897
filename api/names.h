/* Names of ops, arguments, dtypes and choices ignore letter case and underscores. */
#pragma once

#include "core/op.h"

bool name_is(Text given, const char *name);

/* The position of `given` in a list that ends with NULL, or -1. */
int name_position(Text given, const char *const *names);

enum { MOST_NAMES_COMPARED = 2000 }; /* of a client's own, for one suggestion */

/* Finds the nearest of several names to one that is unknown. Start it as `{given}`. */
typedef struct Suggestion {
    Text given;
    const char *nearest;
    size_t distance;
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *name);

/* For a name that is seldom meant: it counts only if what was given looks like a slip for it. */
void suggestion_consider_if_close(Suggestion *suggestion, const char *name);

/* " Did you mean \"axis\"?", or nothing if no name was considered. */
Label suggestion_label(const Suggestion *suggestion);

/* The same for a list that ends with NULL, and that list in words: "a, b or c". */
Label suggest_among(Text given, const char *const *names);
Label names_label(const char *const *names);

/* These fail with the nearest name, at `place`. */
bool find_op(Task *task, Text given, const Place *place, const Op **op);
bool find_dtype(Task *task, Text given, const Place *place, DType *dtype);
bool find_choice(Task *task, Text given, const Place *place, const char *name,
                 const char *const *choices, int *choice);
