/* Bringing a cached variable up to a later generation, by reading only what updates have changed.
 */
#include "core/runtime/budget.h"
#include "core/state/update_log.h"

static bool may_be_behind(const Variable *variable, const Cached *cached) {
    const Head *head = &variable->head, *old = &cached->head;
    return old->tensor.data && !old->tensor.is_sparse && cached->epoch == variable->epoch &&
           old->generation != head->generation && cached->version < variable->item.before.version &&
           old->tensor.dtype == head->tensor.dtype && old->first <= head->first &&
           head->first < head_stop(old) && head_stop(old) <= head_stop(head) &&
           update_log_is_kept(variable);
}

/* Leaves out the rows that the store has since dropped. */
static void narrow(Head *head, int64_t first) {
    head->tensor.shape = (Shape){1, {head_stop(head) - first}};
    head->tensor.data = tensor_at(&head->tensor, (size_t)(first - head->first));
    head->first = first;
}

/* The copy's strings point at the original's text. */
static bool copy_cached(Task *task, Cached *cached) {
    Tensor original = cached->head.tensor, *copy = &cached->head.tensor;
    *copy = tensor_described(&original);
    cached->spare = (Room){0};
    bool done = tensor_allocate(task, copy);
    if (done) {
        memcpy(copy->data, original.data, tensor_bytes(copy));
        tensor_share_strings(copy, &original);
    }
    tensor_release(&original);
    return done;
}

/* Their text lasts as long as the arena. */
static bool read_strings(Session *session, Stream stream, Selection selection, Tensor *into) {
    Tensor texts = tensor_described(into);
    bool done = tensor_allocate(session->task, &texts) &&
                chunks_read(session, stream, selection, &texts) &&
                buffer_keep(session->task, texts.buffer->strings);
    if (done)
        memcpy(into->data, texts.data, tensor_bytes(into));
    tensor_release(&texts);
    return done;
}

static bool read_changes(Session *session, Stream stream, const Extents *changed, Head *head) {
    Tensor *tensor = &head->tensor;
    bool is_text = tensor->dtype == DTYPE_STRING;
    for (const Extent *extent = changed->items; extent < changed->items + changed->count;
         extent++) {
        int64_t start = extent->start > head->first ? extent->start : head->first;
        int64_t stop = extent->stop < head_stop(head) ? extent->stop : head_stop(head);
        if (start < stop && !(is_text ? read_strings : chunks_read)(
                                session, stream, selection_of(start, (size_t)(stop - start)),
                                &(Tensor){tensor->dtype,
                                          {1, {stop - start}},
                                          tensor_at(tensor, (size_t)(start - head->first))}))
            return false;
    }
    return !is_text || tensor_own_strings(session->task, tensor);
}

/* Whether a copy would fit beside the original, and leave room for the work. */
static bool may_copy(const Tensor *tensor) {
    const Buffer *strings = tensor->buffer->strings;
    return tensor_bytes(tensor) + (strings ? strings->size : 0) <= budget_limit() / 5 * 2;
}

bool variable_refresh(Session *session, Cache *cache, const Variable *variable, Cached *cached) {
    const char *name = variable->item.before.name;
    Head *head = &cached->head;
    Extents changed = {0};
    if (may_be_behind(variable, cached) &&
        !update_log_read(session, variable, head->generation, &changed))
        return false;
    if (!changed.items)
        return true;
    bool is_own = head->tensor.dtype != DTYPE_STRING && cache_take(cache, name, &head->tensor);
    if (!is_own && !may_copy(&head->tensor))
        return true;
    narrow(head, variable->head.first);
    if (!(is_own || copy_cached(session->task, cached)) ||
        !read_changes(session, elements_of(variable), &changed, head))
        return false;
    head->generation = variable->head.generation;
    cached->version = variable->item.before.version;
    cache_put(cache, name, cached);
    return true;
}
