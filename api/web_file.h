/* A file of the playground, built into the binary. */
#pragma once

#include "core/text.h"

typedef struct WebFile {
    const char *name;
    Text content;
} WebFile;
