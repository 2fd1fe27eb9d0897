/* One HTTP request's life: its headers, its upload, its trips to other threads, and its response.
 */
#pragma once

#include <microhttpd.h>

/* libmicrohttpd's URI callback, access handler and completion callback. `context` is the Server. */
void *call_begin(void *context, const char *target, struct MHD_Connection *connection);
enum MHD_Result call_handle(void *context, struct MHD_Connection *connection, const char *path,
                            const char *method, const char *version, const char *upload,
                            size_t *upload_size, void **state);
void call_complete(void *context, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode reason);
