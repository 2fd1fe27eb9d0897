/* The life of a fetch: queued, attempted until it settles, awaited and released. */
#include "core/base/clock.h"
#include "core/base/digest.h"
#include "core/runtime/aside.h"
#include "server/sources/fetch/backend.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

/* In seconds. */
#define FIRST_BACKOFF 0.1 /* it doubles, and up to half is taken off at random */
#define RETRY_PERIOD 12.0 /* after which no further attempt starts */
#define POLL_PERIOD 0.02  /* between looks at whether a wait should end */

enum { MAX_ATTEMPTS = 5 };

struct Fetcher {
    Backend *backend;
    Pool *threads;
    pthread_mutex_t lock; /* for the fetches' `finished` */
};

static Backend *open_backend(Task *task, const char *location) {
    if (strncasecmp(location, "s3://", 5) == 0)
        return s3_open(task, location + 5);
    return strstr(location, "://") ? web_open(task, location) : folder_open(task, location);
}

Fetcher *fetcher_open(Task *task, const char *location) {
    Backend *backend = open_backend(task, location);
    if (!backend)
        return NULL;
    Fetcher *fetcher = malloc(sizeof *fetcher);
    Pool *threads = fetcher ? pool_create(backend->threads) : NULL;
    if (!threads) {
        free(fetcher);
        backend->close(backend);
        fail_out_of_memory(task);
        return NULL;
    }
    *fetcher = (Fetcher){backend, threads, PTHREAD_MUTEX_INITIALIZER};
    return fetcher;
}

void fetcher_close(Fetcher *fetcher) {
    pool_destroy(fetcher->threads);
    fetcher->backend->close(fetcher->backend);
    free(fetcher);
}

bool fetcher_is_local(const Fetcher *fetcher) {
    return fetcher->backend->is_local;
}

size_t fetcher_concurrency(const Fetcher *fetcher) {
    return fetcher->backend->threads;
}

bool key_is_safe(Text key) {
    size_t start = 0;
    for (size_t i = 0; i <= key.length; i++) {
        unsigned char byte = i < key.length ? (unsigned char)key.bytes[i] : '/';
        if (byte < ' ' || byte == '\\') /* which some servers take for a slash */
            return false;
        if (byte != '/')
            continue;
        Text name = {key.bytes + start, i - start};
        if (name.length == 0 || text_is(name, ".") || text_is(name, ".."))
            return false;
        start = i + 1;
    }
    return utf8_is_valid(key);
}

