/* Which columns the tensor takes, and what messages call them. */
#include "api/codec/csv/sheet.h"
#include "api/names.h"
#include "core/number/read.h"

static bool has_name(const Sheet *sheet, size_t column) {
    return sheet->names && column < sheet->width && sheet->names[column].length > 0;
}

Label column_label(const Sheet *sheet, size_t column) {
    Label label = {""};
    if (has_name(sheet, column))
        label_append(&label, "\"%s\"", text_label(sheet->names[column]).text);
    else
        label_append(&label, "%zu", column);
    return label;
}

Label cell_label(const Sheet *sheet, size_t row, size_t column) {
    Label label = {""};
    label_append(&label, "row %zu, column %zu", row, column + 1);
    if (has_name(sheet, column))
        label_append(&label, " (%s)", column_label(sheet, column).text);
    return label;
}

void list_column(const Sheet *sheet, size_t column, Label *list) {
    const char *separator = *list->text ? "," : "";
    if (!has_name(sheet, column) || !utf8_is_valid(sheet->names[column])) {
        label_append(list, "%s%zu", separator, column);
        return;
    }
    Label name = text_label(sheet->names[column]);
    label_append(list, strchr(name.text, ',') ? "%s\"%s\"" : "%s%s", separator, name.text);
}

bool is_position(Text name, size_t width, size_t *position) {
    uint32_t value = 0;
    bool fits = number_read(&value, DTYPE_UINT32, name, false) == FITS && value < width;
    *position = value;
    return fits;
}

static const Place *option_place(const Sheet *sheet) {
    return place_key(sheet->task, NULL, sheet->options.column.bytes ? "column" : "columns");
}

/* `columns` is itself a row of CSV, which brackets may make a JSON list. */
bool sheet_list_wanted(Sheet *sheet) {
    Text list = sheet->options.columns;
    if (!list.bytes) {
        sheet->wanted = &sheet->options.column;
        sheet->wanted_count = sheet->wanted->bytes != NULL;
        return true;
    }
    if (list.length > 2 && *list.bytes == '[' && list.bytes[list.length - 1] == ']' &&
        strchr("\"0123456789", list.bytes[1]))
        list = (Text){list.bytes + 1, list.length - 2};
    Rows rows;
    rows_open(&rows, sheet->task, (Excerpt){list}, ',');
    if (rows_next(&rows) && !rows.is_misquoted && !rows.is_blank && rows.rest.length == 0)
        sheet->wanted = task_allocate(sheet->task, rows.count, sizeof *sheet->wanted);
    for (; sheet->wanted && sheet->wanted_count < rows.count; sheet->wanted_count++) {
        Text name = rows_cell(&rows, sheet->wanted_count);
        sheet->wanted[sheet->wanted_count] =
            (Text){task_copy_string(sheet->task, name.bytes, name.length), name.length};
    }
    return rows_close(&rows) &&
           (sheet->wanted ||
            task_fail(sheet->task, ERROR_BAD_VALUE, option_place(sheet),
                      "columns is %s: expected names between commas, with quotes around any that "
                      "holds a comma",
                      text_label(list).text));
}

static bool refuse_unknown(const Sheet *sheet, Text name) {
    if (!sheet->names)
        return task_fail(sheet->task, ERROR_BAD_VALUE, option_place(sheet),
                         "the CSV has no header, so no column \"%s\": expected a position from 0 "
                         "to %zu, or header=true",
                         text_label(name).text, sheet->width - 1);
    Suggestion suggestion = {.given = name};
    Label all = {""};
    bool is_utf8 = true;
    for (size_t i = 0; i < min_size(sheet->width, MOST_NAMES_COMPARED); i++) {
        if (has_name(sheet, i))
            suggestion_consider(&suggestion, sheet->names[i].bytes);
        is_utf8 &= utf8_is_valid(sheet->names[i]);
        label_append(&all, "%s%s", i ? ", " : "", column_label(sheet, i).text);
    }
    return task_fail(
        sheet->task, ERROR_BAD_VALUE, option_place(sheet),
        "the CSV has no column \"%s\".%s Its header, row %zu, has %s. %s", text_label(name).text,
        suggestion_label(&suggestion).text, sheet->top_row, all.text,
        is_utf8 ? "If that is not the header, give skip_rows or delimiter"
                : "That is not valid UTF-8: save the file as UTF-8, or give positions");
}

