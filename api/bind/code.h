/* Binding a program. Its graph exists only once it is traced. What is bound beforehand is its
 * signature: a placeholder for each name that may be fed, so that it is fed as any graph is. */
#pragma once

#include "api/bind/nodes.h"

/* A stored program that was sent as bare text has this in front, as no JSON can. */
#define BARE_CODE_MARK '#'

extern const Location code_location; /* "/code" */

/* In the task's arena. `location` is NULL if the text is a whole body. NULL on failure. */
BoundGraph *bind_code(Task *task, Text code, const Location *location);

/* The text in a graph's "code", which is present. */
bool read_code(JsonValue code, JsonValue nodes, Text *text);

/* The names in "fetch", each once. It may be absent, which leaves `wanted` as it is. */
bool read_wanted(JsonValue fetch, Wanted *wanted);

/* For a signature that has been fed: fetches each tensor, in the order of the program's feeds. */
bool fetch_feeds(Binder *binder);
