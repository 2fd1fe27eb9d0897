#include "server/auth/key.h"

#include "api/errors.h"
#include "core/base/clock.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

Key *key_new(Text secret, bool may_write) {
    assert(secret.length <= MAX_KEY_SIZE);
    Key *key = malloc(sizeof *key);
    if (!key)
        return NULL;
    *key = (Key){.may_write = may_write, .references = 1, .lock = PTHREAD_MUTEX_INITIALIZER};
    memcpy(key->padded, secret.bytes, secret.length);
    TAILQ_INIT(&key->held);
    return key;
}

Key *key_retain(Key *key) {
    if (key)
        key->references++;
    return key;
}

void key_release(Key *key) {
    if (!key || --key->references > 0)
        return;
    assert(key->request_count == 0 && key->watch_count == 0 && key->topics_due == 0);
    pthread_mutex_destroy(&key->lock);
    free(key->scope);
    free(key);
}

bool key_has_options(const Key *key) {
    return key->scope || key->limits.rate || key->limits.concurrency || key->limits.watches;
}

void key_revoke(Key *key) {
    pthread_mutex_lock(&key->lock);
    key->is_revoked = true;
    for (KeyUse *use = LIST_FIRST(&key->watches); use; use = LIST_NEXT(use, link))
        use->task->is_abandoned = true;
    pthread_mutex_unlock(&key->lock);
}

static bool fail_limit(Task *task, size_t limit, const char *what, const char *option) {
    return task_fail(task, ERROR_RATE_LIMITED, NULL,
                     "this key's limit on %s is %zu (%s=): try again shortly", what, limit, option);
}

/* A leaky bucket. The caller holds the lock. */
static bool spend_request(Key *key) {
    double now = clock_seconds(), rate = (double)key->limits.rate;
    double spent = fmax(0, key->spent - (now - key->spent_at) * rate) + 1;
    if (spent > rate)
        return false;
    key->spent = spent;
    key->spent_at = now;
    return true;
}

bool key_begin_request(KeyUse *use, Task *task) {
    Key *key = use->key;
    if (!key || (!key->limits.rate && !key->limits.concurrency))
        return true;
    pthread_mutex_lock(&key->lock);
    if (key->limits.concurrency && key->request_count == key->limits.concurrency) {
        fail_limit(task, key->limits.concurrency, "requests at once", "concurrency");
    } else if (key->limits.rate && !spend_request(key)) {
        fail_limit(task, key->limits.rate, "requests a second", "rate");
    } else {
        key->request_count++;
        use->counted = COUNTED_AS_REQUEST;
    }
    pthread_mutex_unlock(&key->lock);
    return use->counted == COUNTED_AS_REQUEST;
}

bool key_begin_watch(KeyUse *use, Task *task) {
    Key *key = use->key;
    if (!key)
        return true;
    key_end_use(use);
    pthread_mutex_lock(&key->lock);
    if (key->limits.watches && key->watch_count == key->limits.watches) {
        fail_limit(task, key->limits.watches, "open watches", "watches");
    } else {
        key->watch_count++;
        use->counted = COUNTED_AS_WATCH;
        use->task = task;
        LIST_INSERT_HEAD(&key->watches, use, link);
        if (key->is_revoked)
            task->is_abandoned = true;
    }
    pthread_mutex_unlock(&key->lock);
    return use->counted == COUNTED_AS_WATCH;
}

void key_end_use(KeyUse *use) {
    Key *key = use->key;
    if (use->counted == COUNTED_NOWHERE)
        return;
    pthread_mutex_lock(&key->lock);
    if (use->counted == COUNTED_AS_WATCH) {
        key->watch_count--;
        LIST_REMOVE(use, link);
    } else {
        key->request_count--;
    }
    pthread_mutex_unlock(&key->lock);
    use->counted = COUNTED_NOWHERE;
}
