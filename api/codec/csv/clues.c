#include "api/codec/csv/clues.h"

enum { FIRST_YEAR = 1900, LAST_YEAR = 2100 };

bool is_name(Cell cell) {
    return cell.kind == CELL_TEXT && cell_reads_like_name(cell.text);
}

static bool is_year(const Line *line, size_t column) {
    double value = column < line->sampled && line->cells[column].kind == CELL_WHOLE
                       ? cell_number(line->cells[column].text, '.')
                       : 0;
    return value >= FIRST_YEAR && value <= LAST_YEAR;
}

void demote_units(Sample *sample, size_t at) {
    Line *line = &sample->lines[at];
    line->kinds = 0;
    for (size_t i = 0; i < line->sampled; i++) {
        CellKinds unit = line->cells[i].kind & (CELL_PERCENT | CELLS_MONEY);
        Census below = unit ? sample_census(sample, at + 1, i) : (Census){0};
        if (below.has_values && !(below.kinds & unit))
            line->cells[i].kind = CELL_TEXT;
        line->kinds |= line->cells[i].kind;
    }
}

const Cell *name_over_values(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at];
    for (size_t i = 0; i < line->sampled; i++)
        if (is_name(line->cells[i]) && sample_census(sample, at + 1, i).has_values)
            return &line->cells[i];
    return NULL;
}

bool is_plainly_header(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at];
    bool is_one_word = line->sampled > 1;
    for (size_t i = 1; i < line->sampled; i++)
        is_one_word &= text_equals(line->cells[i].text, line->cells->text);
    return !(line->kinds & CELLS_VALUE) && !is_one_word && name_over_values(sample, at);
}

/* Whether a line's numbers are years, or 0,1,2, that the next line does not go on with. */
static bool has_series(const Line *line) {
    const Line *next = line + 1;
    bool years = true, years_below = true, counts = true;
    double count = 0;
    for (size_t i = 0; i < line->sampled; i++)
        if (line->cells[i].kind & CELLS_NUMBER) {
            years &= is_year(line, i);
            years_below &= is_year(next, i);
            counts &= cell_number(line->cells[i].text, 0) == count++;
        }
    return (years && !years_below) ||
           (counts && count > 1 && (line->kinds & CELLS_NUMBER) == CELL_WHOLE &&
            cell_number(next->cells->text, 0) != count);
}

bool stands_out(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at];
    if (at + 1 == sample->count || !(line->kinds & CELLS_NUMBER))
        return false;
    size_t count = 0, wholes = 0, fractions = 0; /* its numbers, and those below them */
    bool could_name = true, tops_fractions = false;
    for (const Cell *cell = line->cells; cell < line->cells + line->sampled; cell++) {
        Census below = sample_census(sample, at + 1, (size_t)(cell - line->cells));
        if (!(cell->kind & CELLS_NUMBER)) { /* a date or a gap is as data has */
            could_name &= is_name(*cell) || (cell->kind == CELL_EMPTY && below.fractions == 0);
            continue;
        }
        could_name &= count++ == 0 || !text_equals(cell->text, cell[-1].text);
        tops_fractions |= below.wholes == 0 && below.fractions >= 2;
        wholes += below.wholes;
        fractions += below.fractions;
    }
    bool is_unlike =
        (line->kinds & CELLS_NUMBER) == CELL_WHOLE
            ? tops_fractions || (fractions > wholes && (count > 1 || wholes == 0)) ||
                  (text_is(line->text, "0") && fractions > 0) ||
                  (line->is_quoted && !line[1].is_quoted)
            : !(line->kinds & CELL_WHOLE) && count > 1 && fractions == 0 && wholes >= 2 * count;
    return has_series(line) || (could_name && is_unlike);
}

bool may_be_header(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at];
    if (!(line->kinds & CELLS_VALUE))
        return line->kinds & CELL_TEXT;
    bool has_label = false, is_record = at + 1 == sample->count || !(line->kinds & CELLS_NUMBER);
    for (size_t i = 0; i < line->sampled; i++) {
        Cell cell = line->cells[i];
        Census below = sample_census(sample, at + 1, i);
        bool is_corner = i == 0 && cell.kind == CELL_EMPTY && (below.counts || !below.values) &&
                         below.kinds != CELL_EMPTY;
        if ((is_name(cell) && below.has_values) ||
            (cell.kind == CELL_BOOL && below.kinds & CELLS_NUMBER) ||
            (cell.kind & CELLS_NUMBER && (below.is_text || below.kinds == CELL_BOOL)))
            return true;
        has_label |= is_corner || is_name(cell);
        is_record |= is_name(cell) ? below.repeats : cell.kind == CELL_TEXT && i == 0;
    }
    return (has_label && !is_record) || stands_out(sample, at);
}

bool is_above_labels(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at];
    bool is_above = false;
    for (const Line *below = line + 1; below < sample->lines + sample->count; below++) {
        if (below->count != line->count + 1 || line[1].follows_blank)
            return false;
        is_above |= below->extent == below->count; /* and not by a trailing delimiter */
    }
    if (!is_above || (line->is_quoted && line[1].is_quoted))
        return is_above;
    Census first = sample_census(sample, at + 1, 0);
    for (size_t i = 1; !first.counts && i < line[1].sampled; i++)
        is_above &= first.values == 0 && sample_census(sample, at + 1, i).has_values;
    return is_above && !(line->kinds & CELLS_VALUE);
}

bool omits_labels_name(const Sample *sample, size_t at) {
    const Line *line = &sample->lines[at];
    return is_above_labels(sample, at) &&
           ((line->is_quoted && line[1].is_quoted) || (line->count > 1 && !line->is_comment) ||
            (line->has_wanted_name && (line->count > 1 || strchr("\t ", sample->delimiter))));
}

bool may_be_one_column(const Sheet *sheet, const Sample *sample, size_t top) {
    CellKinds unfit = CELL_TEXT | (sheet->options.decimal ? CELL_COMMA : 0);
    bool may =
        sample->delimiter == ',' && !sheet->options.delimiter && !is_year(&sample->lines[top], 1);
    for (size_t i = top; may && i < sample->count; i++)
        may = !(cell_kind(sample->lines[i].text) & unfit);
    return may;
}
