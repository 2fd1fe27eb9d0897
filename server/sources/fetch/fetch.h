/* Fetching objects by key from a folder, a bucket or a web server.
 *
 * Each fetcher has threads of its own, so no compute thread waits for a disk or a network, and a
 * slow source delays no other. No key leads outside the location, and no error quotes that. */
#pragma once

#include "core/base/text.h"
#include "core/runtime/buffer.h"
#include "core/runtime/pool.h"

typedef struct Fetcher Fetcher;

/* Which contents an object had. */
typedef struct ObjectVersion {
    uint64_t stamp;   /* never 0. If two differ, the object has changed. */
    bool is_reliable; /* it cannot change and keep this stamp, so it may be cached */
    char etag[95];
} ObjectVersion;

typedef struct FetchRequest {
    const char *key; /* copied */
    size_t limit;    /* more bytes than this are an error */

    /* If `length` is not 0, only so many bytes from `offset`, or fewer if the object ends. */
    size_t offset, length;
    bool is_suffix; /* the last `length` bytes instead */

    ObjectVersion cached; /* if it is reliable and current, no bytes are fetched */

    /* The key is a folder's, which is empty or ends with "/". The bytes are the names of its
     * subfolders, each ended by a NUL. */
    bool is_listing;
} FetchRequest;

typedef enum FetchOutcome {
    FETCH_FAILED,
    FETCH_DENIED,       /* a failure that may only mean that there is no such object */
    FETCH_NO_SUCH_PATH, /* a failure that means that there could be none */
    FETCH_MISSING,
    FETCH_UNCHANGED,
    FETCH_FOUND,
} FetchOutcome;

typedef struct Fetch {
    Job job; /* first, so that a Job * is a Fetch * */
    FetchRequest request;

    /* Read these only once it has been awaited. */
    FetchOutcome outcome;
    Buffer *bytes; /* of what is found. No task owns it. */
    ObjectVersion version;

    /* For this folder's files. */
    Fetcher *fetcher;
    Task task;         /* takes the memory and the error, and is abandoned to cancel */
    bool is_transient; /* the failure is worth another attempt */
    atomic_bool is_done;
    atomic_int references;
    pthread_cond_t finished;
    char key[];
} Fetch;

/* `location` is a path, s3://bucket/prefix or an HTTP(S) URL, and is not yet contacted. */
Fetcher *fetcher_open(Task *task, const char *location);

/* Every fetch must have been released. */
void fetcher_close(Fetcher *fetcher);

bool fetcher_is_local(const Fetcher *fetcher);

/* How many fetches it makes at once. */
size_t fetcher_concurrency(const Fetcher *fetcher);

/* Whether a text may be part of a key: names between single slashes, none of them "." or "..". */
bool key_is_safe(Text key);

/* Never waits. NULL on failure. */
Fetch *fetch_start(Task *task, Fetcher *fetcher, const FetchRequest *request);

/* Waits for the outcome, without a slot of the compute pool. False only if the task must stop. */
bool fetch_await(Task *task, Fetch *fetch);

/* As fetch_await, but any failure of the fetch fails the task. */
bool fetch_finish(Task *task, Fetch *fetch);

/* Cancels it if it is not done, without waiting. Accepts NULL. */
void fetch_release(Fetch *fetch);

/* As fetch_start, for a fetch that is released with the task's arena. */
Fetch *fetch_start_in_arena(Task *task, Fetcher *fetcher, const FetchRequest *request);

static inline Text fetch_text(const Fetch *fetch) {
    return (Text){fetch->bytes->bytes, fetch->bytes->size};
}
