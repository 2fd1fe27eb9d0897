#include "api/pipeline/gate.h"

#include <assert.h>

static bool needs(const GateTicket *ticket, size_t mount) {
    return (ticket->mounts >> mount & 1) != 0;
}

/* It takes a place at all of its mounts or at none, so it never keeps others from a healthy one. */
static bool try_admit(Gate *gate, GateTicket *ticket) {
    for (size_t i = 0; i < MAX_MOUNTS; i++)
        if (needs(ticket, i) && gate->users[i] == REQUESTS_PER_MOUNT)
            return false;
    for (size_t i = 0; i < MAX_MOUNTS; i++)
        gate->users[i] += needs(ticket, i);
    return ticket->is_admitted = true;
}

bool gate_enter(Gate *gate, GateTicket *ticket) {
    pthread_mutex_lock(&gate->lock);
    bool is_admitted = try_admit(gate, ticket);
    if (!is_admitted) {
        GateTicket **link = &gate->waiting;
        while (*link)
            link = &(*link)->next;
        ticket->next = NULL;
        *link = ticket;
    }
    pthread_mutex_unlock(&gate->lock);
    return is_admitted;
}

void gate_leave(Gate *gate, GateTicket *ticket) {
    assert(ticket->is_admitted);
    GateTicket *admitted = NULL;
    pthread_mutex_lock(&gate->lock);
    ticket->is_admitted = false;
    for (size_t i = 0; i < MAX_MOUNTS; i++)
        gate->users[i] -= needs(ticket, i);
    for (GateTicket **link = &gate->waiting, *other; (other = *link);) {
        if (try_admit(gate, other)) {
            *link = other->next;
            other->next = admitted;
            admitted = other;
        } else {
            link = &other->next;
        }
    }
    pthread_mutex_unlock(&gate->lock);
    while (admitted) {
        GateTicket *next = admitted->next; /* once told, its owner may free it */
        admitted->on_admit(admitted->context);
        admitted = next;
    }
}
