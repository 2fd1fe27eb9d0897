/* Receiving a body, within --max-body and the memory budget. */
#pragma once

#include "api/pipeline/exchange.h"

#include <microhttpd.h>

typedef struct Upload {
    size_t max_body;
    size_t declared; /* 0 if it is chunked */
    size_t received;
    bool is_framed;
    bool is_batched;
} Upload;

/* Reads the headers. Fails if they do not say plainly where the body ends. */
bool upload_open(Upload *upload, Exchange *exchange, size_t max_body);

bool upload_check_length(const Upload *upload, Task *task);

/* A client that is still sending does not read a refusal, and sees only a broken pipe. So where it
 * can be, a refused body is read and dropped, and the refusal waits for its end. */
bool upload_can_be_dropped(const Upload *upload, const Request *request);

/* False if a refused body has gone on too long, and the connection should be closed. */
bool upload_take(Upload *upload, Exchange *exchange, Text piece);

/* Call it after each piece. While much of the body is still to come, it has the kernel gather a
 * batch before it wakes the I/O thread. */
void upload_batch(Upload *upload, struct MHD_Connection *connection);
