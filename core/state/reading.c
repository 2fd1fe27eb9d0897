#include "core/state/reading.h"

#include "core/state/sparse_slice.h"

static bool read_rows(Source *source, Task *task, Tensor *tensor, bool is_guess) {
    (void)is_guess;
    Reading *reading = (Reading *)source;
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
    if (!variable_load_rows(session, cache, reading->variable, lowest,
                            descends ? -range->step : range->step, range->count, &reading->rows,
                            &is_whole))
        return false;
    if (!is_whole)
        *range = (SliceRange){descends ? range->count - 1 : 0, descends ? -1 : 1, range->count};
    return true;
}

static bool load(Session *session, Cache *cache, Reading *reading) {
    const Tensor *stored = &reading->variable->head.tensor;
    if (reading->slice.bytes) {
        reading->slicing = task_allocate(session->task, 1, sizeof *reading->slicing);
        if (!reading->slicing || !slicing_parse(session->task, reading->slice, reading->slice_place,
                                                &stored->shape, reading->slicing))
            return false;
        if (!stored->is_sparse && stored->shape.rank > 0)
            return load_picked_rows(session, cache, reading);
    }
    bool done = variable_load(session, cache, reading->variable);
    reading->rows = tensor_share(stored);
    return done;
}

bool reading_load(Session *session, Cache *cache, Reading *reading) {
    if (!load(session, cache, reading))
        return false;
    Tensor *described = reading->node->outputs;
    *described = reading->slicing ? (Tensor){reading->rows.dtype, reading->slicing->shape}
                                  : tensor_described(&reading->rows);
    size_t copied = saturating_add(tensor_count(described), reading->rows.entries);
    reading->source = (Source){described->shape,  described->dtype,
                               .is_typed = true,  .cost = reading->slicing ? copied : 0,
                               .read = read_rows, .is_sparse = described->is_sparse};
    return true;
}
