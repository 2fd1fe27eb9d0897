/* What a run holds while it streams, and its memory of the latest blocks. */
#include "core/runtime/budget.h"
#include "core/stream/internal.h"

enum { KEPT_SHARE = 8 }; /* of the budget, for one result */

size_t forced_kept_size;

Streamer *streamer_start(Task *task) {
    Streamer *streamer = task_allocate(task, 1, sizeof *streamer);
    if (streamer)
        streamer->task = task;
    return streamer;
}

void forget_blocks(Streamer *streamer) {
    for (Memo *memo = streamer->memos; memo < streamer->memos + MEMOS; memo++) {
        tensor_release(&memo->block);
        memo->lazy = NULL;
        memo->used = 0;
    }
    for (Strip *strip = streamer->strips; strip < streamer->strips + STRIPS; strip++) {
        tensor_release(&strip->block);
        *strip = (Strip){0};
    }
}

bool fail_changed_between_passes(Task *task) {
    return task_fail(task, ERROR_SOURCE_UNAVAILABLE, NULL,
                     "a source changed while it was read: send the request again");
}

void streamer_finish(Streamer *streamer) {
    if (!streamer)
        return;
    forget_blocks(streamer);
    for (; streamer->held; streamer->held = streamer->held->next)
        tensor_release(&streamer->held->tensor);
    for (; streamer->calls; streamer->calls = streamer->calls->next)
        kept_call_release(streamer->calls);
}

Tensor *stream_hold(Streamer *streamer) {
    HeldTensor *held = task_allocate(streamer->task, 1, sizeof *held);
    if (!held)
        return NULL;
    held->next = streamer->held;
    streamer->held = held;
    return &held->tensor;
}

size_t kept_size(void) {
    return forced_kept_size ? forced_kept_size : budget_limit() / KEPT_SHARE;
}

bool stream_can_keep(size_t elements, size_t bytes_each) {
    return saturating_multiply(elements, bytes_each) <= kept_size();
}

/* The tensor's own memo, or else the one that was used longest ago. */
static Memo *memo_for(Streamer *streamer, const Lazy *lazy) {
    Memo *oldest = streamer->memos;
    for (Memo *memo = streamer->memos; memo < streamer->memos + MEMOS; memo++) {
        if (memo->lazy == lazy)
            return memo;
        oldest = memo->used < oldest->used ? memo : oldest;
    }
    return oldest;
}

static void remember(Streamer *streamer, const Lazy *lazy, const Region *region,
                     const Tensor *block) {
    Memo *memo = memo_for(streamer, lazy);
    tensor_release(&memo->block);
    *memo = (Memo){lazy, *region, tensor_share(block), ++streamer->uses};
}

bool stream_read(Streamer *streamer, const Tensor *tensor, const Region *region, Tensor *block) {
    const Lazy *lazy = tensor->lazy;
    size_t count = region_count(region);
    if (!lazy || lazy->readers < 2 || count == 0 || count > max_read_elements())
        return region_read(streamer->task, tensor, region, block);
    Memo *memo = memo_for(streamer, lazy);
    Region located;
    if (memo->lazy == lazy && region_locate(&memo->region, region, &located)) {
        memo->used = ++streamer->uses;
        return region_read(streamer->task, &memo->block, &located, block);
    }
    if (memo->lazy == lazy) { /* so that its next block can have the memory */
        tensor_release(&memo->block);
        *memo = (Memo){0};
    }
    if (!region_read(streamer->task, tensor, region, block))
        return false;
    remember(streamer, lazy, region, block);
    return true;
}

void stream_expect(Streamer *streamer, const Tensor *tensor, const Region *region) {
    region_expect(streamer->task, tensor, region);
}

bool stream_load(Streamer *streamer, Tensor *tensor) {
    bool done = lazy_load(streamer->task, tensor, false);
    forget_blocks(streamer);
    return done;
}
