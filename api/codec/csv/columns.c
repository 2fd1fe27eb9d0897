#include "api/codec/csv/columns.h"

#include "api/codec/csv/advice.h"
#include "api/names.h"

static const Location *option_location(const Sheet *sheet) {
    return location_key(sheet->task, NULL, sheet->options.column.bytes ? "column" : "columns");
}

static bool refuse_unknown(const Sheet *sheet, Text name) {
    Suggestion suggestion = {.given = name};
    Choice all = {0};
    bool is_utf8 = true;
    for (size_t i = 0; i < min_size(sheet->width, MAX_NAMES_COMPARED); i++) {
        list_column(&all, sheet, i);
        if (!sheet_has_name(sheet, i))
            continue;
        suggestion_consider(&suggestion, sheet->names[i].bytes);
        is_utf8 &= utf8_is_valid(sheet->names[i]);
    }
    return task_fail(sheet->task, ERROR_BAD_VALUE, option_location(sheet),
                     "the CSV has no column \"%s\".%s By row %zu, it has %s. %s",
                     text_label(name).text, suggestion_label(&suggestion).text, sheet->top_row,
                     all.label.text,
                     is_utf8 ? "If that is wrong, give header=true, skip_rows, comment or delimiter"
                             : "Its names are not UTF-8: declare the charset in Content-Type");
}

/* A hash table of the header, with as many chains as wanted names, so that all of those together
 * take about one pass. A link is a column plus 1, and 0 ends a chain. */
typedef struct NameTable {
    size_t *first, *next;
} NameTable;

/* The same for names that match loosely. */
static size_t chain_of(const Sheet *sheet, Text name) {
    uint64_t hash = 0;
    name = bare_name(name);
    for (size_t i = 0; i < name.length; i++)
        hash = (hash ^ (unsigned char)(name.bytes[i] | 0x20)) * 0x9E3779B97F4A7C15;
    return (hash >> 32) % sheet->wanted_count;
}

/* Counts up to two of them. */
static size_t find_matches(const Sheet *sheet, NameTable table, Text name,
                           bool (*equals)(Text, Text), size_t matches[2]) {
    size_t count = 0;
    for (size_t at = table.first[chain_of(sheet, name)]; at && count < 2; at = table.next[at - 1])
        if (sheet->names && equals(sheet->names[at - 1], name))
            matches[count++] = at - 1;
    return count;
}

static bool find_column(const Sheet *sheet, NameTable table, Text name, size_t *column) {
    size_t matches[2] = {0}, count = find_matches(sheet, table, name, text_equals, matches);
    if (count == 0)
        count = find_matches(sheet, table, name, names_match_loosely, matches);
    if (count == 0)
        return is_position(name, sheet->width, column) || refuse_unknown(sheet, name);
    *column = matches[0];
    return count == 1 ||
           task_fail(sheet->task, ERROR_BAD_VALUE, option_location(sheet),
                     "row %zu of the CSV names both column %zu and column %zu \"%s\": rename one, "
                     "or pick it by its position, %zu or %zu",
                     sheet->top_row, matches[0] + 1, matches[1] + 1, text_label(name).text,
                     matches[0], matches[1]);
}

static bool pick_wanted(const Sheet *sheet, Picks *picks) {
    bool *is_picked = task_allocate(sheet->task, sheet->width, sizeof *is_picked);
    NameTable table = {task_allocate(sheet->task, sheet->wanted_count, sizeof(size_t)),
                       task_allocate(sheet->task, sheet->width, sizeof(size_t))};
    if (!is_picked || !table.first || !table.next)
        return false;
    for (size_t link = sheet->width; sheet->names && link && sheet_continues(sheet, link); link--) {
        size_t *first = &table.first[chain_of(sheet, sheet->names[link - 1])];
        table.next[link - 1] = *first;
        *first = link;
    }
    for (size_t column; picks->count < sheet->wanted_count;) {
        Text name = sheet->wanted[picks->count];
        if (!task_continues(sheet->task) || !find_column(sheet, table, name, &column))
            return false;
        if (is_picked[column])
            return task_fail(sheet->task, ERROR_BAD_VALUE, option_location(sheet),
                             "columns has \"%s\" twice: give it once", text_label(name).text);
        is_picked[column] = true;
        picks->columns[picks->count++] = column;
    }
    return true;
}

typedef struct Index {
    const Picks *picks;
    size_t start;        /* 0 for pandas, and 1 for R */
    atomic_bool is_data; /* only a table may find so, and keep it */
} Index;

static bool holds_count(const Picks *picks, const Rows *rows, size_t count) {
    size_t value;
    return is_position(rows_cell(rows, *picks->columns), SIZE_MAX, &value) && value == count;
}

static bool refuse_index(const Picks *picks, Place place) {
    const Sheet *sheet = picks->sheet;
    Choice others = {0}, all = {0};
    for (size_t i = 0; i < picks->count; i++) {
        list_column(&all, sheet, picks->columns[i]);
        if (i > 0)
            list_column(&others, sheet, picks->columns[i]);
    }
    return refuse_at(sheet, ERROR_BAD_FORMAT, place,
                     "is in a first column with no name, which may hold labels or data. Give "
                     "columns=%s to leave it out, or put %zu in that list too",
                     others.label.text, place.column) ||
           offer_list(sheet->task, "columns", &others.list) ||
           offer_list(sheet->task, "columns", &all.list);
}

static bool check_index(void *context, Chunk *chunk) {
    const Picks *picks = ((const Index *)context)->picks;
    const Sheet *sheet = picks->sheet;
    size_t count = ((const Index *)context)->start + chunk->kept_above, column = *picks->columns;
    Rows rows;
    sheet_open_rows(sheet, &rows, chunk->range);
    while (rows_next(&rows)) {
        if (!sheet_keeps_row(sheet, &rows) || holds_count(picks, &rows, count++))
            continue;
        if (sheet->options.purpose == CSV_FOR_TABLE) {
            ((Index *)context)->is_data = true;
            break;
        }
        refuse_index(picks, place_in(&rows, column));
    }
    return rows_close(&rows);
}

/* pandas and R save the rows' labels as a first column with no name. Where those only count the
 * rows, they are left out. Other numbers there may be data, so a table keeps them, and for a
 * tensor the client is asked. */
static bool pick_all(const Sheet *sheet, Picks *picks) {
    /* Only a header can show that an empty column is a margin, and not missing values. */
    for (size_t i = 0; i < sheet->width; i++)
        if (!sheet->names || !sheet_column_is_void(sheet, i))
            picks->columns[picks->count++] = i;
    if (!sheet->names || picks->count < 2 || sheet_has_name(sheet, *picks->columns) ||
        sheet->kinds[*picks->columns] & CELL_TEXT)
        return true;
    Rows rows;
    sheet_open_rows(sheet, &rows, sheet->data);
    Index index = {picks, rows_next_filled(&rows) && holds_count(picks, &rows, 1)};
    if (!rows_close(&rows) || !sheet_visit(sheet, check_index, &index))
        return false;
    picks->columns += !index.is_data;
    picks->count -= !index.is_data;
    return true;
}

bool pick_columns(const Sheet *sheet, Picks *picks) {
    size_t most = sheet->wanted_count ? sheet->wanted_count : sheet->width;
    *picks = (Picks){sheet, task_allocate(sheet->task, most, sizeof *picks->columns)};
    if (!picks->columns || !(sheet->wanted_count ? pick_wanted : pick_all)(sheet, picks))
        return false;
    for (size_t i = 0; i < picks->count; i++)
        picks->kinds |= sheet->kinds[picks->columns[i]];
    return true;
}
