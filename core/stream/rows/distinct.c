/* Each block is numbered with the keys that are known put before it. Those are distinct, so they
 * keep their numbers, and a higher number is a new key. In the end the known keys alone are grouped
 * by the op's own rule, which gives each number its id. */
#include "core/stream/rows/distinct.h"

#include "core/drivers/group/missing.h"
#include "core/drivers/move/gather.h"
#include "core/runtime/budget.h"
#include "core/stream/calls.h"
#include "core/stream/folds/fold.h"
#include "core/stream/internal.h"

enum { KEYS, WITHIN, KEY_PARTS };
enum { IDS, FIRSTS };
enum { UNIQUE_KEYS, UNIQUE_IDS, UNIQUE_COUNTS };

enum { BYTES_FOR_KEY = 64 }; /* with what numbering a block takes for it */

typedef struct Distinct {
    Pass pass; /* first. Its inputs are the parts of the keys. */
    GroupKeys rule;
    CheckWithin *check_within;
    bool equal_nan;
    bool has_too_many;

    /* For each key, in the order that they were first seen. */
    Tensor *known[KEY_PARTS];
    Tensor *firsts, *counts;
    Tensor *ids; /* in the end. With no elements, each id is the number. */
} Distinct;

static size_t count_known(const Distinct *self) {
    return tensor_count(self->known[KEYS]);
}

/* The strings of `joined` are borrowed. */
static bool join(Task *task, const Tensor *head, const Tensor *tail, Tensor *joined) {
    *joined = (Tensor){tail->dtype, {1, {head->shape.dims[0] + tail->shape.dims[0]}}};
    if (!tensor_allocate(task, joined))
        return false;
    if (head->data)
        memcpy(joined->data, head->data, tensor_bytes(head));
    memcpy(tensor_at(joined, tensor_count(head)), tail->data, tensor_bytes(tail));
    return true;
}

/* The known keys and then those of a block, with their numbers and where each first stands. */
typedef struct Numbered {
    Tensor keys[KEY_PARTS], numbers, firsts;
} Numbered;

static bool number_block(const Distinct *self, const Tensor *blocks, Numbered *numbered) {
    Task *task = self->pass.call->task;
    Tensor *keys = numbered->keys;
    GroupKeys as_seen = {keys, self->rule.within ? &keys[WITHIN] : NULL, .keeps_missing = true};
    return join(task, self->known[KEYS], &blocks[KEYS], &keys[KEYS]) &&
           (!as_seen.within || join(task, self->known[WITHIN], &blocks[WITHIN], &keys[WITHIN])) &&
           find_groups(task, &as_seen, &numbered->numbers, &numbered->firsts);
}

static void numbered_release(Numbered *numbered) {
    tensor_release(&numbered->keys[KEYS]);
    tensor_release(&numbered->keys[WITHIN]);
    tensor_release(&numbered->numbers);
    tensor_release(&numbered->firsts);
}

/* Looking keys up */

typedef struct LazyIds {
    LazyOutput base;
    const Distinct *distinct;
    int64_t groups;
} LazyIds;

static bool renumber(const Distinct *self, const Numbered *numbered, Tensor *block) {
    Task *task = self->pass.call->task;
    if (tensor_count(&numbered->firsts) > count_known(self))
        return fail_changed_between_passes(task);
    if (!tensor_allocate(task, block))
        return false;
    const int64_t *numbers = tensor_at(&numbered->numbers, count_known(self));
    const int64_t *final = self->ids->data;
    int64_t *ids = block->data;
    for (size_t i = 0, count = tensor_count(block); i < count; i++)
        ids[i] = numbers[i] < 0 || !final ? numbers[i] : final[numbers[i]];
    return true;
}

static bool read_ids(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    (void)task;
    const Distinct *self = ((LazyIds *)lazy)->distinct;
    Streamer *streamer = self->pass.call->streamer;
    Tensor blocks[KEY_PARTS] = {0};
    Numbered numbered = {0};
    bool done =
        (!self->rule.within || stream_read(streamer, self->rule.within, region, &blocks[WITHIN])) &&
        stream_read(streamer, self->rule.keys, region, &blocks[KEYS]) &&
        number_block(self, blocks, &numbered) && renumber(self, &numbered, block);
    numbered_release(&numbered);
    tensor_release(&blocks[KEYS]);
    tensor_release(&blocks[WITHIN]);
    return done;
}

static void expect_ids(Lazy *lazy, Task *task, const Region *region) {
    const Distinct *self = ((LazyIds *)lazy)->distinct;
    region_expect(task, self->rule.keys, region);
    if (self->rule.within)
        region_expect(task, self->rule.within, region);
}

int64_t known_group_count(const Tensor *ids) {
    return ids->lazy && ids->lazy->read == read_ids ? ((LazyIds *)ids->lazy)->groups : UNKNOWN;
}

static bool give_ids(const Distinct *self, size_t output, size_t groups) {
    LazyIds *ids = stream_lazy_output(self->pass.call, output, sizeof *ids);
    if (!ids)
        return false;
    *ids = (LazyIds){ids->base, self, (int64_t)groups};
    ids->base.lazy.read = read_ids;
    ids->base.lazy.expect = expect_ids;
    if (self->rule.keys->lazy)
        ids->base.lazy.tiling = self->rule.keys->lazy->tiling;
    return true;
}

/* Collecting keys */

/* The keys may borrow the strings of those that were known. */
static bool keep_keys(Task *task, const Tensor *keys, const Tensor *firsts, Tensor *known) {
    Tensor old = *known;
    *known = (Tensor){keys->dtype, firsts->shape};
    bool done = gather_positions(task, keys, 0, 1, firsts, known) &&
                (known->dtype != DTYPE_STRING || tensor_own_strings(task, known));
    tensor_release(&old);
    return done;
}

