/* Receiving a body, within --max-body and the memory budget.
 *
 * A client that is still sending does not read a refusal, and sees only a broken pipe. So a refused
 * body is read and dropped, up to a point, and the refusal waits for its end. */
#pragma once

#include "api/exchange.h"

typedef struct Upload {
    size_t max_body, received;
} Upload;

typedef enum Admission {
    UPLOAD_PROCEED,    /* though the task may have failed */
    UPLOAD_REFUSE_NOW, /* the task has failed; answer without reading, and close */
} Admission;

/* Judges a request by its headers, and reserves the body if its length is given. */
Admission upload_open(Upload *upload, Exchange *exchange, size_t max_body);

/* False if a refused body has gone on too long, and the connection should be dropped. */
bool upload_take(Upload *upload, Exchange *exchange, Text piece);
