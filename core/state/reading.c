#include "core/state/reading.h"

#include "core/state/sparse_slice.h"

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

static bool read_rows(const Source *source, Task *task, Tensor *tensor, bool is_guess) {
    (void)is_guess;
    const Reading *reading = (const Reading *)source;
    if (!reading->slicing) {
        *tensor = tensor_share(&reading->rows);
        return true;
    }
    return (reading->rows.is_sparse ? sparse_slice : slicing_apply)(task, reading->slicing,
                                                                    &reading->rows, tensor);
}

/* Loads the rows that the first axis picks, lowest first, and has the slicing pick them from there.
 */
static bool load_picked_rows(Session *session, Cache *cache, Reading *reading) {
    SliceRange *range = &reading->slicing->axes[0];
    bool descends = range->step < 0, is_whole;
    int64_t lowest = descends ? range->start + (range->count - 1) * range->step : range->start;
    if (!variable_load_rows(session, cache, reading_target(reading), lowest,
                            descends ? -range->step : range->step, range->count, &reading->rows,
                            &is_whole))
        return false;
    if (!is_whole)
        *range = (SliceRange){descends ? range->count - 1 : 0, descends ? -1 : 1, range->count};
    return true;
}

static bool load(Session *session, Cache *cache, Reading *reading) {
    const Tensor *stored = &reading_target(reading)->head.tensor;
    if (reading->slicing && !stored->is_sparse && stored->shape.rank > 0)
        return load_picked_rows(session, cache, reading);
    bool done = variable_load(session, cache, reading_target(reading));
    reading->rows = tensor_share(stored);
    return done;
}

static bool fail_no_target(Task *task, const Reading *reading) {
    const Variable *variable = reading->variable;
    if (!reading->column)
        return check_is_tensor(task, variable, reading->location);
    return check_is_table(task, variable, reading->location) &&
           fail_no_column(task, variable, reading->column, reading->location);
}

static bool load_one(Session *session, Cache *cache, Reading *reading) {
    const Variable *target = reading_target(reading);
    if (!target)
        return reading->may_be_missing || fail_no_target(session->task, reading);
    const Tensor *stored = &target->head.tensor;
    Source *source = &reading->source;
    *source =
        (Source){stored->shape, stored->dtype, .is_typed = true, .is_sparse = stored->is_sparse};
    if (reading->slice.bytes) {
        reading->slicing = task_allocate(session->task, 1, sizeof *reading->slicing);
        if (!reading->slicing ||
            !slicing_parse(session->task, reading->slice, reading->slice_location, &stored->shape,
                           reading->slicing))
            return false;
        source->shape = reading->slicing->shape;
        source->is_sparse = false;
    }
    if (!needs_elements_of(reading, target))
        return true;
    source->read = read_rows;
    if (reading->slicing)
        source->cost = saturating_add(shape_count(&source->shape), stored->entries);
    return load(session, cache, reading);
}

static bool load_every_column(Session *session, Cache *cache, Reading *reading) {
    const Columns *columns = &reading->variable->head.columns;
    Reading *parts = check_is_table(session->task, reading->variable, reading->location)
                         ? task_allocate(session->task, columns->count, sizeof *parts)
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
        if (!load_one(session, cache, part))
            return false;
    return true;
}

bool reading_load(Session *session, Cache *cache, Reading *reading) {
    return (reading->takes_every_column ? load_every_column : load_one)(session, cache, reading);
}

static void release_one(Task *task, Cache *cache, Reading *reading) {
    /* A slice pins the whole of a cached variable, which may be the very memory that was lacking.
     * The retry then loads only its rows. */
    const Variable *sliced = reading->slicing ? reading_target(reading) : NULL;
    if (sliced && sliced->head.tensor.data && task->error.code == ERROR_OVERLOADED)
        cache_drop(cache, sliced->item.before.name);
    tensor_release(&reading->rows);
    reading->slicing = NULL;
    reading->source = UNKNOWN_SOURCE;
}

void reading_release(Task *task, Cache *cache, Reading *reading) {
    for (; reading->parts; reading->parts = reading->parts->next)
        release_one(task, cache, reading->parts);
    release_one(task, cache, reading);
}
