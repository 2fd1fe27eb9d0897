#include "core/state/variable.h"

/* What a variable's record will say. The token of a write that starts a generation also names it.
 */
static Head head_after(const Variable *variable) {
    Head head = {variable->now, variable->item.after.token, 0};
    if (variable->item.change == APPENDED) {
        size_t all = tensor_count(&variable->head.tensor) + tensor_count(&variable->appended);
        head.generation = variable->head.generation;
        head.first = variable->head.first + (int64_t)(all - tensor_count(&variable->now));
    }
    return head;
}

bool variable_save(Session *session, Variable *variable) {
    const Store *store = session->store;
    Item *item = &variable->item;
    Stream elements = {item->before.name, STREAM_ELEMENTS},
           offsets = {item->before.name, STREAM_OFFSETS};
    Head head = head_after(variable);
    if (item->change == APPENDED) {
        int64_t stop = variable->head.first + (int64_t)tensor_count(&variable->head.tensor);
        return (head.first == variable->head.first ||
                store->drop_chunks(session, elements, 0, head.first)) &&
               chunks_append(session, elements, stop, &variable->appended) &&
               head_encode(session->task, &head, &item->after.value);
    }
    if (item->before.version && (!store->drop_chunks(session, elements, 0, INT64_MAX) ||
                                 !store->drop_chunks(session, offsets, 0, INT64_MAX)))
        return false;
    Tensor positions = offsets_of(&variable->now);
    return item->change == DELETED || (chunks_append(session, elements, 0, &variable->now) &&
                                       chunks_append(session, offsets, 0, &positions) &&
                                       head_encode(session->task, &head, &item->after.value));
}

/* Not another variable's buffer, which could then never be evicted, nor a sliver of a large one. */
static bool is_worth_caching(const Tensor *tensor) {
    return tensor->buffer->owner && tensor->buffer->size <= 2 * tensor_bytes(tensor) + KIB;
}

void variable_publish(Cache *cache, const Variable *variable) {
    const Item *item = &variable->item;
    if (item->change == APPENDED) /* what is cached still holds, and the next reader adds to it */
        return;
    if (item->change == REPLACED && is_worth_caching(&variable->now))
        cache_put(cache, item->before.name,
                  &(Cached){head_after(variable), variable->epoch, item->after.version, 0});
    else
        cache_drop(cache, item->before.name);
}
