/* Committing a batch: locking its names, checking what each member read, and saving the changes of
 * those that read right. The batch has a task of its own, so that no member's end is another's. */
#include "core/state/transaction.h"

#include <assert.h>
#include <math.h>

/* A record that members use. */
typedef struct Target {
    Record record; /* the store's, and then that of the last change */
    Use *use;
    Item **changes; /* of the members that are accepted, in order */
    size_t count, capacity;
} Target;

typedef struct Batch {
    Task task;
    Transaction *const *members;
    size_t member_count;
    NameMap by_name[RECORD_IDEMPOTENCY + 1]; /* the targets of each kind */
    Target *targets;
    Use *uses; /* one for each target, and then one for `deleted` */
    size_t target_count;
    Record deleted;
} Batch;

static Target *target_of(const Batch *batch, const Item *item) {
    return name_map_find(&batch->by_name[item->before.kind], item->before.name);
}

static bool add_use(Batch *batch, const Item *item) {
    Target *target = target_of(batch, item);
    if (!target) {
        size_t at = batch->target_count++;
        target = &batch->targets[at];
        *target = (Target){{item->before.kind, item->before.name}, &batch->uses[at]};
        target->use->record = &target->record;
        if (!name_map_add(&batch->task, &batch->by_name[item->before.kind], item->before.name,
                          target))
            return false;
    }
    target->use->is_written |= item->is_written;
    return true;
}

static bool list_targets(Batch *batch) {
    size_t most = min_size(batch->member_count * MAX_MEMBER_NAMES, MAX_BATCH_NAMES);
    if (!(batch->targets = task_allocate_raw(&batch->task, most * sizeof(Target))) ||
        !(batch->uses = task_allocate(&batch->task, most + 1, sizeof(Use))))
        return false;
    for (size_t i = 0; i < batch->member_count; i++)
        for (const Item *item = batch->members[i]->items; item; item = item->next)
            if (item_is_used(item) && !add_use(batch, item))
                return false;
    batch->uses[batch->target_count].record = &batch->deleted;
    return true;
}

/* To wait for one name would hold up the writers of all the others, so the locks are only tried. */
static bool lock_and_read(Batch *batch, Session *session) {
    const Store *store = session->store;
    return (!store->try_locks || store->try_locks(session, batch->uses, batch->target_count)) &&
           store->get_records(session, batch->uses, batch->target_count + 1);
}

/* A name that is still free may have been made and deleted since, with a higher version. */
static bool is_current(const Batch *batch, const Item *item) {
    const Target *target = target_of(batch, item);
    const Record *read = &item->before;
    bool creates = item->is_written && !read->version && read->kind != RECORD_IDEMPOTENCY;
    return !target->use->is_busy && read->version == target->record.version &&
           read->token == target->record.token &&
           (!creates || item->after.version > batch->deleted.version);
}

static bool may_accept(const Batch *batch, const Transaction *member) {
    for (const Item *item = member->items; item; item = item->next)
        if (item_is_used(item) && !is_current(batch, item))
            return false;
    return task_continues(member->task);
}

static bool accept(Batch *batch, const Transaction *member) {
    for (Item *item = member->items; item; item = item->next) {
        if (item->change == UNCHANGED)
            continue;
        assert(item->change != DELETED);
        Target *target = target_of(batch, item);
        target->changes = task_grow(&batch->task, target->changes, target->count, &target->capacity,
                                    sizeof(Item *));
        if (!target->changes)
            return false;
        target->changes[target->count++] = item;
        target->record = item->after;
    }
    return true;
}

static bool save_target(Session *session, const Target *target) {
    return target->count == 0 || ((target->record.kind != RECORD_VARIABLE ||
                                   variable_save_all(session, target->changes, target->count)) &&
                                  session->store->put_record(session, &target->record));
}

/* Also false if no member is accepted, which leaves nothing to commit. */
static bool save(Batch *batch, Session *session, bool *is_accepted) {
    size_t accepted = 0;
    for (size_t i = 0; i < batch->member_count; i++) {
        accepted += is_accepted[i] = may_accept(batch, batch->members[i]);
        if (is_accepted[i] && !accept(batch, batch->members[i]))
            return false;
    }
    if (accepted == 0 || !expire_idempotency_records_for(session, accepted))
        return false;
    for (size_t i = 0; i < batch->target_count; i++)
        if (!save_target(session, &batch->targets[i]))
            return false;
    return true;
}

static bool save_and_commit(Batch *batch, Store *store, bool *is_accepted) {
    if (!list_targets(batch))
        return false;
    Session *session = store->begin_locking ? store->begin_locking(store, &batch->task, NULL, 0)
                                            : store->begin(store, &batch->task, true);
    if (!session)
        return false;
    if (lock_and_read(batch, session) && save(batch, session, is_accepted))
        return store->commit(session);
    store->abort(session);
    return false;
}

/* It has as long as its youngest member. */
static void start_task(Batch *batch) {
    const Task *first = batch->members[0]->task;
    batch->task =
        (Task){.started = first->started, .timeout = first->timeout, .allowance = first->allowance};
    for (size_t i = 1; i < batch->member_count; i++)
        batch->task.started = fmax(batch->task.started, batch->members[i]->task->started);
}

void batch_commit(Store *store, Transaction *const *members, size_t count) {
    assert(count > 0 && count <= MAX_BATCH_MEMBERS);
    Batch batch = {.members = members, .member_count = count, .deleted = DELETED_VERSION};
    bool is_accepted[MAX_BATCH_MEMBERS] = {0};
    start_task(&batch);
    bool is_durable = save_and_commit(&batch, store, is_accepted);
    const Error *error = &batch.task.error;
    for (size_t i = 0; i < count; i++) {
        if (is_accepted[i] && error->code == ERROR_OUTCOME_UNKNOWN)
            task_record_error(members[i]->task, error->code, NULL, "%s", error->detail);
        members[i]->batch.is_tentative =
            !members[i]->task->failed && !(is_accepted[i] && is_durable);
    }
    task_finish(&batch.task);
}
