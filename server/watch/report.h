/* What one run of a watched request found, kept once its exchange has finished. */
#pragma once

#include "api/pipeline/exchange.h"
#include "core/state/store.h"

/* The buffers are owned, and either is NULL if the system refused it. */
typedef struct Report {
    Buffer *event;  /* as it is sent; also NULL if the ETag still holds */
    Buffer *inputs; /* the sorted digests of the names that it read */
    uint64_t state; /* a digest of what was stored under those names */
    ErrorCode error;
    bool is_transient; /* the same run might yet succeed */
    Label etag;        /* or empty */
} Report;

/* From an exchange that is done. If there is no room for the event, that becomes its response. */
Report report_make(Exchange *exchange);

/* Whether the run depended on that record. A NULL name stands for any. */
bool report_has_input(const Report *report, RecordKind kind, const char *name);
bool report_has_same_inputs(const Report *report, const Report *other);
