/* A file that is built into the binary, by embed_files in cmake/embed.cmake. */
#pragma once

#include "core/base/text.h"

/* A list of these ends with one that has no name. */
typedef struct WebFile {
    const char *name; /* such as ui/dom.js */
    Text content;     /* also terminated */
} WebFile;
