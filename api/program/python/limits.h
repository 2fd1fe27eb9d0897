/* What a program may ask of the parser and the interpreter. One that passes a limit is refused. */
#pragma once

#include "core/runtime/pool.h"

enum {
    MAX_PROGRAM_LENGTH = 1 << 20, /* bytes of text */
    MAX_SYNTAX_DEPTH = 400,       /* levels of the tree, where each operator of a chain is one */
    MAX_INDENTATION = 100,        /* levels */
    MAX_CALL_DEPTH = 200,
    MAX_PROGRAM_STEPS = 20000000, /* of roughly 20 ns */
    MAX_ITEMS = 1 << 20,          /* of a list, a tuple or a dict */
    MAX_STR_LENGTH = 1 << 20,     /* bytes */
    MAX_VALUE_BYTES = 128 << 20,  /* of all the values that it ever makes, arrays aside */

    /* Deep expressions in deep calls, and nested containers, end here. The rest of the stack is
     * for the libraries. */
    MAX_PROGRAM_STACK = POOL_STACK_SIZE / 2,
};

/* Of text that is scanned or copied. */
enum { BYTES_PER_STEP = 16 };
