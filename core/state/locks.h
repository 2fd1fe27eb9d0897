/* Locks on names. Each writing request claims at once all the names that it reads and writes, and
 * goes ahead when no earlier claim conflicts. So there is no deadlock, nobody starves, and no
 * thread waits. Requests that only read take no part: they have their snapshot. */
#pragma once

#include "core/base/base.h"

#include <pthread.h>

/* Names are hashed into bits. Two that share one only wait for each other needlessly. */
typedef struct NameSet {
    uint64_t words[16];
} NameSet;

typedef struct Claim {
    NameSet reads, writes;
    bool is_batched; /* it needs no vacancy, and does not wait for claims that are pending */
    void (*on_grant)(void *context); /* must not block */
    void *context;

    /* Under the lock. */
    struct Claim *next, *next_granted;
    bool is_queued, is_granted, is_pending;
} Claim;

typedef struct Locks {
    pthread_mutex_t lock;
    size_t vacancies; /* how many more claims may be granted at once */
    Claim *claims;    /* oldest first */
} Locks;

void name_set_add(NameSet *set, int kind, const char *name);

/* Whether any claim is held or waits. That may change at once. */
bool locks_are_in_use(Locks *locks);

/* True if the claim is granted at once. If not, whoever grants it calls `on_grant`. */
bool locks_claim(Locks *locks, Claim *claim);

/* For a claim that was granted, whose writes now only wait for their batch (batch.h). Follow it
 * with locks_grant, for which the claim need no longer exist. */
void locks_mark_pending(Locks *locks, Claim *claim);

/* Grants each claim that may now go ahead. */
void locks_grant(Locks *locks);

/* For a claim that was granted, or never made. */
void locks_release(Locks *locks, Claim *claim);
