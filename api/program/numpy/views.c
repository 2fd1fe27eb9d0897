#include "api/program/numpy/views.h"

#include "api/program/numpy/axes.h"
#include "api/program/numpy/numpy.h"

#include <assert.h>

enum { STEPS_FOR_VIEW = 20 };

/* The elements that an array and its views share. */
typedef struct Memory {
    Array *owner;
    bool is_contiguous;         /* NumPy is known to keep them in row-major order, with no gaps */
    bool is_part;               /* of complex numbers that are elsewhere */
    struct Alias *first, *last; /* the views that have no layout yet, oldest first */

    /* Memories that NumPy may hold as one count their writes together. This one's elements are
     * right only while it has seen them all. */
    size_t *writes;
    size_t writes_seen;
} Memory;

/* An array's part in a memory. */
typedef struct Alias {
    Array *array;
    Memory *memory;
    const Traced *source; /* the owner's elements that the array's were taken from */
    const Layout *layout; /* NULL until a write needs it */
    bool is_read_only;

    /* For a view that has no layout yet. */
    struct Alias *base, *next;
    Derivation derivation;
} Alias;

static Value value_of(Array *array) {
    return (Value){&array_type, .object = array};
}

static Alias *alias_of(Value array) {
    return ((Array *)array.object)->alias;
}

bool array_is_row_major(Value array) {
    const Shape *shape = array_traced_shape(array);
    int long_axes = 0;
    for (int i = 0; i < shape->rank; i++)
        long_axes += shape->dims[i] != 1;
    return long_axes < 2 || ((const Array *)array.object)->is_row_major;
}

Value with_order(Value array, bool is_row_major) {
    if (is_array(array))
        ((Array *)array.object)->is_row_major = is_row_major;
    return array;
}

Value array_ordered(Value array, bool is_row_major) {
    return array_not_scalar(with_order(array, is_row_major));
}

Value with_gaps(Value array) {
    if (is_array(array))
        ((Array *)array.object)->has_gaps = true;
    return array;
}

Value array_copy(Python *py, Value value) {
    Value array = as_array(py, value, DTYPE_UNKNOWN), copy = array_new(py, array_read(py, array));
    return array_ordered(copy, is_given(copy) && array_is_row_major(array));
}

bool arrays_may_overlap(Value a, Value b) {
    return a.object == b.object || (alias_of(a) && alias_of(b) &&
                                    alias_of(a)->memory->writes == alias_of(b)->memory->writes);
}

/* Gives the array a memory of its own, which NumPy may hold as one with `rival`. */
static bool make_owner(Python *py, Alias *alias, const Memory *rival) {
    Memory *memory = task_allocate(py->task, 1, sizeof *memory);
    if (!memory)
        return false;
    memory->owner = alias->array;
    memory->is_contiguous =
        !rival && !alias->array->has_gaps && array_is_row_major(value_of(alias->array));
    memory->writes = rival ? rival->writes : task_allocate(py->task, 1, sizeof *memory->writes);
    memory->writes_seen = rival ? rival->writes_seen : 0;
    alias->memory = memory;
    return memory->writes != NULL;
}

static Alias *alias_new(Python *py, Array *array) {
    array->alias = task_allocate(py->task, 1, sizeof *array->alias);
    if (array->alias)
        array->alias->array = array;
    return array->alias;
}

Value view_new(Python *py, Value base, Value contents, Derivation derivation) {
    if (!is_given(contents) || !python_spend(py, STEPS_FOR_VIEW))
        return NO_VALUE;
    Array *parent = base.object;
    if (parent->is_scalar)
        return contents;
    if (!parent->alias && !(alias_new(py, parent) && make_owner(py, parent->alias, NULL)))
        return NO_VALUE;
    Alias *alias = alias_new(py, contents.object);
    if (!alias)
        return NO_VALUE;
    Memory *memory = parent->alias->memory;
    alias->memory = memory;
    alias->source = memory->owner->traced;
    alias->base = parent->alias;
    alias->derivation = derivation;
    *(memory->first ? &memory->last->next : &memory->first) = alias;
    memory->last = alias;
    return array_ordered(contents,
                         derivation.kind == DERIVED_BY_PACKING ||
                             (derivation.kind != DERIVED_BY_MOVES && array_is_row_major(base)));
}

Value view_moving(Python *py, Value base, Value contents, const AxisSet *moves, bool is_read_only) {
    size_t size = is_given(contents) ? (size_t)array_rank(contents) * sizeof *moves : 0;
    AxisSet *kept = task_allocate_raw(py->task, size);
    if (!kept)
        return NO_VALUE;
    return view_new(
        py, base, contents,
        (Derivation){DERIVED_BY_MOVES, is_read_only, .moves = memcpy(kept, moves, size)});
}

