#include "server/http/admission.h"

#include "core/base/clock.h"
#include "core/runtime/budget.h"

#include <assert.h>

#define SMALL (128 * KIB) /* a body or an answer up to this counts for nothing, and never waits */

/* In seconds. */
#define RESERVATION_LIFE 0.5
#define MAX_WAIT 5.0

enum {
    ROOM_FACTOR = 2, /* beside a body: its tensors, and an answer as long */
    MAX_WAITING = 1024,
};

typedef enum Verdict {
    DECIDED,
    AWAITS_RESERVATIONS, /* which soon end, so those behind it wait too and it cannot starve */
    AWAITS_MEMORY,       /* which may take long, so those behind it may pass */
} Verdict;

void admission_start(Admission *admission) {
    *admission = (Admission){.lock = PTHREAD_MUTEX_INITIALIZER};
    TAILQ_INIT(&admission->queue);
    TAILQ_INIT(&admission->reservations);
    TAILQ_INIT(&admission->squeezed);
}

static bool allocate_body(Ticket *ticket) {
    Exchange *exchange = ticket->exchange;
    exchange->request.body = buffer_new(&exchange->task, ticket->length);
    return exchange->request.body != NULL;
}

static void refuse(Ticket *ticket, const char *reason) {
    task_record_error(&ticket->exchange->task, ERROR_OVERLOADED, NULL,
                      "%s for memory, of which there is %s (--max-memory): try again shortly",
                      reason, size_label(budget_limit()).text);
}

/* For its body and its work together. */
static size_t wanted_by(const Ticket *ticket) {
    return min_size(saturating_multiply(ticket->length, 1 + ROOM_FACTOR), budget_limit());
}

/* The caller of each static function below holds the lock. */

static size_t left_by_others(const Admission *admission, const Ticket *ticket) {
    return budget_limit() - min_size(admission->held - ticket->held, budget_limit());
}

static void hold(Admission *admission, Ticket *ticket, size_t bytes) {
    admission->held += bytes - ticket->held;
    ticket->held = bytes;
}

static void reserve(Admission *admission, Ticket *ticket, size_t bytes) {
    assert(ticket->reserved == 0);
    admission->reserved += ticket->reserved = bytes;
    ticket->since = clock_seconds();
    if (bytes > 0)
        TAILQ_INSERT_TAIL(&admission->reservations, ticket, link);
}

static void end_reservation(Admission *admission, Ticket *ticket) {
    if (ticket->reserved > 0)
        TAILQ_REMOVE(&admission->reservations, ticket, link);
    admission->reserved -= ticket->reserved;
    ticket->reserved = 0;
}

static bool may_hold(const Admission *admission, const Ticket *ticket) {
    return ticket->length <= left_by_others(admission, ticket);
}

static void hold_body(Admission *admission, Ticket *ticket) {
    if (!ticket->is_squeezed && wanted_by(ticket) > left_by_others(admission, ticket)) {
        ticket->is_squeezed = true;
        TAILQ_INSERT_HEAD(&admission->squeezed, ticket, among_squeezed);
    }
    hold(admission, ticket, ticket->length);
}

static void end_squeeze(Admission *admission, Ticket *ticket) {
    if (ticket->is_squeezed)
        TAILQ_REMOVE(&admission->squeezed, ticket, among_squeezed);
    ticket->is_squeezed = false;
}

/* Squeezed uploads took room that others were counting on. For as long as a request waits for
 * memory, each call asks one more of them, since one that has stalled cannot hear it. */
static void ask_to_give_way(Admission *admission) {
    bool is_awaited = budget_is_awaited();
    for (Ticket *ticket = TAILQ_FIRST(&admission->squeezed); ticket;
         ticket = TAILQ_NEXT(ticket, among_squeezed))
        if (!atomic_exchange(&ticket->must_give_way, is_awaited) && is_awaited)
            return;
}

static bool allocate_body_if_free(Ticket *ticket) {
    Task *task = &ticket->exchange->task;
    if (budget_is_awaited())
        return false;
    if (allocate_body(ticket) || task->error.code != ERROR_OVERLOADED)
        return true;
    task_clear_error(task);
    return false;
}

/* `*room` is what it should then reserve. */
static Verdict decide(Admission *admission, Ticket *ticket, size_t *room) {
    *room = 0;
    if (!task_continues(&ticket->exchange->task))
        return DECIDED;
    if (!ticket->is_uploaded && !may_hold(admission, ticket))
        return AWAITS_MEMORY;
    size_t left = left_by_others(admission, ticket), share = min_size(wanted_by(ticket), left);
    if (share + admission->reserved > left)
        return AWAITS_RESERVATIONS;
    if (!ticket->is_uploaded) {
        if (!allocate_body_if_free(ticket))
            return AWAITS_MEMORY;
        hold_body(admission, ticket);
    }
    *room = share - min_size(share, ticket->length);
    return DECIDED;
}

