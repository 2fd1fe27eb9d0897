/* The formats' own readers, for read.c. Each takes the steps of draft.h. */
#pragma once

#include "api/codec/table/draft.h"
#include "api/codec/table/table.h"

/* read_csv.c: the text is UTF-8, where it is read as text. */
bool read_csv_table(Task *task, Text text, const FormatOptions *options, Columns *columns);

/* records.c: the lexer's text from `begin` up to `end` is an array of objects, or objects one after
 * another. */
bool read_records(const Lexer *lexer, size_t begin, size_t end, const TableOptions *options,
                  Columns *columns);

/* typed.c: {"columns": {...}}, and the inner object alone. */
bool read_typed_table(JsonValue json, const TableOptions *options, Columns *columns);
bool read_bare_columns(JsonValue json, const TableOptions *options, Columns *columns);
