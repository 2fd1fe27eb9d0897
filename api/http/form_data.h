/* A form upload, sorted into fields, which count as the query's, and files, which hold tensors. */
#pragma once

#include "api/codec/formats.h"
#include "api/http/message.h"

#define FORM_MEDIA_TYPE "multipart/form-data"

typedef struct FormFile {
    const char *name; /* of its field */
    File file;
    Source *source; /* once the route has opened it, unless it is JSON */
} FormFile;

typedef struct FormData {
    Fields fields;
    FormFile *files; /* which borrow the body */
    size_t file_count, file_capacity;
} FormData;

/* Empty if it has none. */
static inline Text request_content_type(const Request *request) {
    const char *header = request_header(request, "Content-Type");
    return text_of(header ? header : "");
}

/* By its Content-Type alone. */
bool is_labelled_form(const Request *request);

/* By its body too, since JSON may come under any label. */
bool is_form(const Request *request);

bool form_data_read(Task *task, const Request *request, FormData *form);

/* As digest_add of the body, but without a form's boundary, which a client draws anew when it
 * repeats a request. The form must have been read. */
uint64_t body_digest(uint64_t digest, Task *task, const Request *request);
