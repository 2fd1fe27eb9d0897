/* Giving a variable its elements: from the cache, from the store, or some from each. */
#include "core/runtime/budget.h"
#include "core/state/variable.h"

/* Whether what is cached is the start of what the head describes, or more. */
static bool starts_with(const Variable *variable, const Cached *cached) {
    const Head *head = &variable->head;
    return cached->head.tensor.data && cached->epoch == variable->epoch &&
           cached->head.generation == head->generation && cached->head.first <= head->first &&
           head->first <= head_stop(&cached->head);
}

static void view_cached(Head *head, const Cached *cached) {
    if (head->tensor.is_sparse)
        head->tensor = tensor_share(&cached->head.tensor);
    else
        tensor_view(&head->tensor, &cached->head.tensor,
                    (size_t)(head->first - cached->head.first));
}

static bool take_from_cache(Cache *cache, Variable *variable, Cached *cached) {
    Head *head = &variable->head;
    cache_get(cache, variable->item.before.name, cached);
    if (!starts_with(variable, cached) || head_stop(&cached->head) < head_stop(head))
        return false;
    view_cached(head, cached);
    return true;
}

/* Elements to leave room for after a variable that is being appended to: a quarter more, so that
 * moving it costs little for each row, but never much of the memory that it leaves free. Strings
 * get none, as their bytes have no spare room. */
static size_t spare_for(const Variable *variable) {
    const Tensor *tensor = &variable->head.tensor;
    bool was_appended_to = variable->head.generation != variable->item.before.token;
    if (!was_appended_to || tensor->is_sparse || tensor->dtype == DTYPE_STRING)
        return 0;
    size_t left = budget_limit() - min_size(tensor_bytes(tensor), budget_limit());
    return min_size(tensor_count(tensor) / 4, left / 12 / dtype_size(tensor->dtype));
}

static bool allocate_with_spare(Task *task, Tensor *tensor, size_t spare) {
    if (spare == 0)
        return tensor_allocate(task, tensor);
    if (!tensor_check_size(task, tensor))
        return false;
    tensor->buffer = buffer_new(task, (tensor_count(tensor) + spare) * dtype_size(tensor->dtype));
    tensor->data = tensor->buffer ? tensor->buffer->bytes : NULL;
    return tensor->buffer != NULL;
}

/* Gives the head a buffer of its own, which starts with `count` elements from the cache. */
static bool copy_cached(Task *task, Head *head, const Cached *cached, size_t count, size_t spare) {
    Tensor *tensor = &head->tensor;
    if (!allocate_with_spare(task, tensor, spare))
        return false;
    memcpy(tensor->data,
           tensor_at(&cached->head.tensor, (size_t)(head->first - cached->head.first)),
           count * dtype_size(tensor->dtype));
    Tensor copied = {tensor->dtype, {1, {(int64_t)count}}, tensor->data, tensor->buffer};
    return tensor->dtype != DTYPE_STRING || tensor_own_strings(task, &copied);
}

/* Reads only the rows that were appended since the variable was cached, into spare room. Without
 * enough, it moves to a larger buffer. */
static bool extend(Session *session, Variable *variable, Cached *cached, size_t *spare) {
    Head *head = &variable->head;
    Tensor *tensor = &head->tensor;
    int64_t stop = head_stop(&cached->head);
    size_t missing = (size_t)(head_stop(head) - stop), kept = tensor_count(tensor) - missing;
    if (missing <= cached->spare) {
        *spare = cached->spare - missing;
        view_cached(head, cached);
    } else {
        *spare = spare_for(variable);
        if (!copy_cached(session->task, head, cached, kept, *spare))
            return false;
        tensor_release(&cached->head.tensor); /* so that it can be evicted */
    }
    Tensor rest = {tensor->dtype, {1, {(int64_t)missing}}, tensor_at(tensor, kept), tensor->buffer};
    return chunks_read(session, (Stream){variable->item.before.name, STREAM_ELEMENTS},
                       selection_of(stop, missing), &rest);
}

