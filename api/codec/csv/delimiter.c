/* Which character separates the cells. */
#include "api/codec/csv/sheet.h"

#include <ctype.h>

/* On a tie the earlier wins, as a comma is the likeliest to be a part of a cell. */
static const char delimiters[] = {'\t', ';', ','};

/* How a table's first rows come out with one delimiter. */
typedef struct Trial {
    size_t counts[MOST_SAMPLED], rows;
    size_t split_rows;
    size_t flaws; /* misquoted rows, and rows with another delimiter left in their text */
} Trial;

static bool holds_delimiter(const Rows *rows) {
    for (size_t i = 0; i < rows->extent; i++) {
        Text cell = rows_cell(rows, i);
        for (size_t j = 0; j < COUNT_OF(delimiters); j++)
            if (memchr(cell.bytes, delimiters[j], cell.length) && cell_kind(cell) == CELL_TEXT)
                return true;
    }
    return false;
}

/* A misquoted row may be skipped, unless there is no telling where it ends. */
static bool skip_rows(Rows *rows, size_t count) {
    while (rows->number < count && rows_next(rows))
        if (rows->is_misquoted && rows->spans_lines)
            return false;
    return true;
}

static bool try_delimiter(const Sheet *sheet, char delimiter, Trial *trial) {
    Rows rows;
    rows_open(&rows, sheet->task, sheet->table, delimiter);
    skip_rows(&rows, sheet->options.skip_rows.rows);
    *trial = (Trial){0};
    for (size_t bytes = 0; !sample_is_full(trial->rows, bytes) && rows_next_filled(&rows);
         bytes += rows.text.length) {
        trial->counts[trial->rows++] = rows.count;
        trial->split_rows += rows.count > 1;
        trial->flaws += rows.is_misquoted ? 2 : holds_delimiter(&rows);
    }
    return rows_close(&rows);
}

/* The rows that are not as wide as most. */
static size_t odd_rows(const Trial *trial) {
    size_t most = 0;
    for (size_t i = 0; i < trial->rows; i++) {
        size_t alike = 0;
        for (size_t j = 0; j < trial->rows; j++)
            alike += trial->counts[j] == trial->counts[i];
        most = trial->counts[i] > 1 || trial->split_rows == 0 ? max_size(most, alike) : most;
    }
    return trial->rows - most;
}

/* As opposed to splitting a stray row of one column. */
static bool splits_table(const Trial *trial) {
    return trial->split_rows > 0 && (2 * trial->split_rows >= trial->rows || trial->counts[0] > 1 ||
                                     trial->counts[trial->rows - 1] > 1);
}

static bool choose_delimiter(Sheet *sheet) {
    Text text = sheet->table.text;
    bool has_decimal_commas = sheet->options.decimal == ',';
    size_t fewest = SIZE_MAX;
    sheet->delimiter = ',';
    for (size_t i = 0; i < COUNT_OF(delimiters); i++) {
        char delimiter = delimiters[i];
        bool may_split_nothing = delimiter == ';' && has_decimal_commas;
        if (delimiter == ',' ? fewest == SIZE_MAX || fewest == 0
                             : !may_split_nothing && !memchr(text.bytes, delimiter, text.length))
            continue; /* the trial could change nothing */
        Trial trial;
        if (!try_delimiter(sheet, delimiter, &trial))
            return false;
        size_t faults = trial.flaws + odd_rows(&trial);
        if (faults < fewest && (may_split_nothing || splits_table(&trial))) {
            fewest = faults;
            sheet->delimiter = delimiter;
        }
    }
    return true;
}

/* Excel's "sep=;", on a line of its own. In quotes, it may instead be a first row of text. */
static bool take_declaration(Sheet *sheet) {
    Text text = sheet->table.text;
    size_t quotes = text.length > 0 && *text.bytes == '"' && sheet->options.header != STATED_NO;
    if (text.length < 5 + quotes ||
        !text_equals_in_any_case((Text){text.bytes + quotes, 4}, text_of("sep=")))
        return true;
    char declared = text.bytes[4 + quotes];
    if (declared == '"' || !(ispunct((unsigned char)declared) || isblank((unsigned char)declared)))
        return true;
    Rows rows;
    rows_open(&rows, sheet->task, sheet->table, declared);
    if (rows_next(&rows) && !rows.is_misquoted && rows.extent == 1 &&
        rows_cell(&rows, 0).length == 4 + quotes) {
        sheet->delimiter = declared;
        sheet->table = rows_below(&rows);
    }
    return rows_close(&rows);
}

bool sheet_find_delimiter(Sheet *sheet) {
    if (!take_declaration(sheet))
        return false;
    if (sheet->options.delimiter)
        sheet->delimiter = sheet->options.delimiter;
    if (!sheet->delimiter && !choose_delimiter(sheet))
        return false;
    Rows rows;
    sheet_open_rows(sheet, &rows, sheet->table);
    if (!skip_rows(&rows, sheet->options.skip_rows.rows))
        rows_check_quotes(&rows);
    sheet->table = rows_below(&rows);
    return rows_close(&rows);
}

bool csv_is_likely(Text text) {
    bool is_quoted = false, has_value = false, has_break = false;
    for (size_t i = 0; i < min_size(text.length, 4 * KIB); i++) {
        char c = text.bytes[i];
        if (is_quoted) {
            i += c == '\\';
            is_quoted = c != '"';
        } else if (c == '{' || (c == '[' && (!has_value || text.bytes[i - 1] == '='))) {
            return false;
        } else if (c == ',' || c == ';' || c == '\t' || c == '\n' || c == '\r') {
            has_break = has_value;
        } else if (c != ' ') {
            if (has_break)
                return true;
            has_value = true;
            is_quoted = c == '"';
        }
    }
    return false;
}
