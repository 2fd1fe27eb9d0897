/* Which format a request is in, and which form its answer should take. */
#pragma once

#include "api/codec/json/encode.h"
#include "api/http/form_data.h"

typedef struct Negotiation {
    Format body, answer;
    Text charset;  /* of the body, if it is declared */
    FormData form; /* empty unless the body is one */
    JsonStyle style;
    Fields arguments; /* the query and a form's fields, less the options that are read here */
    FormatOptions options;
} Negotiation;

/* The options that any query may have. It ends with NULL. */
extern const char *const query_option_names[];

/* It refuses a form. */
bool negotiate(Task *task, const Request *request, Negotiation *negotiation);

/* For a request that is_form, which it reads. */
bool negotiate_form(Task *task, const Request *request, Negotiation *negotiation);

/* For a body that is not a tensor, and that the route reads itself. */
bool negotiate_text(Task *task, const Request *request, Negotiation *negotiation);

/* Whether finding its shapes takes that, as a CSV's does. A form may hold one. */
bool body_needs_full_parse(const Request *request);

/* Takes `dtypes` and `date_order` from the arguments. Only a request that may bring a table calls
 * it: in any other they are arguments or feeds. */
bool negotiate_table_options(Task *task, Negotiation *negotiation);

/* `body` may be NULL. */
File body_file(const Negotiation *negotiation, Buffer *body);

/* The tensor in a body that is not JSON. NULL on failure. */
Source *body_source(Task *task, const Negotiation *negotiation, Buffer *body);
