/* The rows are cut into slices, and each slice numbers its own keys, so threads share nothing. The
 * first row of each of its groups is a candidate. The candidates, which are usually few, are then
 * numbered in the same way and put in order, and a last pass gives each row its candidate's id. */
#include "core/drivers/group/group_ids.h"

#include "core/drivers/common/piece_starts.h"
#include "core/drivers/group/missing.h"
#include "core/drivers/move/gather.h"
#include "core/drivers/sort/sort.h"
#include "core/drivers/sort/unique.h"
#include "core/runtime/pool.h"

enum { SLICE = 1 << 16 }; /* rows, whose ids stay in the second-level cache */

typedef bool IsMissing(const Tensor *keys, size_t offset);

typedef struct Numbering {
    Task *task;
    const Tensor *keys;
    IsMissing *is_missing;
    bool is_sorted, keeps_missing;
    Tensor *ids, *firsts;

    PieceStarts slices;          /* where each one's candidates start */
    Tensor rows, values, groups; /* of each candidate */
    Tensor leaders, distinct;    /* each group's first candidate, and its key */
    Tensor order;                /* the groups by key, if they are to be sorted */
    Tensor final;                /* each group's id */
    size_t count, missing;       /* groups, and the place of one to move or drop, or `count` */
} Numbering;

static bool allocate_list(Task *task, Tensor *list, size_t count) {
    *list = (Tensor){DTYPE_INT64, {1, {(int64_t)count}}};
    return tensor_allocate(task, list);
}

static int64_t *list_of(const Tensor *list) {
    return list->data;
}

static Tensor slice_of(const Tensor *tensor, size_t begin, size_t end) {
    return (Tensor){tensor->dtype, {1, {(int64_t)(end - begin)}}, tensor_at(tensor, begin)};
}

static bool pick(Task *task, const Tensor *from, const Tensor *positions, Tensor *picked) {
    *picked = (Tensor){from->dtype, positions->shape};
    return gather_positions(task, from, 0, 1, positions, picked);
}

/* Where each of `count` ids, which were given out in turn, first stands from `at` on. */
static void find_firsts(const int64_t *ids, size_t at, int64_t *firsts, size_t count) {
    for (size_t seen = 0; seen < count; seen++) {
        while (ids[at] != (int64_t)seen)
            at++;
        firsts[seen] = (int64_t)at;
    }
}

static size_t number_slice(const void *context, size_t begin, size_t end) {
    const Numbering *job = context;
    Tensor keys = slice_of(job->keys, begin, end), ids = slice_of(job->ids, begin, end);
    size_t groups;
    return number_groups(job->task, &keys, true, &ids, &groups) ? groups : 0;
}

static bool list_candidates(void *context, size_t begin, size_t end) {
    const Numbering *job = context;
    (void)end;
    size_t start = piece_start(&job->slices, begin);
    find_firsts(job->ids->data, begin, list_of(&job->rows) + start,
                piece_end(&job->slices, begin) - start);
    return true;
}

static bool find_candidates(Numbering *job) {
    Task *task = job->task;
    size_t rows = tensor_count(job->keys);
    return measure_pieces(task, rows, SLICE, number_slice, job, &job->slices) &&
           task_continues(task) && allocate_list(task, &job->rows, job->slices.total) &&
           parallel_for(task, rows, SLICE, list_candidates, job) &&
           pick(task, job->keys, &job->rows, &job->values);
}

static bool merge_candidates(Numbering *job) {
    Task *task = job->task;
    if (!allocate_list(task, &job->groups, job->slices.total) ||
        !number_groups(task, &job->values, true, &job->groups, &job->count) ||
        !allocate_list(task, &job->leaders, job->count))
        return false;
    find_firsts(job->groups.data, 0, job->leaders.data, job->count);
    return pick(task, &job->values, &job->leaders, &job->distinct) &&
           (!job->is_sorted ||
            (allocate_list(task, &job->order, job->count) &&
             sort_tensor(task, &(Sort){&job->distinct, .indices = &job->order})));
}

static size_t group_at(const Numbering *job, size_t place) {
    return job->is_sorted ? (size_t)list_of(&job->order)[place] : place;
}

