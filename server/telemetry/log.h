/* One line of JSON for each request, on stderr. Lines wait in a buffer for a thread of their own,
 * and are dropped and counted when it is full, so a log that nobody reads holds up no request. */
#pragma once

#include "server/config/settings.h"
#include "server/telemetry/outcome.h"

bool log_start(LogLevel level);
void log_request(const Outcome *outcome);

/* A line about the server itself. `event` is a few fixed words, and `detail` may be NULL. */
void log_event(LogLevel level, const char *event, const char *detail);

size_t log_dropped_lines(void);

/* Gives the waiting lines a moment to be written. */
void log_stop(void);
