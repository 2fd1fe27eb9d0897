#include "core/state/locks.h"

#include "core/base/digest.h"

/* The sums of the claims before some claim. */
typedef struct Earlier {
    Claim all, not_pending;
} Earlier;

void name_set_add(NameSet *set, int kind, const char *name) {
    uint64_t bit = digest_add((uint64_t)kind, text_of(name)) % (64 * COUNT_OF(set->words));
    set->words[bit / 64] |= (uint64_t)1 << bit % 64;
}

static bool conflicts(const Claim *a, const Claim *b) {
    uint64_t shared = 0;
    for (size_t i = 0; i < COUNT_OF(a->reads.words); i++)
        shared |= (a->writes.words[i] & b->reads.words[i]) |
                  ((a->reads.words[i] | a->writes.words[i]) & b->writes.words[i]);
    return shared != 0;
}

static void add_names(Claim *sum, const Claim *claim) {
    for (size_t i = 0; i < COUNT_OF(sum->reads.words); i++) {
        sum->reads.words[i] |= claim->reads.words[i];
        sum->writes.words[i] |= claim->writes.words[i];
    }
}

static void add_earlier(Earlier *earlier, const Claim *claim) {
    add_names(&earlier->all, claim);
    if (!claim->is_pending)
        add_names(&earlier->not_pending, claim);
}

static bool try_grant(Locks *locks, const Earlier *earlier, Claim *claim) {
    if (claim->is_granted)
        return false;
    if (claim->is_batched)
        return claim->is_granted = !conflicts(claim, &earlier->not_pending);
    if (locks->vacancies == 0 || conflicts(claim, &earlier->all))
        return false;
    locks->vacancies--;
    return claim->is_granted = true;
}

void locks_grant(Locks *locks) {
    Earlier earlier = {0};
    Claim *granted = NULL, **end = &granted;
    pthread_mutex_lock(&locks->lock);
    for (Claim *claim = locks->claims; claim; claim = claim->next) {
        if (try_grant(locks, &earlier, claim)) {
            *end = claim;
            end = &claim->next_granted;
        }
        add_earlier(&earlier, claim);
    }
    *end = NULL;
    pthread_mutex_unlock(&locks->lock);
    while (granted) {
        Claim *next = granted->next_granted; /* once told, its owner may free it */
        granted->on_grant(granted->context);
        granted = next;
    }
}

bool locks_are_in_use(Locks *locks) {
    pthread_mutex_lock(&locks->lock);
    bool are_in_use = locks->claims != NULL;
    pthread_mutex_unlock(&locks->lock);
    return are_in_use;
}

bool locks_claim(Locks *locks, Claim *claim) {
    Earlier earlier = {0};
    Claim **link = &locks->claims;
    pthread_mutex_lock(&locks->lock);
    for (; *link; link = &(*link)->next)
        add_earlier(&earlier, *link);
    *link = claim;
    claim->is_queued = true;
    bool is_granted = try_grant(locks, &earlier, claim);
    pthread_mutex_unlock(&locks->lock);
    return is_granted;
}

void locks_mark_pending(Locks *locks, Claim *claim) {
    pthread_mutex_lock(&locks->lock);
    claim->is_pending = true;
    pthread_mutex_unlock(&locks->lock);
}

void locks_release(Locks *locks, Claim *claim) {
    if (!claim->is_queued)
        return;
    pthread_mutex_lock(&locks->lock);
    Claim **link = &locks->claims;
    while (*link != claim)
        link = &(*link)->next;
    *link = claim->next;
    claim->is_queued = false;
    locks->vacancies += !claim->is_batched;
    pthread_mutex_unlock(&locks->lock);
    locks_grant(locks);
}
