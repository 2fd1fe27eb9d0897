/* Which character separates the cells. */
#include "api/codec/csv/advice.h"
#include "api/codec/csv/steps.h"

#include <ctype.h>

static const struct {
    char character;
    const char *name;
} delimiters[] = {{',', "comma"}, {';', "semicolon"}, {'\t', "tab"}, {'|', "pipe"}};

/* How the first rows come out with one delimiter. Leading comments count for nothing. */
typedef struct Trial {
    Sample *sample;
    const Line *first, *last;
    size_t rows, values;
    size_t width;  /* of most rows that are split */
    size_t flaws;  /* misquoted rows, and rows with a delimiter left in their text */
    size_t faults; /* those, and rows of another width */
    bool has_wanted_name;
} Trial;

static bool holds_delimiter(Cell cell) {
    for (size_t i = 0; cell.kind == CELL_TEXT && i < COUNT_OF(delimiters); i++)
        if (memchr(cell.text.bytes, delimiters[i].character, cell.text.length))
            return true;
    return false;
}

static bool try_delimiter(const Sheet *sheet, char delimiter, Trial *trial) {
    Sample *sample = sample_take(sheet, delimiter);
    if (!sample)
        return false;
    *trial = (Trial){sample, .width = 1};
    size_t most = 0;
    for (const Line *line = sample->lines, *end = line + sample->count; line < end; line++) {
        trial->has_wanted_name |= line->has_wanted_name;
        if (!trial->first && line->is_comment && !end[-1].is_comment)
            continue;
        trial->first = trial->rows++ ? trial->first : line;
        trial->last = line;
        size_t alike = 0, flawed = 0;
        for (const Line *other = trial->first; other <= line; other++)
            alike += line->count > 1 && other->count == line->count;
        trial->width = alike >= max_size(most, 1) ? line->count : trial->width;
        most = max_size(most, alike);
        for (const Cell *cell = line->cells; cell < line->cells + line->sampled; cell++) {
            flawed |= holds_delimiter(*cell);
            trial->values += (cell->kind & CELLS_VALUE) != 0;
        }
        trial->flaws += line->is_misquoted ? 2 : flawed;
    }
    trial->faults = trial->flaws + (most ? trial->rows - most : 0);
    return true;
}

/* Positive if the trial is the better. */
static int compare_trials(const Trial *trial, const Trial *best) {
    if (trial->width == 1)
        return -1;
    if (trial->has_wanted_name != best->has_wanted_name)
        return trial->has_wanted_name ? 1 : -1;
    if (trial->faults != best->faults && (best->width > 1 || trial->values <= best->values))
        return trial->faults < best->faults ? 1 : -1;
    return (trial->values > best->values) - (trial->values < best->values);
}

/* Text is full of spaces, so they must give several columns of numbers, a wanted name or whole
 * quotes. They may also part one number's thousands, or the digits of a code under its name. */
static bool try_spaces(const Sheet *sheet, Trial *best) {
    Trial spaces;
    if (!try_delimiter(sheet, ' ', &spaces) || compare_trials(&spaces, best) <= 0)
        return !sheet->task->failed;
    size_t numbers = 0;
    for (size_t i = 0; i < min_size(spaces.width, MAX_SAMPLED_COLUMNS); i++)
        numbers += sample_census(spaces.sample, spaces.sample->count - (spaces.rows + 1) / 2, i)
                       .has_values;
    bool is_number = best->last->kinds & CELLS_NUMBER && best->values + 1 >= best->rows;
    bool is_code = spaces.first->count == 1 && spaces.last->kinds == CELL_WHOLE &&
                   spaces.values == 2 * best->rows - 2;
    if (spaces.has_wanted_name || spaces.faults < best->faults ||
        (numbers >= 2 && !is_number && !is_code))
        *best = spaces;
    else if (numbers >= 2 &&
             !(is_number && (sheet->options.decimal || spaces.faults > spaces.flaws)))
        return task_fail(sheet->task, ERROR_BAD_FORMAT, NULL,
                         "row %zu of the CSV is \"%s\", which may be one cell or several. Give "
                         "delimiter=space if spaces separate the cells, or else %s",
                         best->last->number, text_label(best->last->text).text,
                         is_number ? "decimal=point" : "delimiter=comma");
    return true;
}

static Sample *choose_delimiter(const Sheet *sheet) {
    Text text = sheet->data.text;
    size_t usual = sheet->options.decimal == ',', chosen = usual, rival = usual;
    Trial best, trial;
    if (!try_delimiter(sheet, delimiters[usual].character, &best))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(delimiters) && best.flaws > 0; i++) {
        char delimiter = delimiters[i].character;
        int order = i != usual && memchr(text.bytes, delimiter, text.length) &&
                            try_delimiter(sheet, delimiter, &trial)
                        ? compare_trials(&trial, &best)
                        : -1;
        rival = order >= 0 ? i : rival;
        chosen = order > 0 ? i : chosen;
        best = order > 0 ? trial : best;
    }
    if (rival != chosen)
        task_record_error(
            sheet->task, ERROR_BAD_FORMAT, NULL,
            "the CSV can be split in two ways, from row %zu. Give delimiter=%s or delimiter=%s",
            best.first->number, delimiters[chosen].name, delimiters[rival].name);
    else if (best.width == 1 && best.rows > 0 && memchr(text.bytes, ' ', text.length))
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
    if (!sample)
        return NULL;
    sheet->dialect.delimiter = sample->delimiter;
    Rows rows;
    sheet_open_rows(sheet, &rows, sheet->data);
    while (rows.number < sheet->options.skip_rows.rows && rows_next(&rows))
        if (rows.is_misquoted && rows_spans_lines(&rows)) /* there is no telling where it ends */
            refuse_quote(sheet, &rows);
    sheet->data = rows_below(&rows);
    return rows_close(&rows) ? sample : NULL;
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
