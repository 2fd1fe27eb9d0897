/* A sheet as a table. */
#include "api/codec/common/dates.h"
#include "api/codec/csv/advice.h"
#include "api/codec/csv/columns.h"
#include "api/codec/csv/layout.h"
#include "api/codec/table/readers.h"
#include "api/codec/table/unescaping.h"

#include <ctype.h>
#include <stdio.h>

#define CELLS_ABSENT (CELL_EMPTY | CELL_MISSING)

typedef struct CsvDraft {
    Draft draft; /* first, so that a Draft * is a CsvDraft * */
    Sheet sheet;
    pthread_mutex_t lock; /* over the task's arena */
} CsvDraft;

/* Where the cell lies in the file. */
static Place find_place(const Sheet *sheet, size_t row, size_t column) {
    const Chunk *chunk = sheet->chunks;
    while (chunk->kept_above + chunk->kept_rows <= row)
        chunk++;
    Rows rows;
    sheet_open_rows(sheet, &rows, chunk->range);
    for (size_t next = chunk->kept_above; next <= row && rows_next(&rows);)
        next += sheet_keeps_row(sheet, &rows);
    Place place = place_in(&rows, column);
    rows_close(&rows);
    return place;
}

static size_t row_number(const Draft *draft, size_t row) {
    return find_place(&((const CsvDraft *)draft)->sheet, row, 0).row;
}

static bool add_columns(CsvDraft *csv, const Picks *picks) {
    const Sheet *sheet = &csv->sheet;
    for (size_t i = 0; i < picks->count; i++) {
        size_t position = picks->columns[i];
        char number[24];
        snprintf(number, sizeof number, "%zu", position);
        Text name = sheet->names ? sheet->names[position] : text_of(number);
        bool is_numpys = position == 0 && name.length > 2 && memcmp(name.bytes, "# ", 2) == 0;
        if (!draft_add(&csv->draft, is_numpys ? bare_name(name) : name, position))
            return false;
    }
    return true;
}

static bool take_cell(const Rows *rows, size_t position, Unescaping *unescaping, Text *cell) {
    *cell = rows_cell(rows, position);
    if (rows->dialect->missing_count && is_missing_mark(rows->dialect, *cell))
        cell->length = 0;
    if (!rows_is_quoted(rows, *cell) || !memchr(cell->bytes, '"', cell->length))
        return true;
    char *room = unescaping_room(unescaping, cell->length);
    if (room)
        *cell = rows_unquote(rows, position, room);
    return room != NULL;
}

static bool gather_chunk(void *context, Chunk *chunk) {
    CsvDraft *csv = context;
    const Draft *draft = &csv->draft;
    Unescaping unescaping = {draft->task, &csv->lock, chunk->range.text.length};
    Rows rows;
    sheet_open_rows(&csv->sheet, &rows, chunk->range);
    for (size_t row = chunk->kept_above; rows_next(&rows);) {
        if (!sheet_keeps_row(&csv->sheet, &rows))
            continue;
        for (size_t i = 0; i < draft->count; i++)
            if (!take_cell(&rows, draft->columns[i]->position, &unescaping,
                           &draft_cells(draft->columns[i])[row]))
                break;
        row++;
    }
    return rows_close(&rows);
}

/* A postcode such as 02134 is no number. */
static bool has_leading_zero(const Draft *draft, const DraftColumn *column) {
    for (const Text *cell = draft_cells(column), *end = cell + draft->rows; cell < end; cell++)
        if (cell->length > 1 && *cell->bytes == '0' && isdigit((unsigned char)cell->bytes[1]))
            return true;
    return false;
}

