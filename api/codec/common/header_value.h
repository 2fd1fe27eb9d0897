/* A header's value of the form `kind; name=value; name="value"`, as in Content-Type and
 * Content-Disposition. */
#pragma once

#include "core/base/text.h"

/* What comes before the parameters. */
Text header_kind(Text header);

/* The first parameter of that name, in any letter case, without its quotes. Backslashes stay, since
 * browsers do not escape them. Its bytes are NULL if there is none. */
Text header_parameter(Text header, const char *name);
