/* Content-Encoding and Accept-Encoding. */
#pragma once

#include "api/http/message.h"

typedef enum Compression { COMPRESSION_AUTO, COMPRESSION_ALWAYS, COMPRESSION_NEVER } Compression;

typedef struct Coding Coding;

/* Fails if the body's coding cannot be read, or no answer could be acceptable. */
bool check_codings(Task *task, const Request *request, Compression setting);

/* For a request that has passed check_codings. */
bool body_is_compressed(const Request *request);

/* Replaces the body with what it expands to, of at most `limit` bytes. */
bool expand_body(Task *task, Request *request, size_t limit);

/* The coding that the client would take, or NULL. */
const Coding *accepted_coding(const Request *request, Compression setting);

/* Sets Vary, and gives a 304 the ETag of the coding that the client holds. `coding` may be NULL. */
bool describe_codings(Task *task, const Request *request, Response *response, const Coding *coding);

typedef enum Advice { DO_NOT_COMPRESS, COMPRESS_UNLESS_NEAR, COMPRESS } Advice;

/* Whether to compress `length` bytes for a client that accepts a coding. */
Advice compression_advice(const Request *request, Compression setting, size_t length);

/* Leaves the answer as it is if that would not pay, or there is no memory: a write may have been
 * committed by now, so this never fails. */
void compress_answer(Task *task, const Request *request, Response *response, const Coding *coding);
