/* Whole requests: the input is a script, and it starts with an empty store. */
#include "core/base/isa.h"
#include "tests/fuzz/answers.h"
#include "tests/fuzz/fuzz.h"

enum { MAX_REQUESTS = 8 };

void fuzz(Text input) {
    static Storage storage; /* kept while it is empty, since most requests cost less than opening */
    if (!storage.store)
        open_storage(&storage);
    if (input.length % 2)
        isa_in_use = ISA_BASELINE;
    bool is_used = false;
    for (int i = 0; i < MAX_REQUESTS && input.length > 0; i++)
        is_used |= try_request(&storage, take_until(&input, THEN));
    finish_input(&storage, is_used);
}
