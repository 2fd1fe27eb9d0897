/* multipart/form-data (RFC 7578). Nothing is copied or allocated: parts borrow the body. */
#pragma once

#include "core/base/text.h"
#include "core/runtime/task.h"

typedef struct FormPart {
    Text name;
    Text filename;                        /* its bytes are NULL if the part has none */
    Text content_type, transfer_encoding; /* empty if absent */
    Text content;
} FormPart;

enum { MAX_BOUNDARY_LENGTH = 200, MAX_PART_HEADER_SIZE = 8192 };

typedef struct FormReader {
    Task *task;
    Text rest;
    bool is_done; /* there are no more parts */
    Text delimiter;
    char room[4 + MAX_BOUNDARY_LENGTH]; /* for the delimiter */
} FormReader;

/* `content_type` is the request's, which names the boundary. The reader must stay where it is. */
bool form_reader_open(FormReader *reader, Task *task, Text content_type, Text body);

/* For a reader that is not done. */
bool form_reader_next(FormReader *reader, FormPart *part);
