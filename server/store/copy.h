/* `tensord copy FROM TO`. */
#pragma once

#include <stdbool.h>

/* Copies one snapshot of a store into an empty one, in one commit. Each is named as by --store.
 * Prints what it copied, or why it did not. */
bool store_copy(const char *from, const char *to);
