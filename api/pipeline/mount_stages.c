/* The stages that give a request the arrays of mounted sources.
 *
 * They are opened before the store is read, so no snapshot or store thread waits for a network. The
 * transaction still reads the record of each name, which must not exist. */
#include "api/errors.h"
#include "api/pipeline/stages.h"

#include <stdlib.h>

static bool check_use(Exchange *exchange, const Item *item, const char *source) {
    if (item->is_written)
        return task_fail(&exchange->task, ERROR_FORBIDDEN, item->location,
                         "\"%s\" cannot be written or deleted: the name belongs to the source "
                         "\"%s\", which is read-only. Store the value under another name",
                         item->before.name, source);
    return !exchange->client || !exchange->client->is_watch ||
           task_fail(&exchange->task, ERROR_BAD_GRAPH, item->location,
                     "the source \"%s\" cannot be watched, as nothing tells of its changes: repeat "
                     "the run itself when you need a newer answer",
                     source);
}

static bool is_only_attribute(const Program *program, const char *name) {
    const VariableMention *mention =
        program ? name_map_find(&program->variables_by_name, name) : NULL;
    return mention && mention->is_attribute;
}

static int compare_names(const void *left, const void *right) {
    const MountedName *a = left, *b = right;
    return a->mount == b->mount ? strcmp(a->name, b->name) : a->mount < b->mount ? -1 : 1;
}

Lane if_any_mounted(Exchange *exchange) {
    return lane_if(exchange->service->mounts && exchange->transaction.items, LANE_ANY);
}

bool find_mounted_names(Exchange *exchange) {
    const Mounts *mounts = exchange->service->mounts;
    MountUse *use = &exchange->mount_use;
    size_t capacity = 0;
    for (const Item *item = exchange->transaction.items; item; item = item->next) {
        size_t mount = mount_of(mounts, item->before.name);
        if (mount == mounts->count || item->before.kind != RECORD_VARIABLE ||
            !(item->is_read || item->is_written))
            continue;
        if (!check_use(exchange, item, mounts->names[mount]) ||
            !(use->names = task_grow(&exchange->task, use->names, use->count, &capacity,
                                     sizeof *use->names)))
            return false;
        use->names[use->count++] =
            (MountedName){item->before.name, mount,
                          is_only_attribute(exchange->program.program, item->before.name)};
        use->ticket.mounts |= (uint32_t)1 << mount;
    }
    if (use->count > 0)
        qsort(use->names, use->count, sizeof *use->names, compare_names);
    for (MountedName *name = use->names; name && name < use->names + use->count; name++)
        transaction_variable(&exchange->transaction, name->name, NULL)->mounted = &name->found;
    return true;
}

Lane if_reading_mounts(Exchange *exchange) {
    return lane_if(exchange->mount_use.count > 0, LANE_COMPUTE);
}

static void resume(void *exchange) {
    exchange_submit(exchange, LANE_COMPUTE);
}

bool wait_for_mounts(Exchange *exchange) {
    GateTicket *ticket = &exchange->mount_use.ticket;
    ticket->on_admit = resume;
    ticket->context = exchange;
    return !gate_enter(&exchange->service->mounts->gate, ticket);
}

void leave_mounts(Exchange *exchange) {
    if (exchange->mount_use.ticket.is_admitted)
        gate_leave(&exchange->service->mounts->gate, &exchange->mount_use.ticket);
}

/* A chunk can change while all that describes it stays the same, so no answer has an ETag. */
bool open_mounted(Exchange *exchange) {
    Mounts *mounts = exchange->service->mounts;
    const MountUse *use = &exchange->mount_use;
    exchange->tagging = TAG_NOTHING;
    response_set_header(&exchange->response, "Cache-Control", "no-store");
    for (size_t start = 0, end = 0; start < use->count; start = end) {
        while (end < use->count && use->names[end].mount == use->names[start].mount)
            use->names[end++].found = (Mounted){0};
        if (!task_continues(&exchange->task) ||
            !mounts->open(mounts, &exchange->task, &use->names[start], end - start))
            return false;
    }
    return true;
}

Lane if_listing_mounts(Exchange *exchange) {
    return lane_if(exchange->service->mounts && exchange->mount_use.lists, LANE_COMPUTE);
}

bool list_mounts(Exchange *exchange) {
    Mounts *mounts = exchange->service->mounts;
    MountListing *listing = task_allocate(&exchange->task, 1, sizeof *listing);
    return (exchange->mount_use.listing = listing) &&
           mounts->list(mounts, &exchange->task, listing);
}
