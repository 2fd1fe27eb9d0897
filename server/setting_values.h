/* The kinds of value that a setting takes. */
#pragma once

#include "core/base.h"

/* Stores what `text` stands for. Gives NULL, or what it expected instead. */
typedef const char *ValueParser(const char *text, void *value);

ValueParser parse_text;    /* const char *, borrowed */
ValueParser parse_switch;  /* bool */
ValueParser parse_port;    /* size_t */
ValueParser parse_threads; /* size_t */
ValueParser parse_size;    /* size_t */
ValueParser parse_seconds; /* double */
ValueParser parse_isa;     /* Isa */
