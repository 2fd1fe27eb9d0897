#include "api/codec/csv/sample.h"

#include "api/codec/csv/advice.h"

/* Reuses the cells of a row that was not taken. A misquoted row is one cell of text. */
static bool describe(const Sheet *sheet, const Rows *rows, Line *line) {
    size_t count = rows->is_misquoted ? 1 : rows->count, position;
    size_t sampled = min_size(count, MAX_SAMPLED_COLUMNS), room = line->room;
    Cell *cells =
        sampled <= room ? line->cells : task_allocate(sheet->task, sampled, sizeof *cells);
    if (!cells)
        return false;
    *line = (Line){rows->number,
                   rows->text,
                   count,
                   rows->is_misquoted ? 1 : rows->extent,
                   .sampled = sampled,
                   .room = max_size(sampled, room),
                   .cells = cells,
                   .is_quoted = *text_trimmed(rows->text).bytes == '"',
                   .is_misquoted = rows->is_misquoted,
                   .spans_lines = rows_spans_lines(rows)};
    const Text *name = sheet->wanted, *end = name + sheet->wanted_count;
    while (name < end && is_position(*name, count, &position))
        name++;
    for (size_t i = 0; i < count && sheet_continues(sheet, i); i++) {
        Text cell = rows->is_misquoted ? rows->text : rows_cell(rows, i);
        if (i < line->sampled) {
            line->cells[i] =
                (Cell){cell, rows->is_misquoted ? CELL_TEXT : cell_kind(rows_value(rows, i))};
            line->kinds |= line->cells[i].kind;
        }
        if (cell.length > 0 && line->filled++ == 0)
            line->first = min_size(i, line->sampled - 1);
        line->has_wanted_name |= name < end && names_match_loosely(cell, *name);
    }
    return !sheet->task->failed;
}

/* Describes what follows the mark that a comment starts with. False if that is no row. */
static bool describe_past(const Sheet *sheet, const Rows *comment, size_t mark, Line *line) {
    const char *start = text_trimmed(comment->text).bytes + mark;
    Text text = {start, comment->text.length - (size_t)(start - comment->text.bytes)};
    Rows rows;
    rows_open(&rows, sheet->task, (Excerpt){text, comment->number - 1}, comment->dialect);
    bool is_filled = rows_next_filled(&rows) && !rows.is_misquoted && describe(sheet, &rows, line);
    return rows_close(&rows) && is_filled;
}

/* Whether the row belongs in the sample. NumPy writes a header as a comment, so those that lead the
 * file do. One inside the table would only blur it. */
static bool take_line(const Sheet *sheet, const Rows *rows, Line *line, bool leads) {
    bool is_comment = rows->is_comment || looks_like_comment(sheet, rows);
    if (rows->is_comment
            ? !leads || !describe_past(sheet, rows, sheet->dialect.comment.length, line) ||
                  !line->has_wanted_name
            : rows->is_blank || !describe(sheet, rows, line))
        return false;
    if (is_comment && !rows->is_comment && rows->dialect->delimiter == ' ' &&
        text_is(line->cells->text, "#"))
        describe_past(sheet, rows, 1, line); /* "# x y" names two columns */
    line->is_comment = is_comment;
    return !is_comment || leads || line->kinds & CELLS_VALUE || line->has_wanted_name;
}

Sample *sample_take(const Sheet *sheet, char delimiter) {
    Sample *sample = task_allocate(sheet->task, 1, sizeof *sample);
    if (!sample)
        return NULL;
    Dialect dialect = sheet->dialect;
    sample->delimiter = dialect.delimiter = delimiter;
    Rows rows;
    rows_open(&rows, sheet->task, sheet->data, &dialect);
    size_t bytes = 0;
    for (bool follows_blank = false; sample->count < MAX_SAMPLED_ROWS &&
                                     (sample->count < 8 || bytes < 64 * KIB) && rows_next(&rows);
         follows_blank = rows.is_blank && !rows.is_comment) {
        Line *line = &sample->lines[sample->count];
        if (rows.number > sheet->options.skip_rows.rows &&
            take_line(sheet, &rows, line, sample->count == 0 || line[-1].is_comment)) {
            line->follows_blank = follows_blank;
            sample->count++;
            bytes += rows.text.length;
        }
    }
    return rows_close(&rows) ? sample : NULL;
}

Census sample_census(const Sample *sample, size_t from, size_t column) {
    Census census = {.counts = from < sample->count};
    const Line *above =
        from > 0 && column < sample->lines[from - 1].sampled ? &sample->lines[from - 1] : NULL;
    Text first_text = {0};
    bool is_varied = false, has_words = false;
    size_t next = 0;
    for (const Line *line = sample->lines + from; line < sample->lines + sample->count; line++) {
        Cell cell = column < line->sampled ? line->cells[column] : (Cell){{"", 0}, CELL_EMPTY};
        census.kinds |= cell.kind;
        census.values += (cell.kind & CELLS_VALUE) != 0;
        census.wholes += (cell.kind & CELL_WHOLE) != 0;
        census.fractions += cell.kind & CELLS_NUMBER && !(cell.kind & CELL_WHOLE);
        census.repeats |= above && text_equals(cell.text, above->cells[column].text);
        size_t value = 0;
        census.counts = census.counts && is_position(cell.text, MAX_SAMPLED_ROWS + 1, &value) &&
                        (next ? value == next : value <= 1);
        next = value + 1;
        if (cell.kind == CELL_TEXT && census.texts++ == 0)
            first_text = cell.text;
        is_varied |= cell.kind == CELL_TEXT && !text_equals(cell.text, first_text);
        has_words |=
            cell.kind == CELL_TEXT && (cell.text.length > 3 || cell_reads_like_name(cell.text));
    }
    census.is_text = census.texts > census.values && is_varied && has_words;
    census.has_values = census.values > 0 && !census.is_text;
    return census;
}
