#include "core/drivers/common/generate.h"

#include "core/drivers/common/convert.h"
#include "core/runtime/pool.h"

#include <assert.h>

typedef struct Generation {
    Tensor *tensor;
    Generator generator;
} Generation;

static bool generate_piece(void *context, size_t begin, size_t end) {
    const Generation *generation = context;
    const Generator *generator = &generation->generator;
    Generated block;
    for (size_t first = begin; first < end; first += GENERATED_BLOCK) {
        size_t count = min_size(GENERATED_BLOCK, end - first);
        generator->compute(generator->context, first, count, &block);
        convert_elements(tensor_at(generation->tensor, first), generation->tensor->dtype, &block,
                         generator->dtype, count);
    }
    return true;
}

bool generate(Task *task, Tensor *tensor, Generator generator) {
    assert(generator.dtype == DTYPE_FLOAT64 || generator.dtype == DTYPE_UINT64);
    size_t grain = round_up(grain_for(generator.cost), GENERATED_BLOCK);
    return tensor_allocate(task, tensor) &&
           parallel_for(task, tensor_count(tensor), grain, generate_piece,
                        &(Generation){tensor, generator}) &&
           task_continues(task);
}
