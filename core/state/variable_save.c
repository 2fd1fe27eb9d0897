/* Writing a variable's staged change to the store, and then to the cache. */
#include "core/state/variable.h"

/* Whose streams hold the elements: a table's columns, or else the variable itself. */
static Variables holders_of(Variable *variable, Variables columns) {
    return columns.count > 0 ? columns : (Variables){variable, 1};
}

/* What a variable's record will say. The token of a write that starts a generation also names it.
 */
static Head head_after(const Variable *variable) {
    Head head = {variable->now, variable->item.after.token, 0, variable->layout_now};
    if (variable->item.change == APPENDED) {
        size_t all = tensor_count(&variable->head.tensor) + tensor_count(&variable->appended);
        head.generation = variable->is_rewritten ? head.generation : variable->head.generation;
        head.first = variable->head.first + (int64_t)(all - tensor_count(&variable->now));
    }
    return head;
}

static bool drop_elements(Session *session, const Variable *holder) {
    const Store *store = session->store;
    const char *name = holder->item.before.name;
    return store->drop_chunks(session, (Stream){name, STREAM_ELEMENTS}, 0, INT64_MAX) &&
           (!holder->head.tensor.is_sparse ||
            store->drop_chunks(session, (Stream){name, STREAM_OFFSETS}, 0, INT64_MAX));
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
           chunks_append(session, elements, head_stop(&holder->head), &holder->appended);
}

bool variable_save(Session *session, Variable *variable) {
    Item *item = &variable->item;
    Variables before = holders_of(variable, variable->columns),
              after = holders_of(variable, variable->columns_now);
    for (size_t i = 0; item->before.version && item->change != APPENDED && i < before.count; i++)
        if (!drop_elements(session, &before.items[i]))
            return false;
    if (item->change == DELETED)
        return true;
    for (size_t i = 0; i < after.count; i++)
        if (!write_elements(session, &after.items[i]))
            return false;
    return true;
}

bool variable_encode_record(Task *task, Variable *variable) {
    Head head = head_after(variable);
    return head_encode(task, &head, &variable->item.after.value);
}

/* Not another variable's buffer, which could then never be evicted, nor a sliver of a large one. */
static bool is_worth_caching(const Tensor *tensor) {
    return tensor->buffer && tensor->buffer->owner &&
           tensor->buffer->size <= 2 * tensor_bytes(tensor) + KIB;
}

static void publish(Cache *cache, const Variable *holder) {
    const Item *item = &holder->item;
    if (item->change == REPLACED && is_worth_caching(&holder->now))
        cache_put(cache, item->before.name,
                  &(Cached){head_after(holder), holder->epoch, item->after.version});
    else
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