/* Only one group can be missing, so only one piece writes. */
static bool find_missing(void *context, size_t begin, size_t end) {
    Numbering *job = context;
    for (size_t place = begin; place < end; place++)
        if (job->is_missing(&job->distinct, group_at(job, place)))
            job->missing = place;
    return true;
}

static bool assign_ids(void *context, size_t begin, size_t end) {
    const Numbering *job = context;
    for (size_t place = begin; place < end; place++) {
        size_t group = group_at(job, place);
        int64_t id = place != job->missing ? (int64_t)(place - (place > job->missing))
                     : job->keeps_missing  ? (int64_t)job->count - 1
                                           : -1;
        list_of(&job->final)[group] = id;
        if (id >= 0)
            list_of(job->firsts)[id] = list_of(&job->rows)[list_of(&job->leaders)[group]];
    }
    return true;
}

static bool order_groups(Numbering *job) {
    Task *task = job->task;
    bool stays = job->keeps_missing && !job->is_sorted;
    job->missing = job->count;
    if (!stays && !parallel_for(task, job->count, grain_for(4), find_missing, job))
        return false;
    size_t dropped = !job->keeps_missing && job->missing < job->count;
    return allocate_list(task, &job->final, job->count) &&
           allocate_list(task, job->firsts, job->count - dropped) &&
           parallel_for(task, job->count, grain_for(8), assign_ids, job);
}

static bool renumber_slice(void *context, size_t begin, size_t end) {
    const Numbering *job = context;
    size_t start = piece_start(&job->slices, begin);
    int64_t *ids = job->ids->data, *renumbered = list_of(&job->groups) + start;
    for (size_t i = 0, count = piece_end(&job->slices, begin) - start; i < count; i++)
        renumbered[i] = list_of(&job->final)[renumbered[i]];
    for (size_t i = begin; i < end; i++)
        ids[i] = renumbered[ids[i]];
    return true;
}

static bool number_rows(Numbering job) {
    size_t rows = tensor_count(job.keys);
    if (!allocate_list(job.task, job.ids, rows))
        return false;
    if (rows == 0)
        return allocate_list(job.task, job.firsts, 0);
    bool done = find_candidates(&job) && merge_candidates(&job) && order_groups(&job) &&
                parallel_for(job.task, rows, SLICE, renumber_slice, &job);
    Tensor *scratch[] = {&job.rows,     &job.values, &job.groups, &job.leaders,
                         &job.distinct, &job.order,  &job.final};
    for (size_t i = 0; i < COUNT_OF(scratch); i++)
        tensor_release(scratch[i]);
    return done;
}

/* A second key. Its id and the earlier one make a code, which is grouped in its turn. */

typedef struct Pairing {
    const int64_t *outer;
    int64_t *inner; /* which become the codes, from 1, with 0 for a row that is left out */
    uint64_t inner_count;
} Pairing;

static bool pair_ids(void *context, size_t begin, size_t end) {
    const Pairing pairing = *(const Pairing *)context;
    for (size_t i = begin; i < end; i++) {
        int64_t outer = pairing.outer[i], inner = pairing.inner[i];
        uint64_t code = (uint64_t)outer * pairing.inner_count + (uint64_t)inner + 1;
        pairing.inner[i] = (outer | inner) < 0 ? 0 : (int64_t)code;
    }
    return true;
}

static bool is_left_out(const Tensor *codes, size_t offset) {
    return list_of(codes)[offset] == 0;
}

bool find_groups(Task *task, const GroupKeys *keys, Tensor *ids, Tensor *firsts) {
    Numbering job = {task, keys->keys, element_is_missing, keys->is_sorted, keys->keeps_missing,
                     ids,  firsts};
    if (!keys->within)
        return number_rows(job);
    Tensor codes = {0}, inner_firsts = {0};
    job.ids = &codes;
    job.firsts = &inner_firsts;
    bool done =
        number_rows(job) &&
        parallel_for(task, tensor_count(&codes), PIECE_ELEMENTS, pair_ids,
                     &(Pairing){keys->within->data, codes.data, tensor_count(&inner_firsts)});
    codes.dtype = DTYPE_UINT64;
    done = done &&
           number_rows((Numbering){task, &codes, is_left_out, keys->is_sorted, false, ids, firsts});
    tensor_release(&codes);
    tensor_release(&inner_firsts);
    return done;
}
