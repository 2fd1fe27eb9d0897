/* The op is run on each block, and then on two rivals from each segment: its pick so far, and
 * its latest. If it has had just one, that is both. */
#include "core/stream/folds/fold.h"
#include "core/stream/folds/segments.h"

enum { DATA, IDS, NUM_SEGMENTS };
enum { VALUES, POSITIONS };

/* Without positions from the op, a segment's is 0 if it has rows, and otherwise -1. */
static bool pick_from(const Folding *folding, const Tensor *data, const Tensor *ids,
                      Tensor picks[2]) {
    Call call = *folding->call;
    int64_t segments = call.outputs->shape.dims[0];
    call.operands[NUM_SEGMENTS] =
        (Operand){.tensors = &(Tensor){DTYPE_INT64, .data = &segments}, 1};
    if (!call_on_blocks(&call, (const Tensor *[MAX_ARGUMENTS]){data, ids}, picks))
        return false;
    if (call.output_count > POSITIONS)
        return true;
    picks[POSITIONS] = (Tensor){DTYPE_INT64, {1, {segments}}};
    if (!tensor_allocate(call.task, &picks[POSITIONS]))
        return false;
    int64_t *positions = memset(picks[POSITIONS].data, -1, tensor_bytes(&picks[POSITIONS]));
    for (size_t i = 0, count = tensor_count(ids); i < count; i++)
        if (tensor_index(ids, i) >= 0)
            positions[tensor_index(ids, i)] = 0;
    return true;
}

typedef struct Rivals {
    Tensor values, positions, ids;
} Rivals;

/* The latest positions count from `start`. */
static bool pair_up(Task *task, const Tensor so_far[2], const Tensor latest[2], size_t start,
                    Rivals *rivals) {
    size_t segments = tensor_count(&so_far[POSITIONS]), size = tensor_bytes(so_far) / segments;
    rivals->values = tensor_described(so_far);
    rivals->values.shape.dims[0] *= 2;
    rivals->ids = rivals->positions = (Tensor){DTYPE_INT64, {1, {2 * (int64_t)segments}}};
    if (!tensor_allocate(task, &rivals->values) || !tensor_allocate(task, &rivals->positions) ||
        !tensor_allocate(task, &rivals->ids))
        return false;
    for (size_t i = 0; i < 2 * segments; i++) {
        int64_t early = tensor_index(&so_far[POSITIONS], i / 2);
        int64_t late = tensor_index(&latest[POSITIONS], i / 2);
        bool is_late = late >= 0 && (i % 2 == 1 || early < 0);
        memcpy((char *)rivals->values.data + i * size,
               (const char *)(is_late ? latest : so_far)->data + i / 2 * size, size);
        ((int64_t *)rivals->positions.data)[i] = is_late ? late + (int64_t)start : early;
        ((int64_t *)rivals->ids.data)[i] = (int64_t)i / 2;
    }
    return so_far->dtype != DTYPE_STRING || tensor_own_strings(task, &rivals->values);
}

static bool pick_again(const Folding *folding, Part *part, const Tensor latest[2]) {
    Task *task = folding->call->task;
    Rivals rivals = {0};
    Tensor winners[2] = {0};
    bool done = pair_up(task, part->state, latest, part->taken, &rivals) &&
                pick_from(folding, &rivals.values, &rivals.ids, winners);
    int64_t *positions = winners[POSITIONS].data;
    for (size_t i = 0; done && i < tensor_count(&winners[POSITIONS]); i++)
        positions[i] =
            tensor_index(&rivals.positions, 2 * i + (positions[i] == 2 * (int64_t)i + 1));
    for (size_t i = 0; i < 2; i++) {
        tensor_release(&part->state[i]);
        part->state[i] = winners[i];
    }
    tensor_release(&rivals.values);
    tensor_release(&rivals.positions);
    tensor_release(&rivals.ids);
    return done;
}

static bool take_picks(Folding *folding, Part *part, const Region *region, const Tensor *blocks) {
    (void)region;
    Tensor latest[2] = {0}, *picks = part->taken ? latest : part->state;
    bool done = pick_from(folding, &blocks[DATA], &blocks[IDS], picks) &&
                (picks != latest || pick_again(folding, part, latest));
    tensor_release(&latest[VALUES]);
    tensor_release(&latest[POSITIONS]);
    if (done)
        part_give_state(part, folding->call->output_count);
    return done;
}

bool stream_group_picks(Call *call, const Tensor *ids) {
    Folding *folding = folding_by_ids(call, call_tensor(call, DATA), ids, sizeof *folding);
    if (!folding)
        return false;
    folding->state_size = 5 * dtype_size(call->dtype);
    folding->take = take_picks;
    return stream_fold(folding);
}
