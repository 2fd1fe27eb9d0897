/* One bearer key: what it allows, and how much of that its clients are using.
 *
 * What it allows never changes. A reload that alters its line makes a new key and revokes this one,
 * which lasts until the last request that uses it has ended. */
#pragma once

#include "core/base/text.h"
#include "core/runtime/task.h"

#include <sys/queue.h>

enum { MAX_KEY_SIZE = 255 };

/* Each is 0 for no limit. */
typedef struct KeyLimits {
    size_t rate;        /* requests a second, and the most in a burst */
    size_t concurrency; /* requests under way and, counted apart, runs of watches */
    size_t watches;     /* open streams and, counted apart, the different runs that they follow */
} KeyLimits;

typedef struct Key {
    char padded[MAX_KEY_SIZE + 1]; /* with NULs, so that comparing does not show its length */
    bool may_write;
    char *scope; /* owned: as Exchange.scope */
    KeyLimits limits;
    atomic_size_t references;

    pthread_mutex_t lock;   /* over this group */
    double spent, spent_at; /* of the burst, which comes back at the rate */
    size_t request_count, watch_count;
    LIST_HEAD(, KeyUse) watches;
    bool is_revoked;

    /* Under the hub's lock (server/watch/topic.c). */
    size_t topic_count;       /* that have a watcher */
    size_t topic_bytes;       /* of its topics' requests */
    size_t topics_due;        /* that wait for a slot, or run */
    TAILQ_HEAD(, Topic) held; /* those that are due beyond its concurrency */
} Key;

/* One request's use of a key. It starts as all zeros, and with no key all below does nothing. */
typedef struct KeyUse {
    Key *key; /* a reference */
    enum { COUNTED_NOWHERE, COUNTED_AS_REQUEST, COUNTED_AS_WATCH } counted;
    Task *task; /* of a watch */
    LIST_ENTRY(KeyUse) link;
} KeyUse;

/* With one reference, no scope and no limits. NULL if the system refuses the memory. */
Key *key_new(Text secret, bool may_write);

/* These accept NULL. */
Key *key_retain(Key *key);
void key_release(Key *key);

/* Whether its line says more than the key. */
bool key_has_options(const Key *key);

/* Abandons the task of each of its watches, now and from now on. */
void key_revoke(Key *key);

/* Each counts the use, or fails with rate_limited. A watch no longer counts as a request. */
bool key_begin_request(KeyUse *use, Task *task);
bool key_begin_watch(KeyUse *use, Task *task);

/* The use no longer counts. It may be called again. */
void key_end_use(KeyUse *use);
