/* A gate bounds how many requests use each mounted source at once. The rest wait on no thread, so a
 * source that stalls holds up only those that read it. */
#pragma once

#include "core/base/base.h"

#include <pthread.h>

enum { MAX_MOUNTS = 32, REQUESTS_PER_MOUNT = 32 };

typedef struct GateTicket {
    uint32_t mounts;                 /* a bit for each that it needs */
    void (*on_admit)(void *context); /* must not block */
    void *context;

    /* The gate's. */
    bool is_admitted;
    struct GateTicket *next;
} GateTicket;

/* Starts as {PTHREAD_MUTEX_INITIALIZER}. */
typedef struct Gate {
    pthread_mutex_t lock;
    size_t users[MAX_MOUNTS];
    GateTicket *waiting; /* oldest first */
} Gate;

/* True if the ticket is admitted at once. If not, whoever makes room calls `on_admit`. */
bool gate_enter(Gate *gate, GateTicket *ticket);

/* For a ticket that was admitted. */
void gate_leave(Gate *gate, GateTicket *ticket);
