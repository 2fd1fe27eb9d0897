/* A stored variable or column as a lazy tensor, which reads only the elements that are asked for.
 */
#include "core/runtime/budget.h"
#include "core/state/snapshot.h"

#define MAX_SMALL (4 * MIB)

enum { SMALL_SHARE = 128, TEXT_BLOCK_SHARE = 16 }; /* of the budget */

enum { MIN_TEXT_BLOCK = 64 }; /* strings, lest one that is very long make every block tiny */

size_t guess_bytes(DType dtype, const Shape *shape) {
    return saturating_multiply(shape_count(shape), dtype == DTYPE_STRING ? KIB : dtype_size(dtype));
}

bool is_small_to_load(DType dtype, const Shape *shape) {
    return shape_count(shape) <= 1 ||
           guess_bytes(dtype, shape) <= min_size(MAX_SMALL, budget_limit() / SMALL_SHARE);
}

bool is_too_large_to_load(DType dtype, const Shape *shape) {
    return shape_count(shape) > min_size(MAX_ELEMENTS, budget_limit() / dtype_size(dtype));
}

typedef struct Part {
    Variable *variable;
    Selection selection;
    Tensor *into;
} Part;

static bool read_stored(Session *session, void *context) {
    const Part *part = context;
    return chunks_read(session, elements_of(part->variable), part->selection, part->into);
}

static void pick_from(const Head *head, const Part *part) {
    const Tensor *all = &head->tensor;
    size_t offset = (size_t)(selection_position(&part->selection, 0) - head->first);
    selection_pick(&part->selection, 0, tensor_count(part->into), dtype_size(all->dtype),
                   tensor_at(all, offset), part->into->data);
}

/* It copies, and allocates nothing, so the cache can give up its copy whenever memory is short. */
static bool pick_from_memory(const Part *part) {
    const Variable *variable = part->variable;
    const Tensor *own = &variable->head.tensor;
    if (own->data) {
        pick_from(&variable->head, part);
        tensor_share_strings(part->into, own);
        return true;
    }
    Cached cached = {0};
    bool is_found = own->dtype != DTYPE_STRING &&
                    variable_look_up(variable->transaction->storage->cache, variable, &cached);
    if (is_found)
        pick_from(&cached.head, part);
    tensor_release(&cached.head.tensor);
    return is_found;
}

/* With no session, it visits the store if need be. */
static bool read_part(Task *task, Session *session, Part *part) {
    if (!tensor_allocate(task, part->into))
        return false;
    if (pick_from_memory(part))
        return true;
    return session ? read_stored(session, part)
                   : snapshot_visit(part->variable, selection_position(&part->selection, 0),
                                    read_stored, part);
}

static Part part_of_region(Variable *variable, const Region *region, Tensor *block) {
    const Head *head = &variable->head;
    return (Part){variable, selection_of_region(head->first, &head->tensor.shape, region), block};
}

bool variable_read_region(Session *session, Variable *variable, const Region *region,
                          Tensor *block) {
    Part part = part_of_region(variable, region, block);
    return read_part(session->task, session, &part);
}

static Variable *variable_of(Lazy *lazy) {
    return (Variable *)((char *)lazy - offsetof(Variable, lazy));
}

static bool read_region(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    Part part = part_of_region(variable_of(lazy), region, block);
    return read_part(task, NULL, &part);
}

static bool read_rows(Lazy *lazy, Task *task, const int64_t *positions, Tensor *rows) {
    const Head *head = &variable_of(lazy)->head;
    Selection selection =
        selection_of_rows(head->first, &head->tensor.shape, positions, (size_t)rows->shape.dims[0]);
    return read_part(task, NULL, &(Part){variable_of(lazy), selection, rows});
}

static bool load_stored(Session *session, void *context) {
    Variable *variable = context;
    return variable_load(session, variable->transaction->storage->cache, variable);
}

bool variable_load_late(Variable *variable) {
    const Transaction *transaction = variable->transaction;
    return variable_load_from_memory(transaction->task, transaction->storage->cache, variable) ||
           snapshot_visit(variable, variable->head.first, load_stored, variable);
}

static bool load_whole(Lazy *lazy, Task *task, Tensor *whole) {
    Variable *variable = variable_of(lazy);
    if (!tensor_check_size(task, &variable->head.tensor) || !variable_load_late(variable))
        return false;
    tensor_view(whole, &variable->head.tensor, 0);
    return true;
}

/* Finds the fewest strings that fill a block's share of the budget, anywhere in the variable. */
static bool measure_text(Session *session, void *context) {
    Variable *variable = context;
    Chunk *chunks;
    size_t count, bytes = 0, fewest = SIZE_MAX;
    if (!session->store->list_chunks(session, elements_of(variable), variable->head.first,
                                     head_stop(&variable->head), &chunks, &count))
        return false;
    for (size_t first = 0, last = 0; last < count; last++) {
        bytes += chunks[last].size;
        for (; first <= last && bytes >= budget_limit() / TEXT_BLOCK_SHARE; first++) {
            fewest = min_size(fewest, (size_t)(chunks[last].stop - chunks[first].start));
            bytes -= chunks[first].size;
        }
    }
    variable->lazy.max_block = max_size(fewest, MIN_TEXT_BLOCK);
    return true;
}

static bool limit_text_blocks(Session *session, Variable *variable) {
    if (!variable->transaction->streams || variable->head.tensor.dtype != DTYPE_STRING ||
        variable->lazy.max_block)
        return true;
    return session ? measure_text(session, variable)
                   : snapshot_visit(variable, variable->head.first, measure_text, variable);
}

static Tensor lazily(Variable *variable) {
    Tensor tensor = tensor_described(&variable->head.tensor);
    if (!variable->lazy.read)
        variable->lazy = (Lazy){read_region, .read_rows = read_rows, .load = load_whole};
    variable->transaction->has_lazy_input = true;
    tensor.lazy = &variable->lazy;
    return tensor;
}

bool variable_is_small(const Variable *variable) {
    const Tensor *stored = &variable->head.tensor;
    return stored->is_sparse || is_small_to_load(stored->dtype, &stored->shape);
}

bool variable_is_at_hand(Variable *variable) {
    Transaction *transaction = variable->transaction;
    bool is_small = variable_is_small(variable);
    transaction->could_stream |= !is_small;
    bool is_at_hand =
        (is_small || transaction_may_pin(transaction)) &&
        variable_load_from_memory(transaction->task, transaction->storage->cache, variable);
    transaction->has_pinned |= is_at_hand && !is_small;
    return is_at_hand;
}

bool variable_offer(Session *session, Variable *variable, Tensor *offered) {
    Transaction *transaction = variable->transaction;
    const Tensor *stored = &variable->head.tensor;
    transaction->has_lazy_input |= stored->lazy != NULL; /* an array of a source */
    if (session && !stored->lazy && transaction_may_pin(transaction) &&
        !variable_catch_up(session, transaction->storage->cache, variable))
        return false;
    if (!stored->lazy && !variable_is_at_hand(variable)) {
        if (transaction->takes_lazy_inputs && !variable_is_small(variable)) {
            *offered = lazily(variable);
            return limit_text_blocks(session, variable);
        }
        if (!(session ? load_stored(session, variable) : variable_load_late(variable)))
            return false;
    }
    *offered = tensor_share(stored);
    return true;
}
