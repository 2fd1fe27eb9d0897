/* Feeding a program a table. It is bound as a source that only stands in for it, since it is no
 * tensor, and read when the program's feeds are. */
#pragma once

#include "api/bind/nodes.h"
#include "api/codec/table/table.h"

/* Whether a file could be a table, and so must not be opened until it is known what it feeds. */
bool may_be_table(const File *file);

/* Feeds a program's placeholder a table, if it takes the file or the value as one. `*is_table` says
 * whether it did. Without an annotation, a CSV is one if it has a header. */
bool feed_table_file(Binder *binder, const Node *placeholder, const File *file, bool *is_table);
bool feed_table_json(Binder *binder, const Node *placeholder, JsonValue json, bool *is_table);

bool is_table_feed(const Node *node);

/* The caller releases the columns. */
bool read_table_feed(Task *task, const Node *node, Columns *columns);
