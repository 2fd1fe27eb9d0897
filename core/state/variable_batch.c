/* A variable's changes in a batch: which may join one, and saving several at once. */
#include "core/state/batch.h"

#include "core/state/update_log.h"

/* Of one change: the bytes that it writes, and the elements that it drops. */
#define MAX_WRITTEN (64 * KIB)
enum { MAX_DROPPED = 1 << 17 };
enum { MAX_UPDATED_ROWS = 4 /* each may rewrite a chunk */ };

/* These three leave out the text of strings. */

static size_t bytes_of(const Tensor *elements) {
    return elements->is_sparse ? SIZE_MAX : tensor_bytes(elements);
}

static size_t bytes_updated(const Variable *variable) {
    size_t rows = 0, bytes = 0;
    for (const Update *update = variable->updates; update; update = update->next) {
        rows += tensor_count(&update->rows);
        bytes += update_count(update) * dtype_size(update->values.dtype);
    }
    return rows <= MAX_UPDATED_ROWS || !update_log_is_kept(variable) ? bytes : SIZE_MAX;
}

static size_t bytes_written(const Variable *holder) {
    return holder->item.change == REPLACED
               ? bytes_of(&holder->now)
               : saturating_add(bytes_of(&holder->appended), bytes_updated(holder));
}

static size_t elements_dropped(const Variable *variable) {
    size_t count = tensor_count(&variable->head.tensor);
    if (variable->item.change != REPLACED)
        count = count + tensor_count(&variable->appended) - tensor_count(&variable->now);
    return saturating_multiply(count, max_size(1, variable->columns.count));
}

bool variable_change_is_small(Variable *variable) {
    Change change = variable->item.change;
    if (change == DELETED || variable->is_rewritten)
        return false;
    Variables holders = holders_of(variable, variable->columns_now);
    size_t written = variable_text_written(variable);
    for (size_t i = 0; i < holders.count; i++)
        written = saturating_add(written, bytes_written(&holders.items[i]));
    return written <= MAX_WRITTEN && elements_dropped(variable) <= MAX_DROPPED;
}

/* How many of the changes, from the first on, are appends of rows that the last of them keeps. */
static size_t count_joinable(Item *const *changes, size_t count) {
    size_t joinable = 0, added = 0;
    for (; joinable < count && changes[joinable]->change == APPENDED; joinable++) {
        const Variable *variable = (const Variable *)changes[joinable];
        added += tensor_count(&variable->appended);
        if (added > tensor_count(&variable->now))
            break;
    }
    return joinable;
}

#define WHOLE SIZE_MAX /* the variable itself, in place of a column's position */

static const Variable *part_of(const Item *change, size_t column) {
    const Variable *variable = (const Variable *)change;
    return column == WHOLE ? variable : &variable->columns_now.items[column];
}

/* Makes one append that leads from before the first to after the last. It borrows from them. */
static bool join_part(Task *task, Item *const *appends, size_t count, size_t column,
                      Variable *joined) {
    *joined = *part_of(appends[count - 1], column);
    joined->head = part_of(appends[0], column)->head;
    Tensor *rows = &joined->appended;
    *rows = (Tensor){joined->now.dtype, {1, {0}}};
    for (size_t i = 0; i < count; i++)
        rows->shape.dims[0] += (int64_t)tensor_count(&part_of(appends[i], column)->appended);
    if (joined->is_written_as_table)
        return true;
    char *out = rows->data = task_allocate_raw(task, tensor_bytes(rows));
    for (size_t i = 0; out && i < count; i++) {
        const Tensor *some = &part_of(appends[i], column)->appended;
        if (tensor_count(some) > 0)
            out = mempcpy(out, some->data, tensor_bytes(some));
    }
    return out != NULL;
}

static bool save_joined(Session *session, Item *const *appends, size_t count) {
    Task *task = session->task;
    Variable joined;
    if (!join_part(task, appends, count, WHOLE, &joined))
        return false;
    Variables *columns = &joined.columns_now;
    if (columns->count > 0 &&
        !(columns->items = task_allocate_raw(task, columns->count * sizeof(Variable))))
        return false;
    for (size_t i = 0; i < columns->count; i++)
        if (!join_part(task, appends, count, i, &columns->items[i]))
            return false;
    return variable_save(session, &joined);
}

bool variable_save_all(Session *session, Item *const *changes, size_t count) {
    for (size_t at = 0, taken; at < count; at += taken) {
        taken = max_size(1, count_joinable(changes + at, count - at));
        if (!(taken > 1 ? save_joined(session, changes + at, taken)
                        : variable_save(session, (Variable *)changes[at])))
            return false;
    }
    return true;
}
