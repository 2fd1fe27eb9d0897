#include "core/state/selection.h"

#include <string.h>

/* Repeats all that is selected so far. It merges with the outermost level where it can. */
static void repeat(Selection *selection, size_t count, size_t stride) {
    struct SelectionLevel *outer =
        selection->depth ? &selection->levels[selection->depth - 1] : NULL;
    if (count == 1)
        return;
    if (!outer && stride == selection->run)
        selection->run *= count;
    else if (outer && stride == outer->count * outer->stride)
        outer->count *= count;
    else
        selection->levels[selection->depth++] = (struct SelectionLevel){count, stride};
}

Selection selection_of_region(int64_t first, const Shape *shape, const Region *region) {
    Selection selection = selection_of(first, 1);
    int64_t stride = 1;
    for (int i = shape->rank - 1; i >= 0; stride *= shape->dims[i--]) {
        SliceRange range = region->axes[i];
        selection.start += range.start * stride;
        repeat(&selection, (size_t)range.count, (size_t)(range.step * stride));
    }
    return selection;
}

Selection selection_of_rows(int64_t first, const Shape *shape, const int64_t *rows, size_t count) {
    size_t width = shape_product(shape, 1, shape->rank);
    return (Selection){first, width, 1, {{count, width}}, rows};
}

size_t selection_count(const Selection *selection) {
    size_t count = selection->run;
    for (int i = 0; i < selection->depth; i++)
        count *= selection->levels[i].count;
    return count;
}

int64_t selection_position(const Selection *selection, size_t number) {
    size_t offset = number % selection->run, runs = number / selection->run;
    if (selection->rows)
        offset += (size_t)selection->rows[runs] * selection->levels->stride;
    for (int i = 0; !selection->rows && i < selection->depth; runs /= selection->levels[i++].count)
        offset += runs % selection->levels[i].count * selection->levels[i].stride;
    return selection->start + (int64_t)offset;
}

size_t selection_count_before(const Selection *selection, int64_t position) {
    size_t low = 0, high = selection_count(selection);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (selection_position(selection, middle) < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t selection_cluster(const Selection *selection, size_t gap) {
    size_t count = selection->run, extent = selection->run;
    for (int i = 0; !selection->rows && i < selection->depth; i++) {
        struct SelectionLevel level = selection->levels[i];
        if (level.stride - extent > gap)
            break;
        count *= level.count;
        extent += (level.count - 1) * level.stride;
    }
    return count;
}

static inline void copy_each(char *into, const char *from, size_t count, size_t size,
                             size_t stride) {
    for (size_t i = 0; i < count; i++)
        memcpy(into + i * size, from + i * stride, size);
}

/* With a constant size, each copy is one move. */
static void copy_runs(char *into, const char *from, size_t count, size_t size, size_t stride) {
    if (size == 1)
        copy_each(into, from, count, 1, stride);
    else if (size == 2)
        copy_each(into, from, count, 2, stride);
    else if (size == 4)
        copy_each(into, from, count, 4, stride);
    else if (size == 8)
        copy_each(into, from, count, 8, stride);
    else
        copy_each(into, from, count, size, stride);
}

void selection_pick(const Selection *selection, size_t begin, size_t end, size_t size,
                    const void *from, void *into) {
    int64_t origin = selection_position(selection, begin);
    size_t run = selection->run,
           line = selection->depth && !selection->rows ? selection->levels->count : 1;
    for (size_t at = begin, runs, length; at < end; at += runs * length) {
        length = min_size(run - at % run, end - at);
        runs = length < run ? 1 : min_size(line - at / run % line, (end - at) / run);
        copy_runs((char *)into + (at - begin) * size,
                  (const char *)from + (size_t)(selection_position(selection, at) - origin) * size,
                  runs, length * size, selection->levels->stride * size);
    }
}
