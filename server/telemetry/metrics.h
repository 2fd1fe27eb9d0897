/* Prometheus metrics, which any thread may count or print. Every label comes from a fixed list, so
 * no client can add a series. */
#pragma once

#include "api/codec/common/rope.h"
#include "server/telemetry/outcome.h"

/* Counts a finished request. */
void metrics_count(const Outcome *outcome);

/* Appends the series that are kept by route. */
bool metrics_print_routes(Task *task, Rope *rope);

/* Appends a series without labels: a counter if its name ends in _total, or else a gauge. */
bool metrics_print_value(Task *task, Rope *rope, const char *name, const char *help, size_t value);
