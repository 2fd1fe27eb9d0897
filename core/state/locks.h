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
    void (*on_grant)(void *context); /* must not block */
    void *context;

    /* Under the lock. */
    struct Claim *next, *next_granted;
    bool is_queued, is_granted;
} Claim;

typedef struct Locks {
    pthread_mutex_t lock;
    size_t vacancies; /* how many more claims may be granted at once */
    Claim *claims;    /* oldest first */
} Locks;

void name_set_add(NameSet *set, int kind, const char *name);

/* True if the claim is granted at once. If not, whoever grants it calls `on_grant`. */
bool locks_claim(Locks *locks, Claim *claim);

/* For a claim that was granted, or never made. */
void locks_release(Locks *locks, Claim *claim);
