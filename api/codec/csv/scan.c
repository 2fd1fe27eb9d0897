/* A parallel pass over all the data: how many rows there are, whether they line up, and what each
 * column holds. */
#include "api/codec/csv/advice.h"
#include "api/codec/csv/layout.h"

typedef struct Scan {
    const Sheet *sheet;
    Place first_row;
    bool first_has_hash; /* a # is a part of the data if every row starts with one */
} Scan;

static bool refuse_uneven(const Sheet *sheet, const Rows *rows) {
    bool is_short = rows->count < sheet->width;
    size_t count = is_short ? rows->count : rows->extent, fewer = min_size(count, sheet->width);
    return refuse_at(sheet, ERROR_BAD_FORMAT, place_in(rows, WHOLE_ROW),
                     "has %zu cell%s, but row %zu has %zu: column %zu is %s. Mend the row, or give "
                     "skip_rows, skip_footer or comment to leave out what is not data, or "
                     "delimiter if the cells are split wrongly%s",
                     count, count == 1 ? "" : "s", sheet->top_row, sheet->width, fewer + 1,
                     is_short ? "missing" : "extra", fewer == 1 ? one_column_advice(sheet) : "");
}

static bool has_hash(const Sheet *sheet, const Rows *rows) {
    return *rows->text.bytes == '#' && looks_like_comment(sheet, rows);
}

static bool check_row(const Scan *scan, const Rows *rows) {
    const Sheet *sheet = scan->sheet;
    if (rows->is_misquoted)
        return refuse_quote(sheet, rows);
    if (rows->count < sheet->least_cells || rows->extent > sheet->width)
        return refuse_uneven(sheet, rows);
    return has_hash(sheet, rows) == scan->first_has_hash ||
           refuse_at(sheet, ERROR_BAD_FORMAT,
                     scan->first_has_hash ? scan->first_row : place_in(rows, WHOLE_ROW),
                     "starts with #, and other rows do not");
}

static bool scan_chunk(void *context, Chunk *chunk) {
    const Sheet *sheet = ((const Scan *)context)->sheet;
    Chunk found = {chunk->range};
    Rows rows;
    sheet_open_rows(sheet, &rows, chunk->range);
    while (rows_next(&rows)) {
        found.all_rows++;
        found.kept_rows += sheet_keeps_row(sheet, &rows);
        found.has_blank_row |=
            rows.is_blank && !rows.is_comment && rows.count >= sheet->least_cells;
        if (rows.is_blank || !check_row(context, &rows))
            continue;
        size_t count = min_size(rows.count, sheet->width);
        for (size_t i = 0; i < count && sheet_continues(sheet, i); i++) {
            CellKinds kind = cell_kind(rows_value(&rows, i));
            if (kind & ~atomic_load_explicit(&sheet->kinds[i], memory_order_relaxed))
                sheet->kinds[i] |= kind;
        }
    }
    *chunk = found;
    return rows_close(&rows);
}

static bool refuse_blank_row(const Sheet *sheet, Place blank) {
    return refuse_at(
               sheet, ERROR_BAD_FORMAT, blank,
               "is blank, which in this table may stand for missing values. Give "
               "blank_rows=keep to read it so, blank_rows=skip, or skip_rows below a title") ||
           offer_word(sheet->task, "blank_rows", "keep") ||
           offer_word(sheet->task, "blank_rows", "skip");
}

/* Refuses a blank row that is as wide as the table, and has data below it. */
static bool check_no_blank_row(const Sheet *sheet) {
    Place blank = {0};
    Rows rows;
    sheet_open_rows(sheet, &rows, sheet->data);
    while (rows_next(&rows))
        if (!blank.row && rows.is_blank && !rows.is_comment && rows.count >= sheet->width)
            blank = place_in(&rows, WHOLE_ROW);
        else if (blank.row && !rows.is_blank)
            refuse_blank_row(sheet, blank);
    return rows_close(&rows);
}

bool scan_rows(Sheet *sheet) {
    Rows rows;
    sheet_open_rows(sheet, &rows, sheet->data);
    Scan scan = {sheet, .first_has_hash = rows_next_filled(&rows) && has_hash(sheet, &rows)};
    scan.first_row = place_in(&rows, WHOLE_ROW);
    sheet->kinds = task_allocate(sheet->task, sheet->width, sizeof *sheet->kinds);
    if (!rows_close(&rows) || !sheet_visit(sheet, scan_chunk, &scan))
        return false;
    size_t rows_above = sheet->data.rows_above, width = 0;
    bool has_blank_row = false, has_gaps = false;
    for (Chunk *chunk = sheet->chunks; chunk < sheet->chunks + sheet->chunk_count; chunk++) {
        chunk->range.rows_above = rows_above;
        chunk->kept_above = sheet->row_count;
        rows_above += chunk->all_rows;
        sheet->row_count += chunk->kept_rows;
        has_blank_row |= chunk->has_blank_row;
    }
    for (size_t i = 0; i < sheet->width; i++) {
        CellKinds kinds = sheet->kinds[i];
        sheet->is_text[i] = kinds & CELL_TEXT && (sheet->is_text[i] || !(kinds & CELLS_VALUE));
        has_gaps |= kinds & CELL_EMPTY && kinds & CELLS_VALUE && !sheet->is_text[i];
        width = sheet_column_is_void(sheet, i) ? width : i + 1;
    }
    sheet->width = width ? width : sheet->width; /* the rest were trailing delimiters */
    return !has_blank_row || !(sheet->width == 1 || has_gaps) || sheet->options.keeps_blank_rows ||
           check_no_blank_row(sheet);
}
