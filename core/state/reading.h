/* The source behind {"variable": name, "column": ..., "slice": ...}: the value from before the
 * request. */
#pragma once

#include "core/drivers/move/slicing.h"
#include "core/state/stored_table.h"
#include "core/tensor/source.h"

typedef struct Reading {
    Source source; /* first, so that a Source * is a Reading *; unknown until it is loaded */
    Variable *variable;
    const Location *location;
    const char *column;      /* of a table, or NULL for a tensor */
    bool takes_every_column; /* then it has no `column`, and its `parts` do the reading */
    Text slice;              /* its `bytes` are NULL if there is none */
    const Location *slice_location;
    bool needs_elements; /* and not just their dtype and shape */
    DType unless_dtype;  /* they are not needed if they have this one */

    /* Then the source stays unknown, and nothing is loaded, if there is no such variable or column.
     * A table is no such variable unless a column is named. */
    bool may_be_missing;

    Tensor elements;       /* which may be lazy */
    Slicing *slicing;      /* what is left to do to them, if anything */
    struct Reading *parts; /* a list, with one for each column */
    struct Reading *next;
} Reading;

#define UNKNOWN_SOURCE ((Source){.shape.rank = UNKNOWN, .is_typed = true})

/* Once the variable's record is read: the variable or the column whose elements it reads. NULL if
 * there is none. */
Variable *reading_target(const Reading *reading);

/* As variable_find_in_memory, for all the elements that it needs. */
bool reading_find_in_memory(Cache *cache, const Reading *reading);

/* For a variable that exists: describes the source. */
bool reading_describe(Task *task, Reading *reading);

/* Once it is described: whether only a request that streams could use it. */
bool reading_must_stream(const Reading *reading);

/* For a program's, of a table. Which columns it uses is not known yet, so any that could never be
 * loaded makes it stream. */
bool reading_may_take_vast_column(const Reading *reading);

/* Fetches the elements that it needs, or makes them lazy. Harmless if it is not described. */
bool reading_load(Session *session, Reading *reading);

/* Lets go of what it has loaded, after which it is as it was before. */
void reading_release(Reading *reading);