FetchOutcome fetch_fail(Fetch *fetch, ErrorCode code, const char *format, ...) {
    char reason[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    task_record_error(&fetch->task, code, NULL, "cannot %s '%s' in the source: %s",
                      fetch->request.is_listing ? "list" : "read",
                      text_label(text_of(*fetch->key ? fetch->key : "/")).text, reason);
    return FETCH_FAILED;
}

Extent fetch_extent(const FetchRequest *request, size_t size) {
    size_t length = request->length ? min_size(request->length, size) : size;
    size_t offset = request->is_suffix ? size - length : min_size(request->offset, size);
    return (Extent){offset, min_size(length, size - offset)};
}

bool fetch_resize(Fetch *fetch, size_t size) {
    if (size > fetch->request.limit) {
        fetch_fail(fetch, ERROR_BAD_SOURCE, "it has more than the %zu bytes that it may have",
                   fetch->request.limit);
        return false;
    }
    return buffer_grow(fetch->bytes, size);
}

bool fetch_append(Fetch *fetch, Text text) {
    size_t at = fetch->bytes->size;
    if (!fetch_resize(fetch, at + text.length))
        return false;
    memcpy((char *)fetch->bytes->bytes + at, text.bytes, text.length);
    return true;
}

static FetchOutcome attempt(Fetch *fetch) {
    Backend *backend = fetch->fetcher->backend;
    task_clear_error(&fetch->task);
    fetch->is_transient = false;
    FetchOutcome outcome = FETCH_FAILED;
    if (task_continues(&fetch->task) && (fetch->bytes = buffer_new(&fetch->task, 0)))
        outcome = (fetch->request.is_listing ? backend->list : backend->get)(backend, fetch);
    if (outcome != FETCH_FOUND) {
        buffer_release(fetch->bytes);
        fetch->bytes = NULL;
    }
    buffer_disown(fetch->bytes);
    fetch->is_transient |= fetch->task.error.code == ERROR_OVERLOADED;
    return outcome;
}

static void back_off(Fetch *fetch, int failures) {
    double share = 1 - (double)(random_token() % 512) / 1024;
    double end = clock_seconds() + share * ldexp(FIRST_BACKOFF, failures - 1);
    while (!fetch->task.is_abandoned && clock_seconds() < end)
        pool_sleep(POLL_PERIOD);
}

static void drop_reference(Fetch *fetch) {
    if (--fetch->references > 0)
        return;
    buffer_release(fetch->bytes);
    pthread_cond_destroy(&fetch->finished);
    free(fetch);
}

static void run(Job *job) {
    Fetch *fetch = (Fetch *)job;
    double last_start = clock_seconds() + RETRY_PERIOD;
    for (int attempts = 1;; attempts++) {
        fetch->outcome = attempt(fetch);
        if (fetch->outcome != FETCH_FAILED || !fetch->is_transient || attempts == MAX_ATTEMPTS ||
            clock_seconds() > last_start)
            break;
        back_off(fetch, attempts);
    }
    task_finish(&fetch->task);
    pthread_mutex_lock(&fetch->fetcher->lock);
    fetch->is_done = true;
    pthread_mutex_unlock(&fetch->fetcher->lock);
    pthread_cond_signal(&fetch->finished);
    drop_reference(fetch);
}

Fetch *fetch_start(Task *task, Fetcher *fetcher, const FetchRequest *request) {
    size_t length = strlen(request->key);
    assert(request->is_listing ? length == 0 || key_is_safe((Text){request->key, length - 1})
                               : key_is_safe(text_of(request->key)));
    Fetch *fetch = malloc(sizeof *fetch + length + 1);
    if (!fetch) {
        fail_out_of_memory(task);
        return NULL;
    }
    /* With the same start as the task, it reuses the pages that the task has freed. */
    *fetch = (Fetch){{run},
                     *request,
                     .fetcher = fetcher,
                     .task.started = task->started,
                     .references = 2,
                     .finished = PTHREAD_COND_INITIALIZER};
    fetch->request.key = memcpy(fetch->key, request->key, length + 1);
    pool_submit(fetcher->threads, &fetch->job);
    return fetch;
}

void fetch_release(Fetch *fetch) {
    if (fetch) {
        fetch->task.is_abandoned = true;
        drop_reference(fetch);
    }
}

static void release_deferred(void *fetch) {
    fetch_release(fetch);
}

Fetch *fetch_start_in_arena(Task *task, Fetcher *fetcher, const FetchRequest *request) {
    Fetch *fetch = fetch_start(task, fetcher, request);
    return fetch && task_defer(task, release_deferred, fetch) ? fetch : NULL;
}

typedef struct Wait {
    Task *task;
    Fetch *fetch;
} Wait;

static bool wait_until_done(void *context) {
    const Wait *wait = context;
    Fetch *fetch = wait->fetch;
    Fetcher *fetcher = fetch->fetcher;
    pthread_mutex_lock(&fetcher->lock);
    while (!fetch->is_done && task_continues(wait->task)) {
        double whole, fraction = modf(clock_seconds() + POLL_PERIOD, &whole);
        struct timespec end = {(time_t)whole, (long)(fraction * 1e9)};
        pthread_cond_clockwait(&fetch->finished, &fetcher->lock, CLOCK_MONOTONIC, &end);
    }
    bool is_done = fetch->is_done;
    pthread_mutex_unlock(&fetcher->lock);
    return is_done;
}

bool fetch_await(Task *task, Fetch *fetch) {
    return fetch->is_done || pool_run_aside(wait_until_done, &(Wait){task, fetch});
}

bool fetch_finish(Task *task, Fetch *fetch) {
    const Error *error = &fetch->task.error;
    return fetch_await(task, fetch) && (fetch->outcome >= FETCH_MISSING ||
                                        task_fail(task, error->code, NULL, "%s", error->detail));
}
