/* Writing a variable's staged change to the store, and then to the cache. */
#include "core/runtime/budget.h"
#include "core/state/update_log.h"

/* What a variable's record will say. The token of a write that starts a generation also names it.
 */
static Head head_after(const Variable *variable) {
    Head head = {variable->now, variable->item.after.token, 0, variable->layout_now};
    if (variable->item.change != REPLACED)
        head.first = variable_first_now(variable);
    if (variable->item.change == APPENDED && !variable->is_rewritten)
        head.generation = variable->head.generation;
    return head;
}

static bool drop_elements(Session *session, const Variable *holder) {
    const Store *store = session->store;
    const char *name = holder->item.before.name;
    return store->drop_chunks(session, (Stream){name, STREAM_ELEMENTS}, 0, INT64_MAX) &&
           (!holder->head.tensor.is_sparse ||
            store->drop_chunks(session, (Stream){name, STREAM_OFFSETS}, 0, INT64_MAX));
}

static bool write_updates(Session *session, const Variable *variable) {
    Extents changed = {0};
    return updates_save(session, elements_of(variable), variable->updates,
                        variable_first_now(variable), &changed) &&
           (!update_log_is_kept(variable) || update_log_add(session, variable, &changed));
}

static bool drop_all(Session *session, Variable *variable) {
    Variables holders = holders_of(variable, variable->columns);
    for (size_t i = 0; i < holders.count; i++)
        if (!drop_elements(session, &holders.items[i]))
            return false;
    /* One that keep_last has shrunk may have a log too. */
    return (variable->item.change != DELETED && !update_log_is_kept(variable)) ||
           update_log_drop(session, variable);
}

static bool write_elements(Session *session, const Variable *holder) {
    const char *name = holder->item.before.name;
    Stream elements = {name, STREAM_ELEMENTS};
    if (holder->item.change == REPLACED) {
        Tensor offsets = offsets_of(&holder->now);
        return chunks_append(session, elements, 0, &holder->now) &&
               chunks_append(session, (Stream){name, STREAM_OFFSETS}, 0, &offsets);
    }
    if (holder->is_rewritten &&
        !(drop_elements(session, holder) &&
          chunks_append(session, elements, holder->head.first, &holder->head.tensor)))
        return false;
    int64_t first = head_after(holder).first;
    return (first == holder->head.first ||
            session->store->drop_chunks(session, elements, 0, first)) &&
           chunks_append(session, elements, head_stop(&holder->head), &holder->appended) &&
           (holder->item.change != UPDATED || write_updates(session, holder));
}

static bool save(Session *session, Variable *variable) {
    Item *item = &variable->item;
    Variables after = holders_of(variable, variable->columns_now);
    if (item->before.version && (item->change == REPLACED || item->change == DELETED) &&
        !drop_all(session, variable))
        return false;
    if (item->change == DELETED)
        return true;
    for (size_t i = 0; i < after.count; i++)
        if (!write_elements(session, &after.items[i]))
            return false;
    return true;
}

/* A commit is not tried again, and few run at once, so a full budget must not refuse it a chunk. */
bool variable_save(Session *session, Variable *variable) {
    Task *task = session->task;
    size_t allowance = task->allowance;
    task->allowance = max_size(allowance, task->held + 4 * CHUNK_SIZE);
    bool done = save(session, variable);
    task->allowance = allowance;
    return done;
}

static size_t text_written(const Variable *holder) {
    if (holder->item.change == REPLACED)
        return room_taken(&holder->now).text_bytes;
    size_t bytes = room_taken(&holder->appended).text_bytes;
    for (const Update *update = holder->updates; update; update = update->next)
        bytes = saturating_add(bytes, update_text_bytes(update));
    return bytes;
}

size_t variable_text_written(Variable *variable) {
    Variables holders = holders_of(variable, variable->columns_now);
    size_t bytes = 0;
    for (size_t i = 0; i < holders.count; i++)
        bytes = saturating_add(bytes, text_written(&holders.items[i]));
    return bytes;
}

/* Strings may share their text in memory, but not in the store. Unchecked, a short request could
 * fill the disk, and other writers would wait for that. */
static bool check_text_written(Task *task, Variable *variable) {
    size_t bytes = variable_text_written(variable);
    return bytes <= budget_limit() ||
           task_fail(task, ERROR_TOO_LARGE, variable->item.location,
                     "the request would store %s of text in \"%s\", and the limit for one write is "
                     "%s (--max-memory): write it in parts",
                     size_label(bytes).text, variable->item.before.name,
                     size_label(budget_limit()).text);
}

bool variable_encode_record(Task *task, Variable *variable) {
    Head head = head_after(variable);
    return check_text_written(task, variable) &&
           head_encode(task, &head, &variable->item.after.value);
}

/* Not another variable's buffer, which could then never be evicted, nor a sliver of a large one. */
static bool is_worth_caching(const Tensor *tensor) {
    return tensor->buffer && tensor->buffer->owner &&
           tensor->buffer->size <= 2 * tensor_bytes(tensor) + KIB;
}

static void publish(Cache *cache, const Variable *holder) {
    const Item *item = &holder->item;
    if (item->change != DELETED && is_worth_caching(&holder->now))
        cache_put(cache, item->before.name,
                  &(Cached){head_after(holder), holder->epoch, item->after.version});
    else if (item->change != UPDATED || !update_log_is_kept(holder))
        cache_drop(cache, item->before.name);
}

void variable_publish(Cache *cache, Variable *variable) {
    if (variable->item.change == APPENDED)
        return; /* what is cached still holds, and the next reader adds to it */
    Variables after = holders_of(variable, variable->columns_now);
    for (size_t i = 0; i < after.count; i++)
        publish(cache, &after.items[i]);
    for (size_t i = variable->columns_now.count; i < variable->columns.count; i++)
        cache_drop(cache, variable->columns.items[i].item.before.name);
}

void variable_retract(Cache *cache, Variable *variable) {
    Variables after = holders_of(variable, variable->columns_now);
    for (size_t i = 0; i < after.count; i++)
        cache_drop_generation(cache, after.items[i].item.before.name, variable->item.after.token);
}
