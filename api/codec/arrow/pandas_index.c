/* The index of a pandas DataFrame. pyarrow writes its levels as the last columns, an unnamed one as
 * __index_level_N__, and lists them under "index_columns" in a JSON text in the schema. A range has
 * no column: the list describes it. A list that no longer fits the columns is ignored. */
#include "api/codec/arrow/reader.h"

#include <jansson.h>

#define LIST_KEY "\"index_columns\":"
#define UNNAMED_LEVEL "__index_level_"
#define MAX_LIST_LENGTH (16 * KIB)

/* The count of columns if there is none of that name. */
static size_t find_column(const Columns *columns, const char *name) {
    size_t i = 0;
    while (i < columns->count && strcmp(columns->items[i].name, name) != 0)
        i++;
    return i;
}

static void move_column(Columns *columns, size_t from, size_t to) {
    Column moved = columns->items[from], *items = columns->items;
    if (to < from)
        memmove(items + to + 1, items + to, (from - to) * sizeof *items);
    else
        memmove(items + from, items + from + 1, (to - from) * sizeof *items);
    items[to] = moved;
}

/* `placed` counts the columns at the front that are levels already. */
static void place_level(Columns *columns, const char *name, bool is_only_level, size_t *placed) {
    size_t at = find_column(columns, name);
    if (at == columns->count || at < *placed)
        return;
    Column *column = &columns->items[at];
    if (is_only_level && strncmp(name, UNNAMED_LEVEL, strlen(UNNAMED_LEVEL)) == 0) {
        if (dtype_in(column->tensor.dtype, DTYPES_INTEGER)) {
            tensor_release(&column->tensor);
            move_column(columns, at, --columns->count);
            return;
        }
        if (find_column(columns, "index") == columns->count)
            column->name = "index";
    }
    move_column(columns, at, (*placed)++);
}

static bool add_range(Task *task, json_t *range, Columns *columns) {
    const char *name = json_string_value(json_object_get(range, "name"));
    json_int_t start = json_integer_value(json_object_get(range, "start"));
    json_int_t stop = json_integer_value(json_object_get(range, "stop"));
    json_int_t step = json_integer_value(json_object_get(range, "step"));
    int64_t rows = columns_rows(columns);
    if (!name || step == 0 || find_column(columns, name) < columns->count)
        return true;
    int128_t length = ((int128_t)stop - start + step - (step > 0 ? 1 : -1)) / step;
    if ((length > 0 ? length : 0) != rows)
        return true;
    Column column = {task_duplicate(task, name),
                     .tensor = {DTYPE_INT64, {.rank = 1, .dims = {rows}}}};
    if (!column.name || !tensor_allocate(task, &column.tensor))
        return false;
    for (int64_t i = 0; i < rows; i++)
        ((int64_t *)column.tensor.data)[i] = (int64_t)(start + (int128_t)i * step);
    columns->items[columns->count] = column;
    move_column(columns, columns->count++, 0);
    return true;
}

/* Once jansson has been refused memory, it is refused all that follows. */
static bool fail_to_parse(Task *task) {
    json_t *probe = json_array();
    bool has_memory = probe != NULL;
    json_decref(probe);
    return has_memory ? fail_damaged(task, "pandas' list of index columns is malformed or too long")
                      : fail_out_of_memory(task);
}

bool arrow_place_index(Task *task, Text pandas_metadata, Columns *columns) {
    const char *list =
        memmem(pandas_metadata.bytes, pandas_metadata.length, LIST_KEY, strlen(LIST_KEY));
    if (!list)
        return true;
    list += strlen(LIST_KEY);
    size_t length = (size_t)(pandas_metadata.bytes + pandas_metadata.length - list), placed = 0;
    json_t *levels =
        json_loadb(list, min_size(length, MAX_LIST_LENGTH), JSON_DISABLE_EOF_CHECK, NULL);
    if (!levels)
        return fail_to_parse(task);
    size_t count = json_array_size(levels);
    for (size_t i = 0; i < count && task_continues(task); i++) {
        json_t *level = json_array_get(levels, i);
        if (json_is_string(level))
            place_level(columns, json_string_value(level), count == 1, &placed);
        else if (count == 1)
            add_range(task, level, columns);
    }
    json_decref(levels);
    return !task->failed;
}
