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

static bool holds_all(const Variable *variable, const Cached *cached) {
    return starts_with(variable, cached) && head_stop(&cached->head) >= head_stop(&variable->head);
}

bool variable_look_up(Cache *cache, const Variable *variable, Cached *cached) {
    cache_get(cache, variable->item.before.name, cached);
    return holds_all(variable, cached);
}

static size_t string_bytes(const Tensor *tensor) {
    return tensor->buffer && tensor->buffer->strings ? tensor->buffer->strings->capacity : 0;
}

static bool read_offsets(Session *session, Variable *variable) {
    const char *name = variable->item.before.name;
    Tensor *tensor = &variable->head.tensor, offsets = offsets_of(tensor);
    if (!chunks_read(session, (Stream){name, STREAM_OFFSETS}, selection_of(0, tensor->entries),
                     &offsets))
        return false;
    for (size_t i = 0; i < tensor->entries; i++)
        if ((i > 0 && tensor->offsets[i] <= tensor->offsets[i - 1]) ||
            (uint64_t)tensor->offsets[i] >= shape_count(&tensor->shape))
            return fail_damaged(session->task, name);
    return true;
}

/* Only one that has been appended to gets spare room. */
static bool read_all(Session *session, Variable *variable, Room *spare) {
    Tensor *tensor = &variable->head.tensor;
    Room taken = {tensor_count(tensor)};
    bool grows = variable->head.generation != variable->item.before.token && !tensor->is_sparse;
    *spare = (Room){grows ? room_to_spare(tensor->dtype, taken).elements : 0};
    if (!(grows ? room_allocate(session->task, tensor, spare->elements)
                : tensor_allocate(session->task, tensor)) ||
        !chunks_read(session, elements_of(variable),
                     selection_of(variable->head.first, taken.elements), tensor))
        return false;
    if (tensor->is_sparse)
        return read_offsets(session, variable);
    if (!grows || tensor->dtype != DTYPE_STRING)
        return true;
    taken.text_bytes = tensor->buffer->strings->size;
    spare->text_bytes = room_to_spare(DTYPE_STRING, taken).text_bytes;
    return room_add_text(tensor, spare->text_bytes);
}

/* Gives the head a buffer of its own, which starts with what is cached of it. `room` becomes what
 * is left: enough for `needed`, and some to spare. */
static bool move_cached(Task *task, Head *head, const Cached *cached, Room needed, Room *room) {
    Tensor *tensor = &head->tensor;
    Tensor kept = {tensor->dtype,
                   {1, {head_stop(&cached->head) - head->first}},
                   tensor_at(&cached->head.tensor, (size_t)(head->first - cached->head.first))};
    Room all = {tensor_count(tensor), room_taken(&kept).text_bytes + needed.text_bytes};
    Room spare = room_to_spare(tensor->dtype, all);
    *room = (Room){all.elements + spare.elements, all.text_bytes + spare.text_bytes};
    if (!room_allocate(task, tensor, spare.elements) ||
        (tensor->dtype == DTYPE_STRING &&
         !(tensor->buffer->strings = buffer_new(task, room->text_bytes))))
        return false;
    room_fill(room, tensor, 0, &kept);
    return true;
}

/* Whether the old buffer and a larger one would both fit. */
static bool may_move(const Head *head, const Cached *cached) {
    return saturating_add(tensor_bytes(&head->tensor), string_bytes(&cached->head.tensor)) <
           budget_limit() / 4;
}

/* Puts `added`, the rows that were appended since the variable was cached, in its spare room.
 * Without enough, it moves to a larger buffer, or else is left without elements. Numbers are only
 * described, and read into place. */
static bool extend(Session *session, Variable *variable, const Cached *cached, const Tensor *added,
                   Room *spare) {
    Head *head = &variable->head;
    Tensor *tensor = &head->tensor;
    Room needed = room_taken(added);
    *spare = cached->spare;
    if (room_holds(*spare, needed))
        view_cached(head, cached);
    else if (!may_move(head, cached))
        return true;
    else if (!move_cached(session->task, head, cached, needed, spare))
        return false;
    size_t kept = tensor_count(tensor) - needed.elements;
    if (added->data) {
        room_fill(spare, tensor, kept, added);
        return true;
    }
    spare->elements -= needed.elements;
    return chunks_read(session, elements_of(variable),
                       selection_of(head_stop(&cached->head), needed.elements),
                       &(Tensor){tensor->dtype, added->shape, tensor_at(tensor, kept)});
}

