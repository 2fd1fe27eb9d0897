#include "core/state/reading.h"

#include "core/state/sparse_slice.h"
#include "core/state/transaction.h"
#include "core/stream/moves/slice.h"

Variable *reading_target(const Reading *reading) {
    Variable *variable = reading->variable;
    if (reading->column)
        return table_find_column(variable, reading->column);
    return variable_is_table(variable) ? NULL : variable;
}

static bool needs_elements_of(const Reading *reading, const Variable *target) {
    return reading->needs_elements && target->head.tensor.dtype != reading->unless_dtype;
}

bool reading_find_in_memory(Cache *cache, const Reading *reading) {
    Variable *target = reading_target(reading);
    Variables targets = reading->takes_every_column ? reading->variable->columns
                                                    : (Variables){target, target != NULL};
    for (size_t i = 0; i < targets.count; i++)
        if (needs_elements_of(reading, &targets.items[i]) &&
            !variable_find_in_memory(cache, &targets.items[i]))
            return false;
    return true;
}

static bool read_elements(const Source *source, Task *task, Tensor *tensor, bool is_guess) {
    (void)is_guess;
    const Reading *reading = (const Reading *)source;
    const Tensor *elements = &reading->elements;
    if (!reading->slicing) {
        *tensor = tensor_share(elements);
        return true;
    }
    return (elements->lazy        ? slice_lazily
            : elements->is_sparse ? sparse_slice
                                  : slicing_apply)(task, reading->slicing, elements, tensor);
}

/* Describing */

static bool fail_no_target(Task *task, const Reading *reading) {
    const Variable *variable = reading->variable;
    if (!reading->column)
        return check_is_tensor(task, variable, reading->location);
    return check_is_table(task, variable, reading->location) &&
           fail_no_column(task, variable, reading->column, reading->location);
}

static bool describe_one(Task *task, Reading *reading) {
    const Variable *target = reading_target(reading);
    if (!target)
        return reading->may_be_missing || fail_no_target(task, reading);
    const Tensor *stored = &target->head.tensor;
    Source *source = &reading->source;
    *source =
        (Source){stored->shape, stored->dtype, .is_typed = true, .is_sparse = stored->is_sparse};
    if (needs_elements_of(reading, target))
        source->read = read_elements;
    if (!reading->slice.bytes)
        return true;
    reading->slicing = task_allocate(task, 1, sizeof *reading->slicing);
    if (!reading->slicing || !slicing_parse(task, reading->slice, reading->slice_location,
                                            &stored->shape, reading->slicing))
        return false;
    source->shape = reading->slicing->shape;
    source->is_sparse = false;
    source->cost = source->read ? saturating_add(shape_count(&source->shape), stored->entries) : 0;
    return true;
}

static bool describe_every_column(Task *task, Reading *reading) {
    const Columns *columns = &reading->variable->head.columns;
    Reading *parts = check_is_table(task, reading->variable, reading->location)
                         ? task_allocate(task, columns->count, sizeof *parts)
                         : NULL;
    if (!parts)
        return false;
    for (size_t i = 0; i < columns->count; i++) {
        parts[i] = *reading;
        parts[i].takes_every_column = false;
        parts[i].column = columns->items[i].name;
        parts[i].next = i + 1 < columns->count ? &parts[i + 1] : NULL;
    }
    for (Reading *part = reading->parts = parts; part; part = part->next)
        if (!describe_one(task, part))
            return false;
    return true;
}

bool reading_describe(Task *task, Reading *reading) {
    return (reading->takes_every_column ? describe_every_column : describe_one)(task, reading);
}

bool reading_may_take_vast_column(const Reading *reading) {
    const Columns *columns = &reading->variable->head.columns;
    for (size_t i = 0; reading->needs_elements && !reading->column && i < columns->count; i++)
        if (is_too_large_to_load(columns->items[i].tensor.dtype, &columns->items[i].tensor.shape))
            return true;
    return false;
}

bool reading_must_stream(const Reading *reading) {
    const Source *source = &reading->source;
    const Tensor *stored = source->read ? &reading_target(reading)->head.tensor : NULL;
    return stored && !stored->is_sparse &&
           (stored->lazy || is_too_large_to_load(source->dtype, &source->shape));
}

/* Loading */

/* Loads the region that the slicing picks, and leaves it only to turn any axes round. */
static bool load_slice(Session *session, Reading *reading, Variable *target) {
    Region region = {target->head.tensor.shape.rank};
    for (int i = 0; i < region.rank; i++) {
        SliceRange *range = &reading->slicing->axes[i];
        bool descends = range->step < 0;
        region.axes[i] =
            descends ? range_of(range_last(*range), -range->step, range->count) : *range;
        *range =
            descends ? range_of(range->count - 1, -1, range->count) : range_of(0, 1, range->count);
    }
    reading->elements = (Tensor){reading->source.dtype, region_shape(&region)};
    return region_count(&region) == 0
               ? tensor_allocate_zeros(session->task, &reading->elements)
               : variable_read_region(session, target, &region, &reading->elements);
}

/* Whether it takes only some of a stored dense variable's elements. */
static bool is_partial(const Reading *reading, const Tensor *stored) {
    return reading->slicing && !stored->is_sparse && !stored->lazy &&
           shape_count(&reading->source.shape) < tensor_count(stored);
}

/* A large slice counts all that it pins, or it might wait for memory that only it holds. A small
 * one does not, and so stays brief enough for an I/O thread or a batch. */
static bool pin_for_slice(Transaction *transaction, Variable *target, bool is_small) {
    Cache *cache = transaction->storage->cache;
    return transaction_may_pin(transaction) &&
           (is_small ? variable_find_in_memory(cache, target)
                     : variable_load_from_memory(transaction->task, cache, target));
}

static bool load_one(Session *session, Reading *reading) {
    const Source *source = &reading->source;
    if (!source->read)
        return true;
    if (!task_continues(session->task))
        return false;
    Variable *target = reading_target(reading);
    Transaction *transaction = target->transaction;
    bool is_small = is_small_to_load(source->dtype, &source->shape);
    if (!is_partial(reading, &target->head.tensor) || (transaction->streams && !is_small))
        return variable_offer(session, target, &reading->elements);
    transaction->could_stream |= !is_small;
    if (!pin_for_slice(transaction, target, is_small))
        return load_slice(session, reading, target);
    reading->elements = tensor_share(&target->head.tensor);
    transaction->has_pinned = true;
    return true;
}

bool reading_load(Session *session, Reading *reading) {
    for (Reading *part = reading->parts; part; part = part->next)
        if (!load_one(session, part))
            return false;
    return load_one(session, reading);
}

static void release_one(Reading *reading) {
    tensor_release(&reading->elements);
    reading->slicing = NULL;
    reading->source = UNKNOWN_SOURCE;
}

void reading_release(Reading *reading) {
    for (; reading->parts; reading->parts = reading->parts->next)
        release_one(reading->parts);
    release_one(reading);
}