bool text_equals_loosely(Text a, Text b) {
    return text_equals_in_any_case(text_trimmed(a), text_trimmed(b));
}

/* The header's columns in chains, one for each wanted name, so that all the names together take
 * about one pass. A link is a column plus 1, and 0 ends a chain. */
typedef struct Chains {
    size_t *first, *next;
} Chains;

/* The same for names that are loosely equal. */
static size_t chain_of(const Sheet *sheet, Text name) {
    uint64_t hash = 0;
    name = text_trimmed(name);
    for (size_t i = 0; i < name.length; i++)
        hash = (hash ^ (unsigned char)(name.bytes[i] | 0x20)) * 0x9E3779B97F4A7C15;
    return (hash >> 32) % sheet->wanted_count;
}

static bool chain_names(const Sheet *sheet, Chains *chains) {
    size_t count = sheet->names ? sheet->width : 0;
    *chains = (Chains){task_allocate(sheet->task, sheet->wanted_count, sizeof(size_t)),
                       task_allocate(sheet->task, sheet->width, sizeof(size_t))};
    if (!chains->first || !chains->next)
        return false;
    for (size_t link = count; link > 0 && sheet_continues(sheet, link); link--) {
        size_t *first = &chains->first[chain_of(sheet, sheet->names[link - 1])];
        chains->next[link - 1] = *first;
        *first = link;
    }
    return !sheet->task->failed;
}

/* Counts up to two of them. */
static size_t find_matches(const Sheet *sheet, const Chains *chains, Text name,
                           bool (*equals)(Text, Text), size_t matches[2]) {
    size_t count = 0;
    for (size_t link = chains->first[chain_of(sheet, name)]; link > 0 && count < 2;
         link = chains->next[link - 1])
        if (equals(sheet->names[link - 1], name))
            matches[count++] = link - 1;
    return count;
}

static bool find_column(const Sheet *sheet, const Chains *chains, Text name, size_t *column) {
    size_t matches[2] = {0}, count = find_matches(sheet, chains, name, text_equals, matches);
    if (count == 0)
        count = find_matches(sheet, chains, name, text_equals_loosely, matches);
    if (count == 0)
        return is_position(name, sheet->width, column) || refuse_unknown(sheet, name);
    *column = matches[0];
    return count == 1 ||
           task_fail(sheet->task, ERROR_BAD_VALUE, option_place(sheet),
                     "row %zu of the CSV names both column %zu and column %zu \"%s\": rename one, "
                     "or pick it by its position, %zu or %zu",
                     sheet->top_row, matches[0] + 1, matches[1] + 1, text_label(name).text,
                     matches[0], matches[1]);
}

static bool pick_wanted(Sheet *sheet) {
    bool *is_picked = task_allocate(sheet->task, sheet->width, sizeof *is_picked);
    Chains chains;
    if (!is_picked || !chain_names(sheet, &chains))
        return false;
    for (size_t column; sheet->pick_count < sheet->wanted_count;) {
        if (!task_continues(sheet->task) ||
            !find_column(sheet, &chains, sheet->wanted[sheet->pick_count], &column))
            return false;
        if (is_picked[column])
            return task_fail(sheet->task, ERROR_BAD_VALUE, option_place(sheet),
                             "columns has %s twice: give it once",
                             column_label(sheet, column).text);
        is_picked[column] = true;
        sheet->picks[sheet->pick_count++] = column;
    }
    return true;
}

bool sheet_pick_columns(Sheet *sheet) {
    size_t most = sheet->wanted_count ? sheet->wanted_count : sheet->width;
    if (!(sheet->picks = task_allocate(sheet->task, most, sizeof *sheet->picks)))
        return false;
    if (sheet->wanted_count > 0)
        return pick_wanted(sheet);
    /* Only a header can show that an empty column is a margin, and not missing values. */
    for (size_t i = 0; i < sheet->width; i++)
        if (!sheet->names || !sheet_column_is_void(sheet, i))
            sheet->picks[sheet->pick_count++] = i;
    return true;
}

CellKinds sheet_picked_kinds(const Sheet *sheet) {
    CellKinds kinds = 0;
    for (size_t i = 0; i < sheet->pick_count; i++)
        kinds |= sheet->kinds[sheet->picks[i]];
    return kinds;
}