/* Strings are read first, as only that tells how much room they need. */
static bool catch_up(Session *session, Variable *variable, const Cached *cached, Room *spare) {
    int64_t stop = head_stop(&cached->head);
    Tensor added = {variable->head.tensor.dtype, {1, {head_stop(&variable->head) - stop}}};
    bool done = (added.dtype != DTYPE_STRING ||
                 (tensor_allocate(session->task, &added) &&
                  chunks_read(session, elements_of(variable),
                              selection_of(stop, tensor_count(&added)), &added))) &&
                extend(session, variable, cached, &added, spare);
    tensor_release(&added);
    return done;
}

/* Strings take memory twice on their way in, so many of them are better read with the rest. */
static bool should_catch_up(const Head *head, const Cached *cached, bool may_read_all) {
    DType dtype = head->tensor.dtype;
    Shape added = {1, {head_stop(head) - head_stop(&cached->head)}};
    if (!is_small_to_load(dtype, &added) &&
        (!may_read_all ||
         (dtype == DTYPE_STRING && guess_bytes(dtype, &added) > budget_limit() / 4)))
        return false;
    return may_move(head, cached) || shape_count(&added) <= cached->spare.elements;
}

static void cache_elements(Cache *cache, const Variable *variable, Room spare) {
    const Record *record = &variable->item.before;
    cache_put(cache, record->name,
              &(Cached){variable->head, variable->epoch, record->version, spare});
}

/* It leaves the variable without elements if what is cached is of no use. */
static bool build_on_cached(Session *session, Cache *cache, Variable *variable, Cached *cached,
                            bool may_read_all) {
    if (!variable_refresh(session, cache, variable, cached))
        return false;
    if (holds_all(variable, cached)) {
        view_cached(&variable->head, cached);
        return true;
    }
    if (!starts_with(variable, cached) || !should_catch_up(&variable->head, cached, may_read_all))
        return true;
    Room spare;
    if (!catch_up(session, variable, cached, &spare))
        return false;
    if (variable->head.tensor.data)
        cache_elements(cache, variable, spare);
    return true;
}

/* Building on an old copy may take more memory than the request needs without one. Then the copy
 * goes, and the shortage is one that passes, so that the request is tried again. */
static bool fail_to_build(Task *task, Cache *cache, const char *name) {
    if (task->error.code != ERROR_TOO_LARGE && task->error.code != ERROR_OVERLOADED)
        return false;
    cache_drop(cache, name);
    task_clear_error(task);
    return task_fail(task, ERROR_OVERLOADED, NULL,
                     "there is no memory to bring \"%s\" up to date (--max-memory): try again",
                     name);
}

/* Unless it `may_read_all`, it may leave the variable without elements. */
static bool read_and_cache(Session *session, Cache *cache, Variable *variable, bool may_read_all) {
    const char *name = variable->item.before.name;
    Cached cached;
    bool done = !cache_get(cache, name, &cached) ||
                build_on_cached(session, cache, variable, &cached, may_read_all) ||
                fail_to_build(session->task, cache, name);
    tensor_release(&cached.head.tensor); /* so that it can be evicted */
    if (!done || variable->head.tensor.data || !may_read_all)
        return done;
    Room spare;
    if (!read_all(session, variable, &spare))
        return false;
    cache_elements(cache, variable, spare);
    return true;
}

bool variable_find_in_memory(Cache *cache, Variable *variable) {
    Cached cached = {0};
    if (!variable->head.tensor.data && variable_look_up(cache, variable, &cached))
        view_cached(&variable->head, &cached);
    tensor_release(&cached.head.tensor);
    return variable->head.tensor.data != NULL;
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
    tensor_release(&variable->offered);
    for (; variable->updates; variable->updates = variable->updates->next)
        update_release(variable->updates);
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

static bool load(Session *session, Cache *cache, Variable *variable, bool may_read_all) {
    const char *name = variable->item.before.name;
    bool done = variable_find_in_memory(cache, variable);
    if (!done) {
        cache_begin_load(cache, name);
        done = read_and_cache(session, cache, variable, may_read_all);
        cache_end_load(cache, name);
    }
    count_as_held(session->task, variable);
    return done;
}

bool variable_load(Session *session, Cache *cache, Variable *variable) {
    return load(session, cache, variable, true);
}

/* It looks first, so as not to wait for another request to read all of it. */
bool variable_catch_up(Session *session, Cache *cache, Variable *variable) {
    if (variable->head.tensor.data)
        return true;
    Cached cached;
    bool is_cached = cache_get(cache, variable->item.before.name, &cached);
    tensor_release(&cached.head.tensor);
    return !is_cached || load(session, cache, variable, false);
}
