/* Walks strided dimensions in row-major order, keeping the offset of the current element. */
#pragma once

#include "core/tensor/shape.h"

typedef struct Strides {
    int rank;
    size_t sizes[MAX_RANK];      /* outermost first; none is 0 */
    ptrdiff_t strides[MAX_RANK]; /* in elements */
} Strides;

typedef struct Cursor {
    const Strides *over;
    ptrdiff_t offset;
    size_t position[MAX_RANK];
} Cursor;

static inline void strides_append(Strides *strides, size_t size, ptrdiff_t stride) {
    strides->sizes[strides->rank] = size;
    strides->strides[strides->rank++] = stride;
}

static inline size_t strides_count(const Strides *strides) {
    size_t count = 1;
    for (int i = 0; i < strides->rank; i++)
        count *= strides->sizes[i];
    return count;
}

/* Assigns the axes of a shape that has elements to `reduced`, if they are among `axes`, or else to
 * `kept`. Those whose size in `like` is 1 are dropped, and neighbours that go the same way merge.
 * Returns whether the innermost was reduced. */
static inline bool strides_split(const Shape *shape, const Shape *like, AxisSet axes, Strides *kept,
                                 Strides *reduced) {
    const Strides *last = NULL;
    size_t stride = shape_count(shape);
    kept->rank = reduced->rank = 0;
    for (int i = 0; i < shape->rank; i++) {
        size_t size = (size_t)shape->dims[i];
        if (like->dims[i] == 1)
            continue;
        stride /= size;
        Strides *group = axis_in(i, axes) ? reduced : kept;
        if (group == last)
            size *= group->sizes[--group->rank];
        strides_append(group, size, (ptrdiff_t)stride);
        last = group;
    }
    return last == reduced;
}

/* Puts the cursor on the element that is `index` steps from the first. */
static inline void cursor_start(Cursor *cursor, const Strides *over, size_t index) {
    cursor->over = over;
    cursor->offset = 0;
    for (int i = over->rank; i-- > 0; index /= over->sizes[i]) {
        cursor->position[i] = index % over->sizes[i];
        cursor->offset += (ptrdiff_t)cursor->position[i] * over->strides[i];
    }
}

/* After the last element comes the first. */
static inline void cursor_advance(Cursor *cursor) {
    const Strides *over = cursor->over;
    for (int i = over->rank; i-- > 0;) {
        cursor->offset += over->strides[i];
        if (++cursor->position[i] < over->sizes[i])
            return;
        cursor->offset -= (ptrdiff_t)over->sizes[i] * over->strides[i];
        cursor->position[i] = 0;
    }
}