/* Whether it has one currency at most, and percentages only among their like. */
static bool has_one_unit(const Draft *draft, const DraftColumn *column, CellKinds kinds) {
    CellKinds units = kinds & (CELLS_MONEY | CELL_PERCENT);
    for (size_t row = 0; units == CELL_PERCENT && row < draft->rows; row++) {
        Text cell = draft_cells(column)[row];
        if (!memchr(cell.bytes, '%', cell.length) && !(cell_kind(cell) & CELLS_ABSENT))
            return false;
    }
    return !(units & (units - 1));
}

static const DType *find_guesses(const Draft *draft, const DraftColumn *column, CellKinds kinds) {
    static const DType strings[] = {DTYPE_STRING, 0}, floats[] = {DTYPE_FLOAT64, 0};
    static const DType wholes[] = {DTYPE_INT64, DTYPE_UINT64, DTYPE_STRING, 0};
    static const DType wholes_with_gaps[] = {DTYPE_FLOAT64, DTYPE_STRING, 0};
    CellKinds present = kinds & ~(CellKinds)CELLS_ABSENT;
    if (present == CELL_TEXT || present == CELL_BOOL)
        return present == CELL_TEXT ? text_guesses : bool_guesses;
    if (present & (CELL_TEXT | CELL_BOOL) || !has_one_unit(draft, column, kinds))
        return strings;
    if (present != CELL_WHOLE)
        return floats;
    return has_leading_zero(draft, column) ? strings : kinds == present ? wholes : wholes_with_gaps;
}

/* Whether a decimal mark leaves only whole numbers, such as 1,234. */
static bool groups_wholes(CellKinds kinds, char decimal) {
    CellKinds grouped = CELL_GROUPED | (decimal == '.' ? CELL_UNSURE_COMMA : CELL_UNSURE_POINT);
    return kinds & grouped && !(kinds & ~(grouped | CELL_WHOLE));
}

static bool reads_numbers(const DraftColumn *column) {
    DType dtype = draft_column_dtype(column);
    return !dtype_in(dtype ? dtype : *column->guesses, DTYPES_STRING | DTYPES_DATETIME);
}

/* Only the columns that are read as numbers have a say in the decimal mark. */
static bool find_syntax(CsvDraft *csv) {
    static const DType grouped[] = {DTYPE_INT64, DTYPE_FLOAT64, 0};
    Draft *draft = &csv->draft;
    Sheet *sheet = &csv->sheet;
    for (size_t i = 0; i < draft->count && task_continues(draft->task); i++) {
        DraftColumn *column = draft->columns[i];
        if (!draft_column_dtype(column))
            column->guesses = find_guesses(draft, column, sheet->kinds[column->position]);
        sheet->is_text[column->position] = !reads_numbers(column);
    }
    CellKinds evidence = decimal_evidence(sheet);
    for (size_t i = 0; i < draft->count && !draft->task->failed; i++) {
        DraftColumn *column = draft->columns[i];
        Picks picks = {sheet, &column->position, 1, sheet->kinds[column->position]};
        Label otherwise = dtypes_advice(draft, column, DTYPE_STRING);
        column->decimal = '.';
        if (!reads_numbers(column))
            continue;
        if (!find_decimal(&picks, evidence, otherwise.text, &column->decimal))
            return offer_dtype(draft, column, DTYPE_STRING);
        if (groups_wholes(picks.kinds, column->decimal))
            column->guesses = grouped;
    }
    return !draft->task->failed;
}

/* Whether it has no letter and no digit, as ? has, or is a spreadsheet's error. */
static bool is_mark(Text cell) {
    for (size_t i = 0; i < cell.length; i++)
        if (isdigit((unsigned char)cell.bytes[i]))
            return cell_is_error(cell) && cell.bytes[cell.length - 1] == '!';
    return !cell_reads_like_name(cell) &&
           (!cell_is_error(cell) || strchr("!?", cell.bytes[cell.length - 1]));
}

