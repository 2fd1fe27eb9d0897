#include "core/state/locks.h"

#include "core/base/digest.h"

void name_set_add(NameSet *set, int kind, const char *name) {
    uint64_t bit = digest_add((uint64_t)kind, text_of(name)) % (64 * COUNT_OF(set->words));
    set->words[bit / 64] |= (uint64_t)1 << bit % 64;
}

/* Whether a claim conflicts with the sum of those before it, to which it is then added. */
static bool conflicts_then_joins(Claim *earlier, const Claim *claim) {
    uint64_t shared = 0;
    for (size_t i = 0; i < COUNT_OF(claim->reads.words); i++) {
        uint64_t reads = claim->reads.words[i], writes = claim->writes.words[i];
        shared |=
            (writes & earlier->reads.words[i]) | ((reads | writes) & earlier->writes.words[i]);
        earlier->reads.words[i] |= reads;
        earlier->writes.words[i] |= writes;
    }
    return shared != 0;
}

static bool try_grant(Locks *locks, Claim *earlier, Claim *claim) {
    if (conflicts_then_joins(earlier, claim) || claim->is_granted || locks->vacancies == 0)
        return false;
    locks->vacancies--;
    return claim->is_granted = true;
}

bool locks_claim(Locks *locks, Claim *claim) {
    Claim earlier = {0}, **link = &locks->claims;
    pthread_mutex_lock(&locks->lock);
    for (; *link; link = &(*link)->next)
        conflicts_then_joins(&earlier, *link);
    *link = claim;
    claim->is_queued = true;
    bool is_granted = try_grant(locks, &earlier, claim);
    pthread_mutex_unlock(&locks->lock);
    return is_granted;
}

void locks_release(Locks *locks, Claim *claim) {
    if (!claim->is_queued)
        return;
    Claim earlier = {0}, *granted = NULL;
    pthread_mutex_lock(&locks->lock);
    Claim **link = &locks->claims;
    while (*link != claim)
        link = &(*link)->next;
    *link = claim->next;
    claim->is_queued = false;
    locks->vacancies++;
    for (Claim *other = locks->claims; other; other = other->next) {
        if (try_grant(locks, &earlier, other)) {
            other->next_granted = granted;
            granted = other;
        }
    }
    pthread_mutex_unlock(&locks->lock);
    while (granted) {
        Claim *next = granted->next_granted; /* once told, its owner may free it */
        granted->on_grant(granted->context);
        granted = next;
    }
}
