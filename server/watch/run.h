/* One run of a watched request, through the same lanes as any other. */
#pragma once

#include "api/exchange.h"
#include "core/graph/store.h"
#include "core/pool.h"

/* What a run found. The buffers are owned, and either is NULL if the system refused it. */
typedef struct Report {
    Buffer *event;  /* as it is sent; also NULL if the ETag still holds */
    Buffer *inputs; /* the sorted digests of the names that it read */
    uint64_t state; /* a digest of what was stored under those names */
    ErrorCode error;
    bool is_passing; /* the same run might yet succeed */
    Label etag;      /* or empty */
} Report;

typedef struct Run {
    struct Server *server;
    const Request *request;
    Label etag; /* of the answer that is already known, or empty */

    /* Both are called on a pool's thread. If the first is false, the run goes no further, and ends
     * with no report. */
    bool (*may_compute)(struct Run *run);
    void (*on_end)(struct Run *run, Report *report);

    bool has_computed;
    Field condition;
    Job job;
    Exchange exchange; /* setting its task's `is_abandoned` stops the run */
} Run;

/* Once the members down to `on_end` are set. */
void run_start(Run *run);

/* Whether the run depended on that record. A NULL name stands for any. */
bool report_has_input(const Report *report, RecordKind kind, const char *name);
bool report_has_same_inputs(const Report *report, const Report *other);