static bool read_all(Session *session, Variable *variable, size_t *spare) {
    const char *name = variable->item.before.name;
    Tensor *tensor = &variable->head.tensor;
    Selection all = selection_of(variable->head.first, tensor_count(tensor));
    *spare = spare_for(variable);
    if (!allocate_with_spare(session->task, tensor, *spare) ||
        !chunks_read(session, (Stream){name, STREAM_ELEMENTS}, all, tensor))
        return false;
    Tensor offsets = offsets_of(tensor);
    if (!chunks_read(session, (Stream){name, STREAM_OFFSETS}, all, &offsets))
        return false;
    for (size_t i = 0; i < tensor->entries; i++)
        if ((i > 0 && tensor->offsets[i] <= tensor->offsets[i - 1]) ||
            (uint64_t)tensor->offsets[i] >= shape_count(&tensor->shape))
            return fail_damaged(session->task, name);
    return true;
}

static size_t string_bytes(const Tensor *tensor) {
    return tensor->buffer && tensor->buffer->strings ? tensor->buffer->strings->capacity : 0;
}

static bool read_and_cache(Session *session, Cache *cache, Variable *variable, Cached *cached) {
    size_t spare = 0, bytes = saturating_add(tensor_bytes(&variable->head.tensor),
                                             string_bytes(&cached->head.tensor));
    bool may_copy = bytes < budget_limit() / 4; /* old and new must both fit */
    bool extends = starts_with(variable, cached) &&
                   (may_copy || head_stop(&variable->head) - head_stop(&cached->head) <=
                                    (int64_t)cached->spare);
    if (!extends)
        tensor_release(&cached->head.tensor); /* so that it can be evicted */
    if (!(extends ? extend(session, variable, cached, &spare)
                  : read_all(session, variable, &spare)))
        return false;
    cache_put(cache, variable->item.before.name,
              &(Cached){variable->head, variable->epoch, variable->item.before.version, spare});
    return true;
}

bool variable_find_in_memory(Cache *cache, Variable *variable) {
    Cached cached = {0};
    bool is_found = variable->head.tensor.data || take_from_cache(cache, variable, &cached);
    tensor_release(&cached.head.tensor);
    return is_found;
}

/* What a request reads in place is memory that it needs, though the cache pays for it. */
static void count_as_held(Task *task, Variable *variable) {
    const Tensor *tensor = &variable->head.tensor;
    if (variable->counted == 0 && tensor->buffer && !tensor->buffer->owner)
        task->held += variable->counted = tensor->buffer->capacity + string_bytes(tensor);
}

static void release_tensors(Task *task, Variable *variable) {
    task->held -= variable->counted;
    variable->counted = 0;
    tensor_release(&variable->head.tensor);
    tensor_release(&variable->now);
    tensor_release(&variable->appended);
}

void variable_release(Task *task, Variable *variable) {
    release_tensors(task, variable);
    for (size_t i = 0; i < variable->columns.count; i++)
        release_tensors(task, &variable->columns.items[i]);
    for (size_t i = 0; i < variable->columns_now.count; i++)
        release_tensors(task, &variable->columns_now.items[i]);
}

bool variable_load_from_memory(Task *task, Cache *cache, Variable *variable) {
    bool is_found = variable_find_in_memory(cache, variable);
    count_as_held(task, variable);
    return is_found;
}

bool variable_load(Session *session, Cache *cache, Variable *variable) {
    const char *name = variable->item.before.name;
    bool done = variable_find_in_memory(cache, variable);
    if (!done) {
        Cached cached;
        cache_begin_load(cache, name);
        done = take_from_cache(cache, variable, &cached) ||
               read_and_cache(session, cache, variable, &cached);
        cache_end_load(cache, name);
        tensor_release(&cached.head.tensor);
    }
    count_as_held(session->task, variable);
    return done;
}

bool variable_load_rows(Session *session, Cache *cache, Variable *variable, int64_t start,
                        int64_t step, int64_t count, Tensor *rows, bool *is_whole) {
    Head *head = &variable->head;
    bool wants_all = count == head->tensor.shape.dims[0];
    *is_whole = wants_all || variable_find_in_memory(cache, variable);
    if (*is_whole) {
        bool done = !wants_all || variable_load(session, cache, variable);
        *rows = tensor_share(&head->tensor);
        return done;
    }
    *rows = head->tensor;
    rows->shape.dims[0] = count;
    size_t width = shape_product(&rows->shape, 1, rows->shape.rank);
    Selection selection = {head->first + start * (int64_t)width, width, (size_t)step * width,
                           (size_t)count};
    return tensor_allocate(session->task, rows) &&
           chunks_read(session, (Stream){variable->item.before.name, STREAM_ELEMENTS}, selection,
                       rows);
}
