/* Which format a request is in, and which form its answer should take. */
#pragma once

#include "api/codec/json/encode.h"
#include "api/exchange.h"

typedef enum Format { FORMAT_JSON, FORMAT_NPY, FORMAT_COUNT } Format;

typedef struct Negotiation {
    Format body, answer;
    JsonStyle style;
    Fields arguments; /* the query, less the options that are read here */
} Negotiation;

bool negotiate(Task *task, const Request *request, Negotiation *negotiation);

/* The tensor in a body that is not JSON. NULL on failure. */
struct Source *body_source(Task *task, const Negotiation *negotiation, Buffer *body);

/* Names what a body is, where its first bytes would only puzzle the JSON reader. */
bool check_could_be_json(Task *task, Text body);

const char *format_media_type(Format format);
