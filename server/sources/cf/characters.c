#include "server/sources/cf/characters.h"

typedef struct Joined {
    Lazy lazy; /* first, so that a Lazy * is a Joined * */
    Lazy *characters;
    size_t width;
} Joined;

/* An empty element stands for a NUL, and those at the end are padding. */
static Text join(char *out, const Text *characters, size_t width) {
    size_t length = 0;
    for (size_t i = 0; i < width; i++) {
        out[i] = *(characters[i].length > 0 ? characters[i].bytes : "");
        length = characters[i].length > 0 ? i + 1 : length;
    }
    return (Text){out, length};
}

static bool read_region(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    const Joined *self = (Joined *)lazy;
    Region longer = *region;
    longer.axes[longer.rank++] = range_of(0, 1, (int64_t)self->width);
    Tensor characters = {DTYPE_STRING, region_shape(&longer)};
    bool done = self->characters->read(self->characters, task, &longer, &characters) &&
                tensor_allocate(task, block) &&
                (block->buffer->strings = buffer_new(task, tensor_count(&characters)));
    for (size_t i = 0, count = tensor_count(block); done && i < count; i++)
        ((Text *)block->data)[i] = join((char *)block->buffer->strings->bytes + i * self->width,
                                        tensor_at(&characters, i * self->width), self->width);
    tensor_release(&characters);
    return done;
}

static bool rules_out(const DatasetArray *other, const char *dimension) {
    /* One that has been joined already has lost that dimension, and so has no say. */
    int rank = other->dimensions ? other->tensor.shape.rank : 0;
    for (int axis = 0; axis < rank; axis++)
        if (strcmp(other->dimensions[axis], dimension) == 0 &&
            (other->tensor.dtype != DTYPE_STRING || axis + 1 < rank))
            return true;
    return strcmp(other->name + group_length(other->name), dimension) == 0;
}

bool join_characters(Task *task, DatasetArray *array, const DatasetArray *others, size_t count) {
    Tensor *tensor = &array->tensor;
    int last = tensor->shape.rank - 1;
    if (last < 0 || !array->dimensions || tensor->shape.dims[last] == 0)
        return true;
    for (size_t i = 0; i < count; i++)
        if (share_group(others[i].name, array->name) &&
            rules_out(&others[i], array->dimensions[last]))
            return true;
    tensor->shape.rank--;
    if (!tensor->lazy)
        return true;
    Joined *joined = task_allocate_raw(task, sizeof *joined);
    if (!joined)
        return false;
    *joined = (Joined){{read_region, .tiling = tensor->lazy->tiling},
                       tensor->lazy,
                       (size_t)tensor->shape.dims[last]};
    tensor->lazy = &joined->lazy;
    return true;
}
