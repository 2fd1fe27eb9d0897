#include "core/drivers/common/piece_starts.h"

#include "core/runtime/pool.h"

#include <assert.h>

typedef struct Measuring {
    Measure *measure;
    const void *context;
    PieceStarts *pieces;
} Measuring;

static bool measure_piece(void *context, size_t begin, size_t end) {
    const Measuring *measuring = context;
    measuring->pieces->starts[begin / measuring->pieces->grain + 1] =
        measuring->measure(measuring->context, begin, end);
    return true;
}

bool measure_pieces(Task *task, size_t count, size_t grain, Measure *measure, const void *context,
                    PieceStarts *pieces) {
    assert(grain > 0);
    size_t last = divide_up(count, grain), *starts = task_allocate(task, last + 1, sizeof *starts);
    *pieces = (PieceStarts){grain, 0, starts};
    if (!starts ||
        !parallel_for(task, count, grain, measure_piece, &(Measuring){measure, context, pieces}))
        return false;
    for (size_t i = 1; i <= last; i++)
        starts[i] = saturating_add(starts[i], starts[i - 1]);
    pieces->total = starts[last];
    return true;
}
