/* Sending a request to the API, and checking its answer. */
#pragma once

#include "tests/fuzz/script.h"

/* An empty store in memory. Closing it leaves `store` NULL. */
void open_storage(Storage *storage);
void close_storage(Storage *storage);

/* The request is written as in script.h. True if it may have written. */
bool try_request(Storage *storage, Text request);
