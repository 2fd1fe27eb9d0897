/* Which character separates the cells. */
#include "api/codec/csv/advice.h"
#include "api/codec/csv/layout.h"

#include <ctype.h>

static const char delimiters[] = {',', ';', '\t', '|'};
static const char *const delimiter_names[] = {"comma", "semicolon", "tab", "pipe"};

enum { WANTED_NAME_SCORE = 8 * MAX_SAMPLED_ROWS }; /* more than rows can gain or lose */

typedef struct Trial {
    Sample *sample;
    int score;
    bool has_wanted_name, has_flaw;
} Trial;

/* Whether a row is misquoted, or has a delimiter left in its text. */
static bool is_flawed(const Line *line) {
    for (const Cell *cell = line->cells; cell < line->cells + line->sampled; cell++)
        for (size_t i = 0; cell->kind == CELL_TEXT && i < COUNT_OF(delimiters); i++)
            if (memchr(cell->text.bytes, delimiters[i], cell->text.length))
                return true;
    return line->is_misquoted;
}

/* From the first row that is split, one of the typical width gains 2, and any other loses 1. A flaw
 * loses 1 too, and comments count for nothing. */
static bool try_delimiter(const Sheet *sheet, char delimiter, Trial *trial) {
    Sample *sample = sample_take(sheet, delimiter);
    if (!sample)
        return false;
    *trial = (Trial){sample};
    bool is_split = false;
    for (const Line *line = sample->lines; line < sample->lines + sample->count; line++) {
        trial->has_wanted_name |= line->has_wanted_name;
        if (line->is_comment && !sample->typical->is_comment)
            continue;
        is_split |= line->count > 1;
        trial->has_flaw |= is_flawed(line);
        trial->score += !is_split ? 0 : line->count == sample->typical->count ? 2 : -1;
        trial->score -= is_flawed(line) + line->is_misquoted;
    }
    trial->score += trial->has_wanted_name ? WANTED_NAME_SCORE : 0;
    return true;
}

/* For a table of one column. Text is full of spaces, so they must mend its quotes, or give a wanted
 * name or two columns of numbers. */
static bool try_spaces(const Sheet *sheet, Trial *best) {
    Trial spaces;
    if (best->sample->lines[best->sample->count - 1].cells->is_date)
        return true;
    if (!try_delimiter(sheet, ' ', &spaces) || spaces.score <= best->score)
        return !sheet->task->failed;
    const Line *line = spaces.sample->typical;
    size_t columns = 0;
    for (size_t i = 0; i < line->sampled && !best->has_wanted_name; i++)
        columns += column_stats(spaces.sample, spaces.sample->count / 2, i).has_values;
    if (best->sample->typical->is_misquoted || spaces.has_wanted_name != best->has_wanted_name ||
        (columns >= 2 && !(cell_kind(line->text) & CELLS_NUMBER)))
        *best = spaces;
    else if (columns >= 2 && !sheet->options.decimal)
        return refuse_at(
                   sheet, ERROR_BAD_FORMAT, (Place){line->number, WHOLE_ROW, line->text},
                   "may be one number or several. Give delimiter=space if spaces separate "
                   "the cells, or decimal=point or decimal=comma if they separate thousands") ||
               offer_word(sheet->task, "delimiter", "space") || offer_decimals(sheet->task);
    return true;
}

static bool refuse_tie(const Sheet *sheet, const Line *line, const char *one, const char *other) {
    return refuse_at(sheet, ERROR_BAD_FORMAT, (Place){line->number, WHOLE_ROW, line->text},
                     "can be split in two ways. Give delimiter=%s or delimiter=%s", one, other) ||
           offer_word(sheet->task, "delimiter", one) || offer_word(sheet->task, "delimiter", other);
}

/* The usual delimiter is taken unless it leaves a flaw. */
static Sample *choose_delimiter(const Sheet *sheet) {
    Text text = sheet->data.text;
    size_t usual = sheet->options.decimal == ',', chosen = usual, rival = usual;
    Trial best, trial;
    if (!try_delimiter(sheet, delimiters[usual], &best))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(delimiters) && best.has_flaw; i++) {
        if (i == usual || !memchr(text.bytes, delimiters[i], text.length) ||
            !try_delimiter(sheet, delimiters[i], &trial) || trial.sample->typical->count < 2)
            continue;
        rival = trial.score >= best.score ? i : rival;
        chosen = trial.score > best.score ? i : chosen;
        best = trial.score > best.score ? trial : best;
    }
    const Line *line = best.sample->typical;
    if (rival != chosen)
        refuse_tie(sheet, line, delimiter_names[chosen], delimiter_names[rival]);
    else if (line->count == 1 && best.sample->count > 0 && memchr(text.bytes, ' ', text.length))
        try_spaces(sheet, &best);
    return sheet->task->failed ? NULL : best.sample;
}

/* Excel's "sep=;", on a line of its own. In quotes, it may instead be a first row of text. */
static bool take_declaration(Sheet *sheet) {
    Text text = sheet->data.text;
    size_t quotes = text.length > 0 && *text.bytes == '"' && sheet->options.header != STATED_NO;
    if (text.length < 5 + quotes ||
        !text_equals_in_any_case((Text){text.bytes + quotes, 4}, text_of("sep=")))
        return true;
    char declared = text.bytes[4 + quotes];
    if (declared == '"' || !(ispunct((unsigned char)declared) || isblank((unsigned char)declared)))
        return true;
    const Dialect dialect = {declared};
    Rows rows;
    rows_open(&rows, sheet->task, sheet->data, &dialect);
    if (rows_next(&rows) && !rows.is_misquoted && rows.extent == 1 &&
        rows_cell(&rows, 0).length == 4 + quotes) {
        if (!sheet->dialect.delimiter)
            sheet->dialect.delimiter = declared;
        sheet->data = rows_below(&rows);
    }
    return rows_close(&rows);
}

Sample *find_delimiter(Sheet *sheet) {
    if (!take_declaration(sheet))
        return NULL;
    char known = sheet->dialect.delimiter;
    Sample *sample = known ? sample_take(sheet, known) : choose_delimiter(sheet);
    if (sample)
        sheet->dialect.delimiter = sample->delimiter;
    return sample;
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
