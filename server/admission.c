#include "server/admission.h"

#include "core/budget.h"
#include "core/clock.h"

#define SMALL (128 * KIB) /* a body or an answer up to this claims nothing, and never waits */

enum {
    CLAIM_FACTOR = 3, /* the body, its tensors, and an answer as long */
    MOST_WAITING = 1024,
    LONGEST_WAIT = 5, /* seconds */
};

void admission_start(Admission *admission) {
    *admission = (Admission){.lock = PTHREAD_MUTEX_INITIALIZER};
    STAILQ_INIT(&admission->queue);
}

static bool allocate_body(Ticket *ticket) {
    Exchange *exchange = ticket->exchange;
    exchange->request.body = buffer_new(&exchange->task, ticket->length);
    return exchange->request.body != NULL;
}

static size_t claim_for(size_t length) {
    return min_size(saturating_multiply(length, CLAIM_FACTOR), budget_limit());
}

/* The caller holds the lock. */
static bool decide(Admission *admission, Ticket *ticket) {
    Task *task = &ticket->exchange->task;
    size_t claim = claim_for(ticket->length);
    if (!task_continues(task))
        return true;
    if (admission->claimed + claim > budget_limit() || budget_is_awaited())
        return false;
    if (allocate_body(ticket)) {
        admission->claimed += ticket->claim = claim;
        return true;
    }
    if (task->error.code != ERROR_OVERLOADED)
        return true;
    task_clear_error(task);
    return false;
}

static void refuse(Ticket *ticket, const char *reason) {
    task_record_error(&ticket->exchange->task, ERROR_OVERLOADED, NULL,
                      "%s for memory, of which there is %s (--max-memory): try again shortly",
                      reason, size_label(budget_limit()).text);
}

bool admission_try(Admission *admission, Ticket *ticket) {
    if (ticket->length <= SMALL) {
        if (ticket->length > 0)
            allocate_body(ticket);
        return true;
    }
    if (!budget_could_fit(&ticket->exchange->task, ticket->length))
        return true;
    pthread_mutex_lock(&admission->lock);
    bool is_decided = STAILQ_EMPTY(&admission->queue) && decide(admission, ticket);
    pthread_mutex_unlock(&admission->lock);
    if (is_decided || admission->waiting < MOST_WAITING)
        return is_decided;
    refuse(ticket, "too many requests are waiting");
    return true;
}

void admission_wait(Admission *admission, Ticket *ticket) {
    ticket->queued_at = clock_seconds();
    pthread_mutex_lock(&admission->lock);
    STAILQ_INSERT_TAIL(&admission->queue, ticket, link);
    admission->waiting++;
    pthread_mutex_unlock(&admission->lock);
    admission_review(admission);
}

void admission_extend(Admission *admission, Ticket *ticket, size_t length) {
    size_t claim = length > SMALL ? claim_for(length) : 0;
    if (claim <= ticket->claim || ticket->exchange->task.failed)
        return;
    pthread_mutex_lock(&admission->lock);
    admission->claimed -= ticket->claim;
    ticket->claim = admission->claimed + claim <= budget_limit() ? claim : 0;
    admission->claimed += ticket->claim;
    pthread_mutex_unlock(&admission->lock);
    if (ticket->claim == 0)
        refuse(ticket, "a chunked body cannot wait");
}

void admission_settle(Admission *admission, Ticket *ticket, size_t bytes) {
    size_t claim = bytes > SMALL ? bytes : 0;
    if (claim == ticket->claim)
        return;
    pthread_mutex_lock(&admission->lock);
    admission->claimed += claim - ticket->claim;
    ticket->claim = claim;
    pthread_mutex_unlock(&admission->lock);
    admission_review(admission);
}

static Ticket *take_decided(Admission *admission) {
    pthread_mutex_lock(&admission->lock);
    Ticket *first = STAILQ_FIRST(&admission->queue);
    bool is_decided = first && decide(admission, first);
    if (first && !is_decided && clock_seconds() - first->queued_at > LONGEST_WAIT) {
        refuse(first, "the request waited in vain");
        is_decided = true;
    }
    if (is_decided) {
        STAILQ_REMOVE_HEAD(&admission->queue, link);
        admission->waiting--;
    }
    pthread_mutex_unlock(&admission->lock);
    return is_decided ? first : NULL;
}

void admission_review(Admission *admission) {
    for (Ticket *ticket; admission->waiting > 0 && (ticket = take_decided(admission));)
        ticket->on_decided(ticket);
}
