/* Sending a request to the API, and checking its answer. */
#pragma once

#include "tests/fuzz/script.h"

/* An empty store in memory. */
void open_storage(Storage *storage);

/* Gives back the caches' memory. If the store was written, this closes it and leaves it NULL. */
void finish_input(Storage *storage, bool was_written);

/* The request is written as in script.h. True if it may have written. */
bool try_request(Storage *storage, Text request);
