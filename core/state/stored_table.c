/* A stored table's columns, and the errors of taking a table for a tensor or the other way round.
 */
#include "core/state/stored_table.h"

#include <stdio.h>

const char *column_stream_name(Task *task, const char *table, size_t position) {
    size_t size = strlen(table) + sizeof "/65535";
    char *name = task_allocate_raw(task, size);
    if (name)
        snprintf(name, size, "%s/%" PRIu16, table, (uint16_t)position);
    return name;
}

bool table_open_columns(Task *task, Variable *variable) {
    const Head *head = &variable->head;
    if (!head_is_table(head))
        return true;
    Variable *columns = task_allocate(task, head->columns.count, sizeof *columns);
    if (!columns)
        return false;
    variable->columns = (Variables){columns, head->columns.count};
    for (size_t i = 0; i < head->columns.count; i++) {
        const Column *described = &head->columns.items[i];
        Variable *column = &columns[i];
        column->item = (Item){variable->item.before, variable->item.after};
        column->head = (Head){described->tensor, head->generation, head->first};
        column->epoch = variable->epoch;
        column->transaction = variable->transaction;
        column->table_name = variable->item.before.name;
        if (table_find_column(variable, described->name))
            return fail_damaged(task, variable->item.before.name);
        if (!(column->item.before.name = column_stream_name(task, variable->item.before.name, i)) ||
            !name_map_add(task, &variable->columns_by_name, described->name, column))
            return false;
    }
    return true;
}

bool columns_copy_layout(Task *task, const Columns *columns, Columns *copy) {
    *copy = (Columns){task_allocate(task, columns->count, sizeof(Column)), columns->count};
    for (size_t i = 0; copy->items && i < columns->count; i++) {
        copy->items[i] = columns->items[i];
        copy->items[i].tensor = tensor_described(&columns->items[i].tensor);
    }
    return copy->items != NULL;
}

bool check_is_table(Task *task, const Variable *variable, const Location *location) {
    const char *name = variable->item.before.name;
    return variable_is_table(variable) ||
           task_fail(task, ERROR_BAD_VALUE, location,
                     "\"%s\" is a variable, not a table, and has no columns: it is at "
                     "/variables/%s. To give its name to a table, DELETE it there first",
                     name, name);
}

bool check_is_tensor(Task *task, const Variable *variable, const Location *location) {
    const char *name = variable->item.before.name;
    return !variable_is_table(variable) ||
           task_fail(task, ERROR_BAD_VALUE, location,
                     "\"%s\" is a table, not a tensor: read one of its columns with \"column\": "
                     "\"%s\", or use /tables/%s. To give its name to a variable, DELETE it there "
                     "first",
                     name, text_label(text_of(variable->head.columns.items->name)).text, name);
}

bool fail_no_column(Task *task, const Variable *table, const char *name, const Location *location) {
    const Columns *columns = &table->head.columns;
    Label names = {""};
    for (size_t i = 0; i < columns->count; i++)
        label_append(&names, "%s\"%s\"", i ? ", " : "",
                     text_label(text_of(columns->items[i].name)).text);
    return task_fail(task, ERROR_BAD_VALUE, location,
                     "the table \"%s\" has no column \"%s\": its columns are %s",
                     table->item.before.name, text_label(text_of(name)).text, names.text);
}
