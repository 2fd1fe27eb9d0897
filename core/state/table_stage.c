/* Staging a write to a table: a change to each of its columns, which commit together. */
#include "core/state/stored_table.h"

#include <assert.h>

/* Shares the last `count` rows. Their text, if any, must outlive the request. */
static bool take_last_rows(Task *task, const Tensor *all, int64_t count, Tensor *rows) {
    assert(all->shape.rank == 1 && !all->is_sparse && all->buffer);
    *rows = tensor_share(all);
    if (rows->dtype == DTYPE_STRING && !rows->buffer->strings && !tensor_own_strings(task, rows))
        return false;
    rows->data = tensor_at(all, (size_t)(all->shape.dims[0] - count));
    rows->shape.dims[0] = count;
    return true;
}

/* Starts `columns_now` and `layout_now` as those of `model`, with `rows` rows and no elements. */
static bool stage_layout(Task *task, Variable *table, const Columns *model, int64_t rows,
                         Change change) {
    assert(table->is_written_as_table && table->item.change == UNCHANGED);
    if (model->count == 0)
        return task_fail(task, ERROR_BAD_VALUE, NULL,
                         "there are no columns: a table needs at least one");
    assert(model->count <= MAX_COLUMNS);
    Column *layout = task_allocate(task, model->count, sizeof *layout);
    Variable *columns = task_allocate(task, model->count, sizeof *columns);
    if (!layout || !columns)
        return false;
    table->item.change = change;
    table->now = (Tensor){.shape = {1, {rows}}};
    table->layout_now = (Columns){layout, model->count};
    table->columns_now = (Variables){columns, model->count};
    for (size_t i = 0; i < model->count; i++) {
        layout[i] = model->items[i];
        layout[i].tensor = (Tensor){layout[i].tensor.dtype, table->now.shape};
        columns[i] = (Variable){{table->item.before, table->item.after, .change = change},
                                .epoch = table->epoch,
                                .now = layout[i].tensor};
        if (!(columns[i].item.before.name = column_stream_name(task, table->item.before.name, i)))
            return false;
    }
    return true;
}

static bool stage_last_rows(Task *task, Variable *table, const Columns *columns, int64_t count) {
    bool done = stage_layout(task, table, columns, count, REPLACED);
    for (size_t i = 0; done && i < columns->count; i++)
        done = take_last_rows(task, &columns->items[i].tensor, count,
                              &table->columns_now.items[i].now);
    return done;
}

bool table_stage_replacement(Task *task, Variable *table, const Columns *columns) {
    return stage_last_rows(task, table, columns, columns_rows(columns));
}

static bool check_none_missing(Task *task, const Variable *table, const Columns *matched) {
    Label names = {""};
    size_t count = 0;
    for (size_t i = 0; i < matched->count; i++)
        if (!matched->items[i].tensor.data)
            label_append(&names, "%s\"%s\"", count++ ? ", " : "",
                         text_label(text_of(matched->items[i].name)).text);
    return count == 0 || task_fail(task, ERROR_MISSING_ARGUMENT, NULL,
                                   "the rows lack the column%s %s: an append needs every column of "
                                   "the table \"%s\"",
                                   count == 1 ? "" : "s", names.text, table->item.before.name);
}

static bool check_fits(Task *task, const Column *stored, const Column *given) {
    Label name = text_label(text_of(stored->name));
    return given->tensor.dtype == stored->tensor.dtype ||
           task_fail(task, ERROR_BAD_DTYPE, NULL, "the column \"%s\" is %s, and these rows are %s",
                     name.text, dtype_name(stored->tensor.dtype), dtype_name(given->tensor.dtype));
}

/* Gives the table's own columns, with the tensors of `rows`, which are borrowed. */
static bool match_columns(Task *task, const Variable *table, const Columns *rows,
                          Columns *matched) {
    const Columns *stored = &table->head.columns;
    *matched = (Columns){task_allocate(task, stored->count, sizeof(Column)), stored->count};
    if (!matched->items)
        return false;
    memcpy(matched->items, stored->items, stored->count * sizeof(Column));
    for (const Column *given = rows->items; given < rows->items + rows->count; given++) {
        const Variable *found = table_find_column(table, given->name);
        if (!found)
            return fail_no_column(task, table, given->name, NULL);
        Column *column = &matched->items[found - table->columns.items];
        if (!check_fits(task, column, given))
            return false;
        column->tensor = given->tensor;
    }
    return check_none_missing(task, table, matched);
}

bool table_stage_append(Task *task, Variable *table, const Columns *rows, int64_t keep_last) {
    Columns matched = *rows;
    if (variable_is_table(table) && !match_columns(task, table, rows, &matched))
        return false;
    int64_t added = columns_rows(&matched), all = columns_rows(&table->head.columns) + added;
    int64_t kept = all < keep_last ? all : keep_last;
    if (kept <= added)
        return stage_last_rows(task, table, &matched, kept);
    bool done = stage_layout(task, table, &matched, kept, APPENDED);
    table->appended = (Tensor){.shape = {1, {added}}};
    for (size_t i = 0; done && i < matched.count; i++) {
        Variable *column = &table->columns_now.items[i];
        column->head = table->columns.items[i].head;
        column->head.tensor = tensor_described(&column->head.tensor);
        column->appended = tensor_share(&matched.items[i].tensor);
    }
    return done;
}