/* Numbers or dates would silently become text for a mark of a missing value, or a second header. */
static bool check_is_text(const CsvDraft *csv, const DraftColumn *column) {
    const Draft *draft = &csv->draft;
    size_t stray = SIZE_MAX;
    bool has_values = false;
    for (size_t row = 0; row < draft->rows && sheet_continues(&csv->sheet, row); row++) {
        Text cell = draft_cells(column)[row];
        CellKinds kind = cell_kind(cell);
        if (kind != CELL_TEXT || is_date(cell))
            has_values |= !(kind & CELLS_ABSENT);
        else if (is_mark(cell) || text_is(cell, column->column.name))
            stray = min_size(stray, row);
        else
            return true;
    }
    if (!has_values || stray == SIZE_MAX)
        return !draft->task->failed;
    Place place = find_place(&csv->sheet, stray, column->position);
    Text cell = place.cell;
    const char *mend = is_mark(cell) ? "Mend it" : "Remove that second header";
    place.cell.length = is_mark(cell) ? cell.length : 0;
    bool may_be_header =
        stray == 0 && csv->sheet.names && !csv->sheet.options.header_rows.is_stated;
    if (may_be_header)
        mend = "Give header_rows=2 if the header goes on, as with units";
    return refuse_at(&csv->sheet, ERROR_BAD_VALUE, place,
                     "is \"%s\", among numbers or dates. %s, or give %s to read them all as text",
                     text_label(cell).text, mend,
                     dtypes_advice(draft, column, DTYPE_STRING).text) ||
           (may_be_header && offer_count(draft->task, "header_rows", 2)) ||
           offer_dtype(draft, column, DTYPE_STRING);
}

/* Only text must be UTF-8: Excel saves in a legacy code page unless it is told otherwise. */
static bool check_is_utf8(const CsvDraft *csv, const DraftColumn *column) {
    const Buffer *strings = column->column.tensor.buffer->strings;
    unsigned char bits = 0;
    for (size_t i = 0; i < strings->size; i++)
        bits |= ((const unsigned char *)strings->bytes)[i];
    for (size_t row = 0; bits & 0x80 && row < csv->draft.rows; row++)
        if (!sheet_continues(&csv->sheet, row) || !utf8_is_valid(draft_cells(column)[row]))
            return refuse_encoding(csv->draft.task, row_number(&csv->draft, row), column->position);
    return true;
}

static bool check_strings(const CsvDraft *csv) {
    for (size_t i = 0; i < csv->draft.count; i++) {
        const DraftColumn *column = csv->draft.columns[i];
        if (column->column.tensor.dtype == DTYPE_STRING &&
            !(check_is_utf8(csv, column) &&
              (draft_column_dtype(column) || check_is_text(csv, column))))
            return false;
    }
    return true;
}

/* An append is matched by name, so it has a header, unless the table came with none. */
static CsvOptions table_csv_options(const FormatOptions *options) {
    CsvOptions csv = options->csv;
    const Columns *stored = options->table.stored;
    csv.purpose = CSV_FOR_TABLE;
    if (!csv.header && stored && strcmp(stored->items->name, "0") != 0)
        csv.header = STATED_YES;
    return csv;
}

bool read_csv_table(Task *task, Text text, const FormatOptions *options, Columns *columns) {
    CsvDraft csv = {{task, &options->table, "the CSV", row_number},
                    .lock = PTHREAD_MUTEX_INITIALIZER};
    CsvOptions csv_options = table_csv_options(options);
    Picks picks;
    if (!sheet_find(&csv.sheet, task, text, &csv_options) || !pick_columns(&csv.sheet, &picks))
        return false;
    csv.draft.rows = csv.sheet.row_count;
    if (add_columns(&csv, &picks) && draft_match(&csv.draft) && draft_allocate_cells(&csv.draft) &&
        sheet_visit(&csv.sheet, gather_chunk, &csv))
        find_syntax(&csv);
    if (draft_finish(&csv.draft, columns) && check_strings(&csv))
        return true;
    columns_release(columns);
    *columns = (Columns){0};
    return false;
}
