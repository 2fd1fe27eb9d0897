/* A pass over all the data: how many rows there are, whether they line up, and what each column
 * holds. It runs in parallel, and only notes what a second pass must then look into. */
#include "api/codec/csv/advice.h"
#include "api/codec/csv/steps.h"

typedef struct Survey {
    const Sheet *sheet;
    atomic_bool has_short_row, has_blank_row;
    atomic_bool has_hash_row, has_other_row; /* by whether they start with # */
} Survey;

static bool refuse_row(const Sheet *sheet, const Rows *rows) {
    if (looks_like_comment(sheet, rows))
        return refuse_comment(sheet, rows->number, text_of("#"));
    Text first = rows_cell(rows, 0);
    if (!sheet->options.comment.bytes && cell_reads_like_name(first) && *first.bytes &&
        strchr("/%;!", *first.bytes))
        return refuse_comment(sheet, rows->number,
                              (Text){first.bytes, first.bytes[1] == *first.bytes ? 2 : 1});
    if (rows->is_misquoted)
        return refuse_quote(sheet, rows);
    bool is_short = rows->count < sheet->width;
    size_t count = is_short ? rows->count : rows->extent, fewer = min_size(count, sheet->width);
    Label advice = fewer == 1 ? one_column_advice(sheet, is_short ? sheet->top_text : rows->text)
                              : (Label){""};
    return task_fail(
        sheet->task, ERROR_BAD_FORMAT, NULL,
        "row %zu of the CSV has %zu cell%s, but row %zu has %zu: column %zu is %s. Mend the "
        "row, or give delimiter if the cells are split wrongly, or skip_rows, skip_footer or "
        "comment to leave out what is not data%s",
        rows->number, count, count == 1 ? "" : "s", sheet->top_row, sheet->width, fewer + 1,
        is_short ? "missing" : "extra", advice.text);
}

static void note(atomic_bool *flag, bool is_so) {
    if (is_so && !atomic_load_explicit(flag, memory_order_relaxed))
        *flag = true;
}

static bool survey_stretch(void *context, Stretch *stretch) {
    Survey *found = context;
    const Sheet *sheet = found->sheet;
    size_t kept = 0;
    Rows rows;
    sheet_open_rows(sheet, &rows, stretch->excerpt);
    while (rows_next(&rows)) {
        kept += sheet_keeps_row(sheet, &rows);
        note(&found->has_blank_row,
             rows.is_blank && !rows.is_comment && rows.count >= sheet->width);
        if (rows.is_blank ||
            ((rows.is_misquoted || rows.extent > sheet->width) && !refuse_row(sheet, &rows)))
            continue;
        note(&found->has_short_row, rows.count < sheet->width);
        note(*rows.text.bytes == '#' && looks_like_comment(sheet, &rows) ? &found->has_hash_row
                                                                         : &found->has_other_row,
             true);
        for (size_t i = 0; i < min_size(rows.count, sheet->width) && sheet_continues(sheet, i);
             i++) {
            CellKinds kind = cell_kind(rows_value(&rows, i));
            if (kind & ~atomic_load_explicit(&sheet->kinds[i], memory_order_relaxed))
                sheet->kinds[i] |= kind;
        }
    }
    *stretch = (Stretch){stretch->excerpt, rows.number - stretch->excerpt.rows_above, kept};
    return rows_close(&rows);
}

/* Refuses the first row that is short, or that could as well be a comment or missing values. */
static bool check_rows(const Sheet *sheet, bool minds_hashes, bool minds_blanks) {
    size_t blank = 0;
    Rows rows;
    sheet_open_rows(sheet, &rows, sheet->data);
    while (rows_next(&rows)) {
        if (rows.is_blank)
            blank = blank || rows.is_comment || rows.count < sheet->width ? blank : rows.number;
        else if (rows.count < sheet->width || (minds_hashes && looks_like_comment(sheet, &rows)))
            refuse_row(sheet, &rows);
        else if (blank && minds_blanks)
            task_record_error(
                sheet->task, ERROR_BAD_FORMAT, NULL,
                "row %zu of the CSV is blank, which in this table may stand for missing "
                "values. Give blank_rows=keep to read it so, or blank_rows=skip, or skip_rows if a "
                "title is above",
                blank);
    }
    return rows_close(&rows);
}

bool survey(Sheet *sheet) {
    Survey found = {sheet};
    sheet->kinds = task_allocate(sheet->task, sheet->width, sizeof *sheet->kinds);
    if (!sheet->kinds || !sheet_visit(sheet, survey_stretch, &found))
        return false;
    size_t rows_above = sheet->data.rows_above, width = 0;
    for (Stretch *at = sheet->stretches; at < sheet->stretches + sheet->stretch_count; at++) {
        at->excerpt.rows_above = rows_above;
        at->kept_above = sheet->row_count;
        rows_above += at->all_rows;
        sheet->row_count += at->kept_rows;
    }
    bool has_gaps = false;
    for (size_t i = 0; i < sheet->width; i++) {
        CellKinds kinds = sheet->kinds[i];
        sheet->is_text[i] = kinds & CELL_TEXT && (sheet->is_text[i] || !(kinds & CELLS_VALUE));
        has_gaps |= kinds & CELL_EMPTY && kinds & CELLS_VALUE && !sheet->is_text[i];
        width = sheet_column_is_void(sheet, i) ? width : i + 1;
    }
    bool may_hide_blanks = width == 1 && sheet->width > 1;
    sheet->width = width ? width : sheet->width; /* the rest were trailing delimiters */
    bool minds_hashes = found.has_hash_row && found.has_other_row;
    bool minds_blanks = (found.has_blank_row || may_hide_blanks) &&
                        (sheet->width == 1 || has_gaps) && !sheet->options.keeps_blank_rows;
    return !(found.has_short_row || minds_hashes || minds_blanks) ||
           check_rows(sheet, minds_hashes, minds_blanks);
}
