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

const char *format_media_type(Format format);