Value view_strided(Python *py, Value base, const Shape *shape, const AxisSet *moves) {
    const Shape *whole = array_shape(py, base);
    if (!whole)
        return NO_VALUE;
    Layout packed = layout_row_major(whole), layout = layout_moving(&packed, shape, moves);
    return view_moving(py, base, layout_read(py, &layout, base), moves, true);
}

/* Finding the layouts, before a write */

static bool keep_layout(Python *py, Alias *alias, Layout layout) {
    Layout *kept = task_allocate_raw(py->task, sizeof *kept);
    if (kept)
        *kept = layout;
    alias->layout = kept;
    return kept != NULL;
}

static bool lay_out_owner(Python *py, Alias *alias) {
    const Shape *shape = trace_shape(py->trace, alias->array->traced, py->at);
    return shape && keep_layout(py, alias, layout_row_major(shape));
}

static bool lay_out_reshaped(Python *py, Alias *alias, const Shape *shape) {
    const Layout *base = alias->base->layout;
    bool packs = alias->derivation.kind == DERIVED_BY_PACKING, merges;
    Layout layout;
    if (shape_count(shape) != shape_count(&base->shape)) /* which only a run could have found */
        return task_fail(py->task, ERROR_BAD_SHAPE, alias->array->traced->step->location,
                         "cannot reshape an array of shape %s to %s",
                         numpy_shape_label(&base->shape).text, numpy_shape_label(shape).text);
    bool is_view =
        layout_reshaped(base, shape, &layout, &merges) && (!packs || layout_is_contiguous(base));
    bool is_certain = alias->memory->is_contiguous || !(packs || merges);
    if (is_view && is_certain)
        return keep_layout(py, alias, layout);
    alias->array->is_row_major |= is_certain;
    alias->is_read_only &= !is_certain;
    return make_owner(py, alias, is_certain ? NULL : alias->memory) &&
           keep_layout(py, alias, layout_row_major(shape));
}

/* Its base has a layout, and no write has come since it was made. */
static bool lay_out_view(Python *py, Alias *alias) {
    const Derivation *how = &alias->derivation;
    const Layout *base = alias->base->layout;
    alias->memory = alias->base->memory;
    alias->source = alias->memory->owner->traced;
    alias->is_read_only = alias->base->is_read_only || how->is_read_only;
    if (how->kind == DERIVED_BY_SLICE) {
        Slicing slicing;
        return slicing_parse(py->task, how->slice, py->at, &base->shape, &slicing) &&
               keep_layout(py, alias, layout_sliced(base, &slicing));
    }
    if (how->kind == DERIVED_BY_PICK) {
        Layout layout;
        return layout_picked(py, base, how->axis, how->position, &layout) &&
               keep_layout(py, alias, layout);
    }
    const Shape *shape = trace_shape(py->trace, alias->array->traced, py->at);
    return shape && (how->kind == DERIVED_BY_MOVES
                         ? keep_layout(py, alias, layout_moving(base, shape, how->moves))
                         : lay_out_reshaped(py, alias, shape));
}

/* Some views may turn out to be copies, and leave the memory. */
static bool lay_out_views(Python *py, Memory *memory) {
    Alias *owner = memory->owner->alias;
    if (memory->first && !owner->layout && !lay_out_owner(py, owner))
        return false;
    for (; memory->first; memory->first = memory->first->next)
        if (!python_spend(py, STEPS_FOR_VIEW) || !lay_out_view(py, memory->first))
            return false;
    return true;
}

Value view_of_part(Python *py, Value base, Value contents) {
    Array *whole = base.object;
    if (!is_given(contents) || whole->is_scalar)
        return contents;
    if (!whole->alias && !(alias_new(py, whole) && make_owner(py, whole->alias, NULL)))
        return NO_VALUE;
    if (whole->alias->base && !lay_out_views(py, whole->alias->memory)) /* it may be a copy */
        return NO_VALUE;
    Alias *alias = alias_new(py, contents.object);
    if (!alias || !make_owner(py, alias, whole->alias->memory))
        return NO_VALUE;
    alias->is_read_only = alias->memory->is_part = true;
    return array_not_scalar(contents);
}

/* Reading and writing */

