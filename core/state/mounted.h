/* What one request finds under a variable's name that belongs to a mounted source. */
#pragma once

#include "core/tensor/tensor.h"

typedef struct Mounted {
    Tensor array;        /* lazy, unless it is empty. It has no dtype if there is no such array. */
    bool is_group;       /* then the name may still start those of arrays */
    const char *absence; /* and this tells the client so */
} Mounted;

struct Variable;

/* For a variable that is `mounted`, once its record has been read: has it exist if the array does,
 * with that for its head. It fails if the store holds a variable of that name too. */
bool mounted_open(Task *task, struct Variable *variable);
