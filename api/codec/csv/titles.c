/* Where the table starts. A row is passed as a title only if it could not be data. */
#include "api/codec/csv/advice.h"
#include "api/codec/csv/clues.h"
#include "api/codec/csv/steps.h"

static bool is_lone_text(const Line *line) {
    return line->filled == 1 && line->cells[line->first].kind == CELL_TEXT;
}

/* Whether a line is surely a header, and no title. */
static bool ends_titles(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at], *next = at + 1 < sample->count ? line + 1 : line;
    bool is_corner = line->first == 1 && next->extent == 2; /* over an index that has no name */
    bool fits = line->is_comment
                    ? line->count == next->count && (next == line || !stands_out(sample, at + 1))
                    : !is_lone_text(line) || next->filled < 2 || is_corner;
    return line->has_wanted_name || (fits && is_plainly_header(sample, at));
}

/* Whether each line above a header is a comment, is narrower, or is set apart from it. */
static bool are_titles_above(const Sample *sample, size_t at) {
    const Line *header = &sample->lines[at];
    for (const Line *line = sample->lines; line < header; line++) {
        bool is_words = !(line->kinds & CELLS_VALUE),
             is_sparse = 2 * line->filled <= header->filled;
        bool is_narrow =
            line->count < header->extent || (is_sparse && (is_words || header->follows_blank));
        bool is_apart = is_words && !line->has_wanted_name &&
                        (header->follows_blank || (header->has_wanted_name && line->filled == 1));
        bool is_title = line->is_comment ||
                        (line->cells[line->first].kind == CELL_TEXT && (is_narrow || is_apart));
        if (!is_title ||
            (line->has_wanted_name && (!header->has_wanted_name || header->kinds & CELLS_VALUE)))
            return false;
    }
    return true;
}

/* For a comment or a lone cell of text, with no plain header below it. */
static bool is_surely_title(const Sheet *sheet, const Sample *sample, const Line *line,
                            size_t top) {
    Stated header = sheet->options.header;
    bool is_misfit = line->count != sample->lines[top].count;
    if (line->is_comment)
        return is_misfit && (header != STATED_YES || may_be_header(sample, top));
    if (!(is_misfit || is_name(line->cells[line->first])) ||
        (line->count == 1 && may_be_one_column(sheet, sample, top)) ||
        is_above_labels(sample, top - 1))
        return false;
    return (header != STATED_NO && stands_out(sample, top)) ||
           (header != STATED_YES && sample_census(sample, top, line->first).has_values);
}

static bool refuse_title(const Sheet *sheet, const Sample *sample, size_t top) {
    const Line *first = &sample->lines[top], *title = first - 1;
    bool needs_header = !sheet->options.header && may_be_header(sample, top);
    if (title->is_comment && sheet->options.header != STATED_YES && !needs_header)
        return refuse_comment(sheet, title->number, text_of("#"));
    Label others = title->count == 1 ? one_column_advice(sheet, first->text) : (Label){""},
          name = {""};
    list_item(&name, title->cells->text);
    if (title->count >= first->extent)
        label_append(&others, ", or skip_rows=0 to keep it");
    else if (is_above_labels(sample, top - 1) && strchr("\t ", sample->delimiter))
        label_append(&others, ", or columns=%s if it names a column beside labels", name.text);
    return task_fail(sheet->task, ERROR_BAD_FORMAT, NULL,
                     "row %zu of the CSV may be a title, a comment or a part of the table. Give "
                     "skip_rows=%zu%s to leave it out%s",
                     title->number, title->number,
                     needs_header ? " with header=true or header=false" : "", others.text);
}

/* Finds the last line that is surely a header and has only titles above it. */
static bool find_sure_header(Sample *sample, size_t most, size_t *top) {
    bool is_found = false;
    for (size_t at = 0; at < most; at++) {
        if (!are_titles_above(sample, at))
            continue;
        demote_units(sample, at);
        if (ends_titles(sample, at) || (!is_found && omits_labels_name(sample, at))) {
            *top = at;
            is_found = true;
        }
    }
    return is_found;
}

/* The line that the table starts with: a sure header, or else the first line that is neither a
 * comment nor a lone cell of text. */
static bool find_top(const Sheet *sheet, Sample *sample, size_t *top) {
    const CsvOptions *options = &sheet->options;
    const Line *lines = sample->lines;
    size_t most = options->skip_rows.is_stated ? 1 : sample->count, below = 0;
    bool is_found = options->header != STATED_NO && find_sure_header(sample, most, top);
    while (below < most && (is_lone_text(&lines[below]) || lines[below].is_comment))
        below++;
    if (is_found) {
        /* With header=true, a run of lone cells may be that header and its rows. */
        bool may_be_rows = options->header && !options->header_rows.is_stated && below > 1 &&
                           below == *top && !lines->is_comment && !lines[below].follows_blank &&
                           !lines[below].has_wanted_name;
        return !may_be_rows || refuse_title(sheet, sample, below);
    }
    if (below == 0 || below == most)
        return true;
    bool are_rows = lines[below].filled < 2 ||
                    (options->header == STATED_NO && lines->count == lines[below].count);
    if (are_rows && !lines[below - 1].is_comment)
        return true;
    for (*top = below; lines < sample->lines + below; lines++)
        if (!is_surely_title(sheet, sample, lines, below))
            return refuse_title(sheet, sample, below);
    return true;
}

/* The titles are not read again, so no row of data may hide among them or in the header's rows. */
static bool check_titles(const Sheet *sheet, const Sample *sample, size_t top) {
    const Line *lines = sample->lines;
    for (size_t i = 0; i <= top; i++)
        if (lines[i].spans_lines && (lines[i].is_misquoted || lines[i].is_comment))
            return task_fail(
                sheet->task, ERROR_BAD_FORMAT, NULL,
                "the CSV has a stray or unclosed quote in row %zu: remove it, or give comment%s if "
                "the row is one, or delimiter if the cells are split wrongly",
                lines[i].number, lines[i].is_comment ? "=%23" : "");
    for (size_t i = top + 1;
         top > 0 && i < min_size(top + sheet->options.header_rows.rows, sample->count); i++)
        if (lines[i].kinds & CELLS_VALUE)
            return task_fail(
                sheet->task, ERROR_BAD_FORMAT, NULL,
                "the header may start at row %zu of the CSV, or at row %zu. Give skip_rows=0 or "
                "skip_rows=%zu",
                lines->number, lines[top].number, lines[top].number - 1);
    return true;
}

bool pass_titles(const Sheet *sheet, Sample *sample, size_t *top) {
    const CsvOptions *options = &sheet->options;
    *top = 0;
    if (sample->count == 0)
        return task_fail(sheet->task, ERROR_BAD_FORMAT, NULL, "the CSV has no rows%s",
                         options->skip_rows.rows || options->skip_footer.rows
                             ? " but those that skip_rows and skip_footer leave out"
                             : ": expected a header or data");
    return find_top(sheet, sample, top) && check_titles(sheet, sample, *top);
}