static bool check_is_current(Python *py, const Memory *memory) {
    if (memory->is_part && memory->writes_seen != *memory->writes)
        return python_fail(py, "this .real or .imag is of an array that has changed since: take it "
                               "again, or keep a .copy() of it");
    return memory->writes_seen == *memory->writes ||
           python_fail(py, "this array may have changed: whether NumPy's reshape or ravel shares "
                           "memory here depends on a layout that is not known. Call .copy() before "
                           "the reshape to share for certain, or after it not to");
}

bool view_refresh(Python *py, Array *array) {
    Alias *alias = array->alias;
    Array *owner = alias->memory->owner;
    if (!check_is_current(py, alias->memory))
        return false;
    if (array == owner || alias->source == owner->traced)
        return true;
    assert(alias->layout);
    const Traced *traced = array_read(py, layout_read(py, alias->layout, value_of(owner)));
    if (!traced)
        return false;
    array->traced = traced;
    alias->source = owner->traced;
    return true;
}

static bool prepare_write(Python *py, Alias *alias) {
    if (alias->memory->is_part)
        return python_fail(py, "writing into .real or .imag is not supported: write to a .copy() "
                               "of it, or make the numbers anew, as re + 1j * im");
    return check_is_current(py, alias->memory) && lay_out_views(py, alias->memory) &&
           (!alias->is_read_only ||
            python_fail(py, "this array is a read-only view, as broadcast_to, diagonal and "
                            "sliding_window_view give: write to a .copy() of it"));
}

static bool write_owner(Memory *memory, const Traced *traced) {
    if (!traced)
        return false;
    memory->owner->traced = traced;
    memory->writes_seen = ++*memory->writes;
    return true;
}

static bool write_through(Python *py, const Alias *alias, Value value) {
    Value updated = layout_update(py, alias->layout, value_of(alias->memory->owner), value);
    return write_owner(alias->memory, array_read(py, updated));
}

bool array_write(Python *py, Value target, const Traced *traced) {
    if (!is_given(target) || !traced)
        return false;
    Array *array = target.object;
    Alias *alias = array->alias;
    assert(!array->is_scalar && traced->dtype == array->traced->dtype &&
           shape_agrees(&traced->shape, &array->traced->shape));
    if (alias && !prepare_write(py, alias))
        return false;
    if (alias && array == alias->memory->owner)
        return write_owner(alias->memory, traced);
    if (alias && !write_through(py, alias, array_new(py, traced)))
        return false;
    if (alias)
        alias->source = alias->memory->owner->traced;
    array->traced = traced;
    return true;
}

static bool first_offset(Python *py, const Layout *layout, int64_t *offset) {
    const Tensor *shift = layout->shift ? trace_peek(py->trace, layout->shift, py->at) : NULL;
    *offset = layout->offset + (shift ? tensor_index(shift, 0) : 0);
    return !py->task->failed;
}

/* NumPy copies a vector within its own memory with no buffer if both strides have one sign. With
 * unequal strides it may then read an element that it has already replaced. */
static bool check_vector_copy(Python *py, const Layout *to, const Layout *from) {
    if (to->shape.rank != 1 || from->shape.rank == 0)
        return true;
    int64_t count = to->shape.dims[0], to_step = to->strides[0], to_first, from_first;
    int64_t from_step = from->strides[from->shape.rank - 1];
    if (to_step == from_step || (int128_t)to_step * from_step <= 0)
        return true;
    if (!first_offset(py, to, &to_first) || !first_offset(py, from, &from_first) ||
        !python_spend(py, (size_t)count / 8))
        return false;
    if (to_step < 0) {
        to_first += (count - 1) * to_step;
        from_first += (count - 1) * from_step;
        to_step = -to_step;
        from_step = -from_step;
    }
    bool is_backwards = from_first < to_first && from_first + count * from_step > to_first;
    for (int64_t read = 0; read < count; read++) {
        int64_t distance = from_first + read * from_step - to_first, written = distance / to_step;
        if (distance >= 0 && distance % to_step == 0 && written < count &&
            (is_backwards ? written > read : written < read))
            return python_fail(py, "the two sides overlap with different steps, so NumPy's answer "
                                   "depends on the order of its copying: assign a .copy()");
    }
    return true;
}

bool view_assign(Python *py, Value view, Value value) {
    Alias *alias = alias_of(view);
    const Alias *other = alias_of(value);
    assert(alias && alias->array != alias->memory->owner);
    if (!prepare_write(py, alias))
        return false;
    if (other && other->memory == alias->memory) {
        if (layout_equals(other->layout, alias->layout)) /* as `a[i] += 1` ends */
            return true;
        if (!check_vector_copy(py, alias->layout, other->layout))
            return false;
    }
    return write_through(py, alias, value);
}
