/* CSV as spreadsheets save it. docs/csv.md states the rules. */
#pragma once

#include "api/codec/common/rope.h"
#include "core/tensor/source.h"

/* What the client may leave for the file to show. */
typedef enum Stated { UNSTATED, STATED_NO, STATED_YES } Stated;

typedef struct StatedCount {
    bool is_stated;
    size_t rows;
} StatedCount;

/* A table needs names, so fewer first rows are in doubt. */
typedef enum CsvPurpose { CSV_FOR_TENSOR, CSV_FOR_EITHER, CSV_FOR_TABLE } CsvPurpose;

/* All zeros leaves everything to the file. */
typedef struct CsvOptions {
    char delimiter, decimal;
    Stated header, keeps_blank_rows;
    StatedCount skip_rows, skip_footer, header_rows;
    Text column, columns, missing;
    Text comment;           /* empty, but not NULL, if the client said that there are none */
    bool nonfinite_is_null; /* in an answer, NaN and the infinities are empty cells */
    CsvPurpose purpose;
} CsvOptions;

/* options.c: the names of the query options, ended by NULL. The first few also apply to answers. */
enum { CSV_ANSWER_OPTIONS = 2, CSV_OPTIONS = 11 };
extern const char *const csv_option_names[CSV_OPTIONS + 1];

/* options.c: reads the option at that position. It borrows `value`. */
bool csv_set_option(Task *task, CsvOptions *options, int option, Text value);

/* source.c: a literal, which borrows `file`. NULL on failure. */
Source *csv_source(Task *task, Text file, const CsvOptions *options);

/* delimiter.c: whether a text that should have been JSON starts as CSV does. */
bool csv_is_likely(Text text);

/* write.c: quotes a text, so that no spreadsheet runs it, in at most csv_text_room bytes. It
 * returns the end. */
char *csv_put_text(char *out, Text text);

static inline size_t csv_text_room(Text text) {
    return 2 * text.length + sizeof "\"'\"";
}

static inline char csv_answer_delimiter(const CsvOptions *options) {
    return (char)(options->delimiter ? options->delimiter : options->decimal == ',' ? ';' : ',');
}

/* write.c: appends a file. */
bool csv_write_tensor(Task *task, Rope *rope, const Tensor *tensor, const CsvOptions *options);
