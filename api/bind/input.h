/* What a request brings: its options, and its body, scanned but not decoded. */
#pragma once

#include "api/codec/json/value.h"
#include "api/http/negotiation.h"

typedef struct Input {
    Negotiation negotiation; /* with a form's files, if the body is one */
    JsonValue json;          /* absent unless the body is JSON */
    const Source *file;      /* NULL unless it is in another format */
    Text code;               /* its `bytes` are NULL unless it is a program's text */

    /* A program may take a file as a table, so where one may be fed, files are left unopened. */
    bool defers_files;
    File deferred; /* the body; its `bytes` are NULL if it is not one */
} Input;

#define CODE_MEDIA_TYPE "text/x-python"

/* Set `defers_files` first, if need be. `max_decoded` bounds an image's pixels, and is 0 for no
 * limit. The first refuses a form. */
bool input_scan(Task *task, const Request *request, size_t max_decoded, Input *input);
bool input_scan_form(Task *task, const Request *request, size_t max_decoded, Input *input);

/* Opens as tensors the files that were deferred. */
bool input_open_tensors(Task *task, Input *input);

/* Whether the body is labelled as a program's text, which the second function then reads. */
bool is_code(const Request *request);
bool input_scan_code(Task *task, const Request *request, Input *input);

/* The members of a JSON body, which must be an object if there is one. */
bool input_members(const Input *input, Member **members, size_t *count);
