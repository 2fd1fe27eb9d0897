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
    Variable *columns = task_allocate(task, model->count, sizeof *columns);
    if (!columns || !columns_copy_layout(task, model, &table->layout_now))
        return false;
    table->item.change = change;
    table->now = (Tensor){.shape = {1, {rows}}};
    table->columns_now = (Variables){columns, model->count};
    for (size_t i = 0; i < model->count; i++) {
        Tensor *described = &table->layout_now.items[i].tensor;
        described->shape = table->now.shape;
        columns[i] = (Variable){{table->item.before, table->item.after, .change = change},
                                .epoch = table->epoch,
                                .now = *described};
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

static bool stage_added_rows(Task *task, Variable *table, size_t position, const Column *added) {
    const Head *stored = &table->columns.items[position].head;
    Variable *column = &table->columns_now.items[position];
    assert(strcmp(added->name, table->head.columns.items[position].name) == 0);
    column->head = (Head){tensor_described(&stored->tensor), stored->generation, stored->first};
    column->appended = tensor_share(&added->tensor);
    if (added->tensor.dtype == stored->tensor.dtype)
        return true;
    table->is_rewritten = column->is_rewritten = true;
    Column loaded = table->head.columns.items[position];
    loaded.tensor = stored->tensor;
    return column_widen(task, &loaded, added->tensor.dtype, &column->head.tensor);
}

bool table_stage_append(Task *task, Variable *table, const Columns *rows, int64_t keep_last) {
    assert(!variable_is_table(table) || rows->count == table->columns.count);
    int64_t added = columns_rows(rows), all = columns_rows(&table->head.columns) + added;
    int64_t kept = all < keep_last ? all : keep_last;
    if (kept <= added)
        return stage_last_rows(task, table, rows, kept);
    bool done = stage_layout(task, table, rows, kept, APPENDED);
    table->appended = (Tensor){.shape = {1, {added}}};
    for (size_t i = 0; done && i < rows->count; i++)
        done = stage_added_rows(task, table, i, &rows->items[i]);
    return done;
}
