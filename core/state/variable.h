/* A variable as one request sees it: its value from before, and the writes staged on top. */
#pragma once

#include "core/runtime/name_map.h"
#include "core/state/mounted.h"
#include "core/state/update.h"
#include "core/state/variable_cache.h"
#include "core/tensor/lazy.h"

/* One that is UPDATED may have been appended to as well. */
typedef enum Change { UNCHANGED, REPLACED, APPENDED, UPDATED, DELETED } Change;

/* A record that a request uses. */
typedef struct Item {
    Record before, after;     /* `after` has its version and token once the transaction is open */
    const Location *location; /* where it was first named */
    bool is_read, is_written;
    bool is_pending; /* `before` is of a write that waits for its batch (batch.h) */
    Change change;
    struct Item *next;
} Item;

static inline bool item_is_used(const Item *item) {
    return item->is_read || item->is_written;
}

typedef struct Variables {
    struct Variable *items;
    size_t count;
} Variables;

/* A tensor or a table, or one column of a table. */
typedef struct Variable {
    Item item;        /* first, so that the Item * of a RECORD_VARIABLE is a Variable * */
    Head head;        /* from before; its tensor has elements once they are loaded whole */
    uint64_t epoch;   /* of the session that read it */
    size_t counted;   /* bytes of the cache's, among what the request holds */
    bool needs_value; /* a write builds on the stored elements */

    const Mounted *mounted; /* if the name belongs to a source, and not to the store */

    struct Transaction *transaction; /* that read it */
    Lazy lazy;                       /* reads the stored elements, once it is needed */

    /* After the writes so far. `now` has elements, unless nothing but appends and updates have
     * happened and nobody wants them. */
    bool exists;
    Tensor now;
    Tensor appended;               /* the rows added to the stored ones */
    Update *updates, *last_update; /* to be made in order, after those are added */

    /* Only for a table: see stored_table.h. */
    Variables columns; /* in the order of `head.columns` */
    NameMap columns_by_name;
    bool is_written_as_table; /* which a tensor then refuses, as a table refuses any other write */
    Columns layout_now;       /* after the write, what `head.columns` will be */
    Variables columns_now;
    bool is_rewritten; /* an append widens a column, whose head then has the converted elements */

    /* Only for a column. */
    const char *table_name;
    Tensor offered; /* to a program. It has no dtype until then. */
} Variable;

/* NULL if it is some other record. */
static inline Variable *as_variable(Item *item) {
    return item->before.kind == RECORD_VARIABLE ? (Variable *)item : NULL;
}

/* For one that is not replaced: the position in the stream of the first element of `now`. */
static inline int64_t variable_first_now(const Variable *variable) {
    size_t appended = variable->item.change == UNCHANGED ? 0 : tensor_count(&variable->appended);
    return head_stop(&variable->head) + (int64_t)appended - (int64_t)tensor_count(&variable->now);
}

static inline Stream elements_of(const Variable *variable) {
    return (Stream){variable->item.before.name, STREAM_ELEMENTS};
}

/* Whose streams hold the elements: a table's columns, from before or now, or else the variable. */
static inline Variables holders_of(Variable *variable, Variables columns) {
    return columns.count > 0 ? columns : (Variables){variable, 1};
}

/* variable_load.c: whether the cache has all its elements. The caller releases `cached` anyway. */
bool variable_look_up(Cache *cache, const Variable *variable, Cached *cached);

/* variable_load.c: true if `head` has its elements, or the cache could give it them. variable_load
 * then takes only the task from its session. */
bool variable_find_in_memory(Cache *cache, Variable *variable);

/* variable_load.c: as variable_load, but with no session. That the cache lacks some of the elements
 * is false, and no error. */
bool variable_load_from_memory(Task *task, Cache *cache, Variable *variable);

/* variable_load.c: gives `head` its elements, from the cache where it can. */
bool variable_load(Session *session, Cache *cache, Variable *variable);

/* variable_load.c: as variable_load, if the cache has most of it. If not, that is no error. */
bool variable_catch_up(Session *session, Cache *cache, Variable *variable);

/* variable_refresh.c: while it is being loaded, brings what the cache had of it up to its
 * generation. It leaves `cached` as it is if that cannot be done, which is no error. */
bool variable_refresh(Session *session, Cache *cache, const Variable *variable, Cached *cached);

/* variable_load.c: lets go of its tensors. */
void variable_release(Task *task, Variable *variable);

/* variable_lazy.c: what a dense tensor may take, for a record does not say how long strings are. */
size_t guess_bytes(DType dtype, const Shape *shape);

/* variable_lazy.c: these follow from the budget alone. What is small is never lazy. */
bool is_small_to_load(DType dtype, const Shape *shape);
bool is_too_large_to_load(DType dtype, const Shape *shape);
bool variable_is_small(const Variable *variable);

/* variable_lazy.c: gives the variable to a request, lazy or with its elements, as its transaction
 * takes it. Once that is loaded there is no session, and this needs a compute thread. */
bool variable_offer(Session *session, Variable *variable, Tensor *offered);

/* variable_lazy.c: whether it would be offered with its elements, and with no wait for them. */
bool variable_is_at_hand(Variable *variable);

/* variable_lazy.c: as variable_load, on a compute thread, once its transaction is loaded. */
bool variable_load_late(Variable *variable);

/* variable_lazy.c: as Lazy.read, but through a session that is open. */
bool variable_read_region(Session *session, Variable *variable, const Region *region,
                          Tensor *block);

/* variable_save.c: the bytes of the strings that a change stores, if it is no delete. */
size_t variable_text_written(Variable *variable);

/* variable_save.c: checks such a change's size, and sets the value of the record `after`. */
bool variable_encode_record(Task *task, Variable *variable);

/* variable_save.c: writes the change to the chunks. */
bool variable_save(Session *session, Variable *variable);

/* variable_save.c: tells the cache, once that is committed or pending. */
void variable_publish(Cache *cache, Variable *variable);

/* variable_save.c: takes back the elements of a pending change that came to nothing, or the cache
 * would turn away the stored ones as older. A copy from before stays, to catch up. */
void variable_retract(Cache *cache, Variable *variable);
