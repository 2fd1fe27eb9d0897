/* The first pass: how many rows there are, whether they line up, and what each column holds. */
#include "api/codec/csv/sheet.h"
#include "core/pool.h"

#define STRETCH_BYTES (64 * KIB)

typedef struct Visit {
    Sheet *sheet;
    StretchVisitor *visit;
    void *context;
} Visit;

static bool visit_stretches(void *context, size_t begin, size_t end) {
    const Visit *visit = context;
    Stretch *stretches = visit->sheet->stretches;
    for (size_t i = begin; i < end; i++) {
        if (i > begin)
            stretches[i].excerpt.rows_above =
                stretches[i - 1].excerpt.rows_above + stretches[i - 1].all_rows;
        if (!visit->visit(visit->context, &stretches[i]))
            return false;
    }
    return true;
}

bool sheet_visit(Sheet *sheet, StretchVisitor *visitor, void *context) {
    Task *task = sheet->task;
    Visit visit = {sheet, visitor, context};
    if (parallel_for(task, sheet->stretch_count, 1, visit_stretches, &visit))
        return true;
    if (task->error.code != ERROR_BAD_FORMAT && task->error.code != ERROR_BAD_VALUE)
        return false;
    task_clear_error(task); /* any thread may have been first, and need not have known its row */
    return visit_stretches(&visit, 0, sheet->stretch_count);
}

static bool refuse_ragged(const Sheet *sheet, const Rows *rows, size_t expected) {
    bool is_short = rows->count < expected;
    bool may_be_decimals = sheet->delimiter == ',' && min_size(rows->count, expected) == 1 &&
                           max_size(rows->count, expected) == 2;
    size_t count = is_short ? rows->count : rows->extent;
    return task_fail(
        sheet->task, ERROR_BAD_FORMAT, NULL,
        "row %zu of the CSV has %zu cell%s, but row %zu has %zu: column %zu is %s. Mend the row, "
        "or give %sdelimiter if the cells are split wrongly, skip_rows if a title is above, or "
        "skip_footer if it is a footer",
        rows->number, count, count == 1 ? "" : "s", sheet->top_row, expected,
        min_size(count, expected) + 1, is_short ? "missing" : "extra",
        may_be_decimals ? "decimal=comma if the commas are decimal marks, " : "");
}

static void survey_row(const Sheet *sheet, const Rows *rows) {
    if (!rows_check_quotes(rows) ||
        (rows->extent > sheet->width && !refuse_ragged(sheet, rows, sheet->width)))
        return;
    for (size_t i = 0; i < min_size(rows->count, sheet->width) && sheet_continues(sheet, i); i++) {
        CellKind kind = cell_kind(rows_cell(rows, i));
        if (!(atomic_load_explicit(&sheet->kinds[i], memory_order_relaxed) & kind))
            sheet->kinds[i] |= (CellKinds)kind;
    }
}

static bool survey_stretch(void *context, Stretch *stretch) {
    const Sheet *sheet = context;
    size_t kept = 0, fewest = SIZE_MAX;
    Rows rows;
    sheet_open_rows(sheet, &rows, stretch->excerpt);
    while (rows_next(&rows)) {
        kept += sheet_keeps_row(sheet, &rows);
        if (!rows.is_blank) {
            fewest = min_size(fewest, rows.count);
            survey_row(sheet, &rows);
        }
    }
    *stretch = (Stretch){stretch->excerpt, rows.number - stretch->excerpt.rows_above, kept,
                         .fewest_cells = fewest};
    return rows_close(&rows);
}

static bool cut_stretches(Sheet *sheet) {
    Text rest = sheet->table.text;
    sheet->stretches = task_allocate(sheet->task, rest.length / STRETCH_BYTES + 1, sizeof(Stretch));
    while (sheet->stretches && rest.length > 0) {
        Text text = leading_rows(rest, STRETCH_BYTES);
        sheet->stretches[sheet->stretch_count++].excerpt = (Excerpt){text, sheet->table.rows_above};
        rest = (Text){rest.bytes + text.length, rest.length - text.length};
    }
    return sheet->stretches != NULL;
}

/* In a table of one column, a blank line is also how an empty cell is saved. */
static bool check_rows_line_up(const Sheet *sheet, bool minds_blanks) {
    size_t blank = 0;
    Rows rows;
    sheet_open_rows(sheet, &rows, sheet->table);
    while (rows_next(&rows)) {
        if (rows.is_blank)
            blank = blank ? blank : rows.number;
        else if (rows.count < sheet->width)
            refuse_ragged(sheet, &rows, sheet->width);
        else if (blank && minds_blanks)
            task_record_error(sheet->task, ERROR_BAD_FORMAT, NULL,
                              "row %zu of the CSV is blank, which in a table of 1 column may be an "
                              "empty cell. Give blank_rows=keep to read it so, or blank_rows=skip",
                              blank);
    }
    return rows_close(&rows);
}

bool sheet_column_is_void(const Sheet *sheet, size_t column) {
    return !(sheet->kinds[column] & ~CELL_EMPTY) && !(sheet->names && sheet->names[column].length);
}

bool sheet_survey(Sheet *sheet) {
    sheet->kinds = task_allocate(sheet->task, sheet->width, sizeof *sheet->kinds);
    if (!sheet->kinds || !cut_stretches(sheet) || !sheet_visit(sheet, survey_stretch, sheet))
        return false;
    size_t all_rows = 0, fewest_cells = SIZE_MAX;
    for (size_t i = 0; i < sheet->stretch_count; i++) {
        Stretch *stretch = &sheet->stretches[i];
        stretch->excerpt.rows_above = sheet->table.rows_above + all_rows;
        stretch->kept_above = sheet->row_count;
        all_rows += stretch->all_rows;
        sheet->row_count += stretch->kept_rows;
        fewest_cells = min_size(fewest_cells, stretch->fewest_cells);
    }
    bool is_all_empty = true;
    for (size_t i = 0; i < sheet->width; i++)
        is_all_empty &= sheet_column_is_void(sheet, i);
    while (!is_all_empty && sheet_column_is_void(sheet, sheet->width - 1))
        sheet->width--; /* it was only a trailing delimiter */
    bool minds_blanks =
        sheet->width == 1 && !sheet->options.keeps_blank_rows && all_rows > sheet->row_count;
    return (fewest_cells >= sheet->width && !minds_blanks) ||
           check_rows_line_up(sheet, minds_blanks);
}
