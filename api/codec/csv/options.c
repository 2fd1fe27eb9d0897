#include "api/codec/csv/csv.h"
#include "api/names.h"
#include "core/number/read.h"

#include <ctype.h>

enum {
    DELIMITER,
    DECIMAL,
    HEADER,
    BLANK_ROWS,
    SKIP_ROWS,
    SKIP_FOOTER,
    HEADER_ROWS,
    COMMENT,
    MISSING,
    COLUMN,
    COLUMNS
};

const char *const csv_option_names[] = {"delimiter", "decimal",     "header",      "blank_rows",
                                        "skip_rows", "skip_footer", "header_rows", "comment",
                                        "missing",   "column",      "columns",     NULL};

typedef struct Word {
    const char *spelling;
    int meaning;
} Word;

/* Each option that is one of a few words. */
static const struct {
    Word words[13];
    const char *expected;
} vocabularies[] = {
    [DELIMITER] = {{{",", ','},
                    {"comma", ','},
                    {";", ';'},
                    {"semicolon", ';'},
                    {"\t", '\t'},
                    {"\\t", '\t'},
                    {"tab", '\t'},
                    {"|", '|'},
                    {"pipe", '|'},
                    {" ", ' '},
                    {"space", ' '}},
                   "comma, semicolon, tab, pipe or space"},
    [DECIMAL] = {{{".", '.'}, {"point", '.'}, {"dot", '.'}, {",", ','}, {"comma", ','}},
                 "point or comma"},
    [HEADER] = {{{"true", STATED_YES}, {"", STATED_YES}, {"false", STATED_NO}}, "true or false"},
    [BLANK_ROWS] = {{{"keep", STATED_YES}, {"skip", STATED_NO}}, "keep or skip"},
};

static bool refuse(Task *task, int option, Text value, const char *expected) {
    const char *name = csv_option_names[option];
    return task_fail(task, ERROR_BAD_VALUE, location_key(task, NULL, name),
                     "%s is \"%s\": expected %s", name, text_label(value).text, expected);
}

static bool set_word(Task *task, CsvOptions *options, int option, Text value) {
    const Word *word = vocabularies[option].words;
    while (word->spelling && !name_is(value, word->spelling))
        word++;
    if (option == DELIMITER || option == DECIMAL)
        *(option == DELIMITER ? &options->delimiter : &options->decimal) = (char)word->meaning;
    else
        *(option == HEADER ? &options->header : &options->keeps_blank_rows) = (Stated)word->meaning;
    return word->spelling || refuse(task, option, value, vocabularies[option].expected);
}

static bool set_count(Task *task, StatedCount *count, int option, Text value) {
    uint32_t rows = 0;
    bool fits = number_read(&rows, DTYPE_UINT32, value, false) == FITS;
    *count = (StatedCount){true, rows};
    return fits || refuse(task, option, value, "a number of rows, from 0");
}

/* It implies `header`, which comes before it among the options. */
static bool set_header_rows(Task *task, CsvOptions *options, Text value) {
    Stated header = options->header;
    if (!set_count(task, &options->header_rows, HEADER_ROWS, value))
        return false;
    options->header = options->header_rows.rows ? STATED_YES : STATED_NO;
    return !header || header == options->header ||
           refuse(task, HEADER_ROWS, value,
                  header == STATED_YES ? "1 or more, as header is true" : "0, as header is false");
}

static bool set_comment(Task *task, CsvOptions *options, Text value) {
    bool is_mark = value.length >= 1 && value.length <= 4;
    for (size_t i = 0; is_mark && i < value.length; i++)
        is_mark = isgraph((unsigned char)value.bytes[i]) && value.bytes[i] != '"';
    options->comment = name_is(value, "none") ? text_of("") : value;
    return is_mark || refuse(task, COMMENT, value, "none, or up to 4 characters such as %23 for #");
}

bool csv_set_option(Task *task, CsvOptions *options, int option, Text value) {
    if (option < SKIP_ROWS)
        return set_word(task, options, option, value);
    if (option == HEADER_ROWS)
        return set_header_rows(task, options, value);
    if (option == COMMENT)
        return set_comment(task, options, value);
    if (option == MISSING) {
        options->missing = value;
        return true;
    }
    if (option < COLUMN)
        return set_count(task, option == SKIP_ROWS ? &options->skip_rows : &options->skip_footer,
                         option, value);
    if (options->column.bytes || options->columns.bytes)
        return task_fail(task, ERROR_BAD_VALUE, location_key(task, NULL, csv_option_names[option]),
                         "both column and columns are given: expected column=a for a vector, or "
                         "columns=a,b for a matrix");
    *(option == COLUMN ? &options->column : &options->columns) = value;
    return value.length > 0 ||
           refuse(task, option, value, "a name from the header, or a position from 0");
}
