/* A stored table is one record, and so has one version. Each of its columns is kept, loaded and
 * cached as a vector variable would be, under the name that column_stream_name gives. */
#pragma once

#include "core/state/variable.h"

static inline bool variable_is_table(const Variable *variable) {
    return head_is_table(&variable->head);
}

/* "TABLE/POSITION", which no variable can be called. NULL on failure. */
const char *column_stream_name(Task *task, const char *table, size_t position);

/* Gives a variable whose head is read its `columns`, if it is a table. */
bool table_open_columns(Task *task, Variable *variable);

/* One of `columns`, or NULL if the variable has none of that name. */
static inline Variable *table_find_column(const Variable *variable, const char *name) {
    return table_find(&variable->columns_by_name, name);
}

/* Each fails, with advice, unless a variable that exists is of its kind. */
bool check_is_table(Task *task, const Variable *variable, const Location *location);
bool check_is_tensor(Task *task, const Variable *variable, const Location *location);

/* Fails, and lists the columns that the table does have. */
bool fail_no_column(Task *task, const Variable *table, const char *name, const Location *location);

/* table_stage.c: each stages the one change of a loaded variable that `is_written_as_table`, and
 * shares the tensors. The second matches columns by name, creates the table if need be, and then
 * keeps no more than the last `keep_last` rows. */
bool table_stage_replacement(Task *task, Variable *table, const Columns *columns);
bool table_stage_append(Task *task, Variable *table, const Columns *rows, int64_t keep_last);