/* Goes through the queue in order, and takes out the first that is decided. */
static Ticket *take_decided(Admission *admission) {
    bool is_blocked = false, is_short = false;
    double now = clock_seconds();
    Ticket *ticket = TAILQ_FIRST(&admission->queue);
    size_t room = 0;
    for (; ticket; ticket = TAILQ_NEXT(ticket, link)) {
        Verdict verdict = is_blocked ? AWAITS_RESERVATIONS : decide(admission, ticket, &room);
        if (verdict == DECIDED)
            break;
        if (!ticket->is_uploaded && now - ticket->since > MAX_WAIT) {
            refuse(ticket, "the request waited in vain");
            break;
        }
        is_blocked = verdict == AWAITS_RESERVATIONS;
        is_short |= verdict == AWAITS_MEMORY;
    }
    admission->is_short = is_short;
    if (ticket) {
        TAILQ_REMOVE(&admission->queue, ticket, link);
        admission->waiting--;
        reserve(admission, ticket, room);
    }
    return ticket;
}

/* False if it must wait. */
static bool decide_at_once(Admission *admission, Ticket *ticket) {
    size_t room;
    if (!TAILQ_EMPTY(&admission->queue) || decide(admission, ticket, &room) != DECIDED)
        return false;
    reserve(admission, ticket, room);
    return true;
}

/* Admits those that now fit, and refuses those that have waited too long. */
static void review_and_unlock(Admission *admission) {
    for (Ticket *ticket; (ticket = take_decided(admission));) {
        pthread_mutex_unlock(&admission->lock);
        ticket->on_decided(ticket);
        pthread_mutex_lock(&admission->lock);
    }
    pthread_mutex_unlock(&admission->lock);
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
    bool is_decided = decide_at_once(admission, ticket);
    pthread_mutex_unlock(&admission->lock);
    if (is_decided || admission->waiting < MAX_WAITING)
        return is_decided;
    refuse(ticket, "too many requests are waiting");
    return true;
}

void admission_receive(Admission *admission, Ticket *ticket, size_t length) {
    Task *task = &ticket->exchange->task;
    if (ticket->must_give_way)
        refuse(ticket, "the upload gave way to a request that was waiting");
    if (length <= max_size(ticket->length, SMALL) || task->failed ||
        !budget_could_fit(task, length - ticket->length))
        return;
    pthread_mutex_lock(&admission->lock);
    ticket->length = length;
    if (may_hold(admission, ticket))
        hold_body(admission, ticket);
    else
        refuse(ticket, "a chunked body cannot wait");
    pthread_mutex_unlock(&admission->lock);
}

bool admission_try_work(Admission *admission, Ticket *ticket) {
    if (ticket->held == 0)
        return true;
    pthread_mutex_lock(&admission->lock);
    ticket->is_uploaded = true;
    end_squeeze(admission, ticket);
    size_t room = ticket->reserved;
    end_reservation(admission, ticket);
    if (room > 0) /* anew, so that it lasts into the work */
        reserve(admission, ticket, room);
    bool is_decided = room > 0 || decide_at_once(admission, ticket);
    pthread_mutex_unlock(&admission->lock);
    return is_decided;
}

/* One that has its body goes first, since it frees memory. */
void admission_wait(Admission *admission, Ticket *ticket) {
    pthread_mutex_lock(&admission->lock);
    ticket->since = clock_seconds();
    Ticket *next = ticket->is_uploaded ? TAILQ_FIRST(&admission->queue) : NULL;
    while (next && next->is_uploaded)
        next = TAILQ_NEXT(next, link);
    if (next)
        TAILQ_INSERT_BEFORE(next, ticket, link);
    else
        TAILQ_INSERT_TAIL(&admission->queue, ticket, link);
    admission->waiting++;
    review_and_unlock(admission);
}

void admission_settle(Admission *admission, Ticket *ticket, size_t bytes) {
    size_t held = bytes > SMALL ? bytes : 0;
    if (held == 0 && ticket->held == 0)
        return;
    pthread_mutex_lock(&admission->lock);
    end_reservation(admission, ticket);
    hold(admission, ticket, held);
    end_squeeze(admission, ticket);
    review_and_unlock(admission);
}

void admission_tick(Admission *admission) {
    pthread_mutex_lock(&admission->lock);
    double lapsed = clock_seconds() - RESERVATION_LIFE;
    for (Ticket *first; (first = TAILQ_FIRST(&admission->reservations)) && first->since < lapsed;)
        end_reservation(admission, first);
    ask_to_give_way(admission);
    review_and_unlock(admission);
}
