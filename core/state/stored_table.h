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
    return name_map_find(&variable->columns_by_name, name);
}

/* Each fails, with advice, unless a variable that exists is of its kind. */
bool check_is_table(Task *task, const Variable *variable, const Location *location);
bool check_is_tensor(Task *task, const Variable *variable, const Location *location);

/* Fails, and lists the columns that the table does have. */
bool fail_no_column(Task *task, const Variable *table, const char *name, const Location *location);

/* A copy of columns that are only described. */
bool columns_copy_layout(Task *task, const Columns *columns, Columns *copy);

/* table_stage.c: stages the one change of a loaded variable that `is_written_as_table`. It shares
 * the tensors. */
bool table_stage_replacement(Task *task, Variable *table, const Columns *columns);

/* table_stage.c: as table_stage_replacement, but adds the rows to any that there are, and keeps no
 * more than the last `keep_last`. For a table that exists, `rows` has its columns, in order. One
 * whose dtype table_widened_layout has changed must have been loaded, and is converted. */
bool table_stage_append(Task *task, Variable *table, const Columns *rows, int64_t keep_last);

/* table_widen.c: describes a table's columns, where those named in `dtypes` have the dtype given
 * there. Fails at `location` unless that is their own, or a wider one. */
bool table_widened_layout(Task *task, const Variable *table, const Columns *dtypes,
                          const Location *location, Columns *layout);

/* table_widen.c: converts a column's elements to such a dtype, and fails if any would change. The
 * caller releases `widened`, after a failure too. */
bool column_widen(Task *task, const Column *column, DType dtype, Tensor *widened);
