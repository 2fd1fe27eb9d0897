/* Names of ops, arguments, dtypes and choices ignore letter case and underscores. */
#pragma once

#include "core/op/op.h"

bool name_is(Text given, const char *name);

/* The position of `given` in a list that ends with NULL, or -1. */
int name_position(Text given, const char *const *names);

enum { MAX_NAME_LENGTH = 128 };

/* Whether a variable or a graph may have the name. */
bool is_stored_name(Text name);

enum { MAX_NAMES_COMPARED = 2000 }; /* of a client's own, for one suggestion */

/* Finds the name that was meant by one that is unknown. Start it as `{given}`. */
typedef struct Suggestion {
    Text given;
    const char *nearest; /* NULL while none is near */
    size_t distance;
} Suggestion;

/* A name is near if what was given has a slip in three letters at most, and two in all, or is that
 * name cut short or with a little added at one end. */
void suggestion_consider(Suggestion *suggestion, const char *name);

/* " Did you mean \"axis\"?", or nothing if no name was near. The rest of the message must say what
 * is expected, or where to look. */
Label suggestion_label(const Suggestion *suggestion);

/* Starts a suggestion with every op. */
Suggestion suggest_op(Text given);

/* The suggestion among a list that ends with NULL. */
Label suggest_among(Text given, const char *const *names);

/* A list that ends with NULL, in words: "a, b or c". */
Label names_label(const char *const *names);

/* These fail at `location`, and say what is expected. */
bool find_op(Task *task, Text given, const Location *location, const Op **op);
bool find_dtype(Task *task, Text given, const Location *location, DType *dtype);
bool find_choice(Task *task, Text given, const Location *location, const char *name,
                 const char *const *choices, int *choice);

/* As find_dtype, but gives DTYPE_UNKNOWN where that fails. */
DType dtype_called(Text given);
