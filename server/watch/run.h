/* One run of a watched request, through the same lanes as any other. */
#pragma once

#include "core/runtime/pool.h"
#include "server/watch/report.h"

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
