/* Letting large requests in no faster than memory allows.
 *
 * If bodies alone could fill the budget, none would have room to be decoded. So beside its body,
 * each request reserves room to work in, and waits its turn until that is free. A reservation is
 * only an estimate, so it lapses after half a second. From then on a slow upload or a long run
 * counts for what it holds, and others go ahead beside it. A request whose upload outlasts its
 * reservation takes a new one before it works.
 *
 * Nothing can deadlock: a request that holds a body waits only for reservations, and all lapse. */
#pragma once

#include "api/pipeline/exchange.h"

#include <pthread.h>
#include <sys/queue.h>

typedef struct Ticket {
    Exchange *exchange;
    size_t length; /* of the body, or of what has come of a chunked one */
    void (*on_decided)(struct Ticket *ticket);

    /* The admission's. Only the request's own thread, or the queue, changes the first two. */
    size_t held; /* its body, and then its answer, if that is large */
    bool is_uploaded;
    atomic_bool must_give_way; /* unless it is uploaded */

    /* Under the lock. */
    size_t reserved;
    double since;             /* when it was queued, or made its reservation */
    TAILQ_ENTRY(Ticket) link; /* in `queue` or `reservations`, or in neither */
    bool is_squeezed;
    TAILQ_ENTRY(Ticket) among_squeezed;
} Ticket;

typedef struct Admission {
    pthread_mutex_t lock;
    TAILQ_HEAD(, Ticket) queue, reservations; /* oldest first */
    size_t held, reserved;
    /* Uploads that were let in with less room to work in than they should have, because others hold
     * the rest. They may well need no more. The youngest is first. */
    TAILQ_HEAD(, Ticket) squeezed;

    /* These may be read without the lock. */
    atomic_size_t waiting;
    atomic_bool is_short; /* a request waits for memory that is really in use */
} Admission;

void admission_start(Admission *admission);

/* A request is decided once it has its body's buffer, or its task has failed. False if it must
 * wait. */
bool admission_try(Admission *admission, Ticket *ticket);

/* Call it as the body comes, with its `length` so far. It cannot wait now, so its task fails if it
 * is chunked and has no room, or must give way. */
void admission_receive(Admission *admission, Ticket *ticket, size_t length);

/* For a request whose body is whole. False if it must wait for room to work in. */
bool admission_try_work(Admission *admission, Ticket *ticket);

/* Queues one that must wait. Any thread, this one included, may then call `on_decided`. */
void admission_wait(Admission *admission, Ticket *ticket);

/* From now on the request holds only `bytes`: its answer, and at last nothing. */
void admission_settle(Admission *admission, Ticket *ticket, size_t bytes);

/* Lets reservations lapse, and waiting requests in or out. Call it about ten times a second. */
void admission_tick(Admission *admission);
