/* One line of JSON for each request, on stderr. Lines wait in a buffer for a thread of their own,
 * and are dropped and counted when it is full, so a log that nobody reads holds up no request. */
#pragma once

#include "server/config/settings.h"
#include "server/telemetry/outcome.h"

bool log_start(LogLevel level);
void log_request(const Outcome *outcome);
size_t log_dropped_lines(void);

/* Gives the waiting lines a moment to be written. */
void log_stop(void);