static bool lengthen(Task *task, Tensor *list, const Shape *shape) {
    Tensor old = *list;
    *list = (Tensor){DTYPE_INT64, *shape};
    bool done = tensor_allocate_zeros(task, list);
    if (done && old.data)
        memcpy(list->data, old.data, tensor_bytes(&old));
    tensor_release(&old);
    return done;
}

/* The block starts at the row `start`. */
static bool add_new_keys(Distinct *self, const Numbered *numbered, int64_t start) {
    Task *task = self->pass.call->task;
    const Tensor *firsts = &numbered->firsts;
    size_t old = count_known(self);
    if (!lengthen(task, self->firsts, &firsts->shape) ||
        !lengthen(task, self->counts, &firsts->shape))
        return false;
    for (size_t i = old; i < tensor_count(firsts); i++)
        ((int64_t *)self->firsts->data)[i] = start + tensor_index(firsts, i) - (int64_t)old;
    return keep_keys(task, &numbered->keys[KEYS], firsts, self->known[KEYS]) &&
           (!self->rule.within ||
            keep_keys(task, &numbered->keys[WITHIN], firsts, self->known[WITHIN]));
}

/* With too many, only running in memory is left, which is refused at once if it cannot fit. */
static bool check_room(Distinct *self) {
    const Tensor *keys = self->rule.keys, *known = self->known[KEYS];
    const Buffer *strings = known->buffer ? known->buffer->strings : NULL;
    self->has_too_many =
        !stream_can_keep(count_known(self) * BYTES_FOR_KEY + (strings ? strings->size : 0), 1);
    size_t for_each_row = dtype_size(keys->dtype) + sizeof(int64_t);
    if (!self->has_too_many || tensor_count(keys) <= budget_limit() / for_each_row)
        return true;
    task_fail(self->pass.call->task, ERROR_TOO_LARGE, NULL,
              "it has found %zu distinct keys, which are more than --max-memory has room for",
              count_known(self));
    return blame_size_on(self->pass.call->task, self->pass.call->op);
}

static bool collect_keys(Pass *pass, const Region *region, const Tensor *blocks) {
    Distinct *self = (Distinct *)pass;
    if (self->rule.within && !self->check_within(pass->call, &blocks[WITHIN]))
        return false;
    if (self->has_too_many)
        return true;
    size_t old = count_known(self);
    Numbered numbered = {0};
    bool done = number_block(self, blocks, &numbered) &&
                (tensor_count(&numbered.firsts) == old ||
                 add_new_keys(self, &numbered, region->axes->start));
    const int64_t *numbers = numbered.numbers.data;
    int64_t *counts = self->counts->data;
    for (size_t i = old, end = tensor_count(&numbered.numbers); done && i < end; i++)
        if (numbers[i] >= 0)
            counts[numbers[i]]++;
    numbered_release(&numbered);
    return done && check_room(self);
}

static Distinct *collect(Call *call, const GroupKeys *rule, bool (*finish)(Pass *)) {
    Distinct *self = task_allocate_raw(call->task, sizeof *self);
    if (!self)
        return NULL;
    Cut cut = usual_folding_cut(rule->keys);
    *self = (Distinct){{call, {rule->keys, rule->within}, cut, collect_keys, finish}, *rule};
    Tensor **lists[] = {&self->known[KEYS], &self->known[WITHIN], &self->firsts, &self->counts,
                        &self->ids};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (!(*lists[i] = stream_hold(call->streamer)))
            return NULL;
        **lists[i] = (Tensor){i == KEYS ? call->dtype : DTYPE_INT64, {1}};
    }
    stream_queue(&self->pass);
    return self;
}

static bool finish_group_ids(Pass *pass) {
    Distinct *self = (Distinct *)pass;
    if (self->has_too_many)
        return stream_in_memory(pass->call);
    Tensor *firsts = &pass->call->outputs[FIRSTS];
    if (!find_groups(pass->call->task,
                     &(GroupKeys){self->known[KEYS], self->rule.within ? self->known[WITHIN] : NULL,
                                  self->rule.is_sorted, self->rule.keeps_missing},
                     self->ids, firsts))
        return false;
    for (size_t i = 0; i < tensor_count(firsts); i++)
        ((int64_t *)firsts->data)[i] = tensor_index(self->firsts, (size_t)tensor_index(firsts, i));
    return give_ids(self, IDS, tensor_count(firsts));
}

bool stream_group_ids(Call *call, const GroupKeys *keys, CheckWithin *check_within) {
    Distinct *self = collect(call, keys, finish_group_ids);
    if (self)
        self->check_within = check_within;
    return self != NULL;
}

static bool has_nan(const Tensor *keys) {
    for (size_t i = 0; keys->dtype != DTYPE_STRING && i < tensor_count(keys); i++)
        if (element_is_missing(keys, i))
            return true;
    return false;
}

static bool finish_unique(Pass *pass) {
    Distinct *self = (Distinct *)pass;
    Call *call = pass->call;
    if (self->has_too_many || (!self->equal_nan && has_nan(self->known[KEYS])))
        return stream_in_memory(call);
    call->outputs[UNIQUE_KEYS] = tensor_share(self->known[KEYS]);
    call->outputs[UNIQUE_COUNTS] = tensor_share(self->counts);
    return give_ids(self, UNIQUE_IDS, count_known(self));
}

bool stream_unique(Call *call, bool equal_nan) {
    Distinct *self = collect(call, &(GroupKeys){call_tensor(call, KEYS)}, finish_unique);
    if (self)
        self->equal_nan = equal_nan;
    return self != NULL;
}
