/* The keys of both sides are grouped as one list, the leading side's first. The other side's rows
 * are sorted by group, so that each leading row finds its partners in one run. */
#include "core/drivers/group/join.h"

#include "core/drivers/common/piece_starts.h"
#include "core/drivers/group/group_ids.h"
#include "core/drivers/group/group_statistics.h"
#include "core/drivers/move/view.h"
#include "core/drivers/segment/keys_sort.h"
#include "core/runtime/pool.h"

enum { ROWS_IN_A_PIECE = 1 << 12 }; /* few, as each may have many partners */

typedef struct Join {
    Task *task;
    JoinKind kind;
    size_t leading, count; /* rows of the leading side, and of both */
    Tensor keys, ids, firsts;
    Tensor partners, starts, sizes; /* the other side's rows by group, and each group's run */
    Tensor walk;                    /* the rows of the list, in the order that pairs follow */
    PieceStarts pieces;
    int64_t *own_rows, *partner_rows;
} Join;

static int64_t *list_of(const Tensor *list) {
    return list->data;
}

static bool copy_into(Task *task, Tensor *list, size_t offset, const Tensor *part) {
    size_t count = tensor_count(part);
    View to = view_rows(list, offset, 1, count, count), from = view_rows(part, 0, 1, count, count);
    return count == 0 || view_copy(task, &to, &from);
}

static bool group_both(Join *job, const Tensor *leading, const Tensor *other, bool is_sorted) {
    job->keys = (Tensor){leading->dtype, {1, {(int64_t)job->count}}};
    return tensor_allocate(job->task, &job->keys) && copy_into(job->task, &job->keys, 0, leading) &&
           copy_into(job->task, &job->keys, job->leading, other) &&
           find_groups(job->task, &(GroupKeys){&job->keys, NULL, is_sorted, true}, &job->ids,
                       &job->firsts);
}

static bool number_rows(void *numbers, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++)
        ((int64_t *)numbers)[i] = (int64_t)i;
    return true;
}

/* Numbers `count` rows of the list from 0, and if `is_sorted` sorts the numbers by group. */
static bool list_rows(const Join *job, size_t first, size_t count, bool is_sorted, Tensor *rows) {
    Tensor ids = {DTYPE_INT64, {1, {(int64_t)count}}};
    *rows = ids;
    tensor_view(&ids, &job->ids, first);
    bool done = tensor_allocate(job->task, rows) &&
                parallel_for(job->task, count, PIECE_ELEMENTS, number_rows, rows->data) &&
                (!is_sorted || keys_sort(job->task, &ids, rows, tensor_count(&job->firsts)));
    tensor_release(&ids);
    return done;
}

static bool find_partners(Join *job) {
    size_t count = job->count - job->leading;
    Tensor ids = {DTYPE_INT64, {1, {(int64_t)count}}, tensor_at(&job->ids, job->leading)};
    job->starts = job->sizes = tensor_described(&job->firsts);
    if (!list_rows(job, job->leading, count, true, &job->partners) ||
        !tensor_allocate(job->task, &job->starts) || !tensor_allocate(job->task, &job->sizes) ||
        !count_in_groups(job->task, &(Grouped){&ids, &ids}, &job->sizes))
        return false;
    int64_t next = 0;
    for (size_t i = 0, groups = tensor_count(&job->firsts); i < groups; i++) {
        list_of(&job->starts)[i] = next;
        next += list_of(&job->sizes)[i];
    }
    return true;
}

/* Only an outer join walks the other side's rows, for those whose group has no leading row. */
static inline size_t pairs_of(const Join *job, size_t row) {
    int64_t id = list_of(&job->ids)[row];
    if (row >= job->leading)
        return (size_t)list_of(&job->firsts)[id] >= job->leading;
    return max_size((size_t)list_of(&job->sizes)[id], job->kind != JOIN_INNER);
}

static size_t count_pairs(const void *context, size_t begin, size_t end) {
    const Join *job = context;
    size_t pairs = 0;
    for (size_t i = begin; i < end; i++)
        pairs += pairs_of(job, (size_t)list_of(&job->walk)[i]);
    return pairs;
}

static bool make_pairs(void *context, size_t begin, size_t end) {
    const Join *job = context;
    size_t next = piece_start(&job->pieces, begin);
    for (size_t i = begin; i < end; i++) {
        int64_t row = list_of(&job->walk)[i], id = list_of(&job->ids)[row];
        int64_t other_row = row - (int64_t)job->leading;
        const int64_t *partners = list_of(&job->partners) + list_of(&job->starts)[id];
        bool has_partners = list_of(&job->sizes)[id] > 0;
        for (size_t j = 0, pairs = pairs_of(job, (size_t)row); j < pairs; j++) {
            job->own_rows[next] = other_row < 0 ? row : -1;
            job->partner_rows[next] = other_row >= 0 ? other_row : has_partners ? partners[j] : -1;
            if (++next % PIECE_ELEMENTS == 0 && !task_continues(job->task))
                return false;
        }
    }
    return true;
}

static bool pair_rows(Join *job, bool is_sorted, Tensor *own, Tensor *partners) {
    size_t walked = job->kind == JOIN_OUTER ? job->count : job->leading;
    if (!list_rows(job, 0, walked, is_sorted, &job->walk) ||
        !measure_pieces(job->task, walked, ROWS_IN_A_PIECE, count_pairs, job, &job->pieces))
        return false;
    if (job->pieces.total > MAX_ELEMENTS)
        return task_fail(job->task, ERROR_TOO_LARGE, NULL,
                         "the join has %zu rows, and the limit is %zu: every row meets every one "
                         "with its key, so drop the duplicate keys of one side",
                         job->pieces.total, MAX_ELEMENTS);
    *own = *partners = (Tensor){DTYPE_INT64, {1, {(int64_t)job->pieces.total}}};
    if (!tensor_allocate(job->task, own) || !tensor_allocate(job->task, partners))
        return false;
    job->own_rows = own->data;
    job->partner_rows = partners->data;
    return parallel_for(job->task, walked, ROWS_IN_A_PIECE, make_pairs, job);
}

bool join_rows(Task *task, const Tensor *const keys[2], JoinKind kind, bool is_sorted,
               Tensor rows[2]) {
    int lead = kind == JOIN_RIGHT;
    Join job = {task, kind, tensor_count(keys[lead]),
                tensor_count(keys[0]) + tensor_count(keys[1])};
    bool done = group_both(&job, keys[lead], keys[!lead], is_sorted) && find_partners(&job) &&
                pair_rows(&job, is_sorted, &rows[lead], &rows[!lead]);
    Tensor *scratch[] = {&job.keys,   &job.ids,   &job.firsts, &job.partners,
                         &job.starts, &job.sizes, &job.walk};
    for (size_t i = 0; i < COUNT_OF(scratch); i++)
        tensor_release(scratch[i]);
    return done;
}
