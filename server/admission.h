/* Letting large requests in no faster than memory allows.
 *
 * If bodies alone could fill the budget, none would have room to be decoded. So each claims a
 * multiple of its length, and waits its turn until that much is unclaimed. It waits only here,
 * while it holds nothing, so no two can deadlock; and turns are taken in order, so a large one
 * cannot starve. */
#pragma once

#include "api/exchange.h"

#include <pthread.h>
#include <sys/queue.h>

typedef struct Ticket {
    Exchange *exchange;
    size_t length; /* of the body */
    void (*on_decided)(struct Ticket *ticket);

    size_t claim;
    double queued_at;
    STAILQ_ENTRY(Ticket) link;
} Ticket;

typedef struct Admission {
    pthread_mutex_t lock;
    STAILQ_HEAD(, Ticket) queue;
    size_t claimed;
    atomic_size_t waiting;
} Admission;

void admission_start(Admission *admission);

/* A request is decided once it has its body's buffer, or its task has failed. False if it must
 * wait. */
bool admission_try(Admission *admission, Ticket *ticket);

/* Queues it. Any thread, this one included, may then call `on_decided`. */
void admission_wait(Admission *admission, Ticket *ticket);

/* For a body of unknown length, which has reached `length` and so can no longer wait: claims more,
 * or fails its task. The last of any crowd is never refused. */
void admission_extend(Admission *admission, Ticket *ticket, size_t length);

/* Replaces a claim with what the request still holds: its answer, and at last nothing. */
void admission_settle(Admission *admission, Ticket *ticket, size_t bytes);

/* Admits those that now fit, and refuses those that have waited too long. Call it often. */
void admission_review(Admission *admission);
