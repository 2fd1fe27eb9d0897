/* Once the records are read: checking that what is named exists, and giving it its elements. */
#include "core/state/transaction.h"

static bool check_exists(Task *task, const Record *record, const char *noun,
                         const Location *location) {
    return record->version ||
           task_fail(task, ERROR_NOT_FOUND, location,
                     "there is no %s \"%s\". GET /%ss lists them all", noun, record->name, noun);
}

bool item_check_exists(Task *task, const Item *item) {
    return check_exists(task, &item->before,
                        item->before.kind == RECORD_GRAPH ? "graph" : "variable", item->location);
}

bool table_check_exists(Task *task, const Variable *table) {
    const Item *item = &table->item;
    return check_exists(task, &item->before, "table", item->location) &&
           check_is_table(task, table, item->location);
}

/* For one that exists. */
static bool load_to_write(Session *session, Cache *cache, Variable *variable) {
    Task *task = session->task;
    const Location *location = variable->item.location;
    if (variable->is_written_as_table)
        return check_is_table(task, variable, location);
    /* An update makes a sparse one dense, and so loads it as it runs. */
    variable->transaction->has_lazy_input |= variable->head.tensor.is_sparse;
    return check_is_tensor(task, variable, location) &&
           (!variable->needs_value || variable_load(session, cache, variable));
}

/* A program takes a table's columns only once it is traced, and may be found too large before. */
static bool has_large_column(const Reading *reading) {
    const Columns *columns = &reading->variable->head.columns;
    for (size_t i = 0; reading->needs_elements && !reading->column && i < columns->count; i++)
        if (!is_small_to_load(columns->items[i].tensor.dtype, &columns->items[i].tensor.shape))
            return true;
    return false;
}

static bool describe_reading(Transaction *transaction, Reading *reading) {
    Task *task = transaction->task;
    const Record *record = &reading->variable->item.before;
    bool is_of_table = reading->column || reading->takes_every_column;
    if (!record->version && reading->may_be_missing)
        return true;
    if (!record->version && reading->variable->mounted)
        return task_fail(task, ERROR_NOT_FOUND, reading->location, "%s",
                         reading->variable->mounted->absence);
    if (!check_exists(task, record, is_of_table ? "table" : "variable", reading->location) ||
        !task_continues(task) || !reading_describe(task, reading))
        return false;
    transaction->could_stream |= has_large_column(reading);
    transaction->streams |= transaction->takes_lazy_inputs &&
                            (reading_must_stream(reading) || reading_may_take_vast_column(reading));
    return true;
}

bool transaction_load(Transaction *transaction) {
    Task *task = transaction->task;
    Cache *cache = transaction->storage->cache;
    Session *session = transaction->session ? transaction->session : &(Session){.task = task};
    if (transaction->batch.is_batched && !batch_find_pending_elements(transaction))
        return false;
    for (Item *item = transaction->items; item; item = item->next)
        if (as_variable(item) && item->is_written && item->before.version &&
            !load_to_write(session, cache, as_variable(item)))
            return false;
    for (Reading *reading = transaction->readings; reading; reading = reading->next)
        if (!describe_reading(transaction, reading))
            return false;
    for (Reading *reading = transaction->readings; reading; reading = reading->next)
        if (!reading_load(session, reading))
            return false;
    if (!transaction_locks_store(transaction) && !transaction->is_among_keepers)
        transaction_close_session(transaction);
    for (Item *item = transaction->items; item; item = item->next) {
        Variable *variable = as_variable(item);
        if (variable && item->is_written) {
            variable->exists = item->before.version != 0;
            variable->now = variable->needs_value ? tensor_share(&variable->head.tensor)
                                                  : tensor_described(&variable->head.tensor);
        }
    }
    return true;
}
