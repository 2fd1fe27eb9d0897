/* Times in the formats of strftime and strptime, as Python has them in the C locale. */
#pragma once

#include "core/time/zone.h"

enum {
    MAX_FORMAT_LENGTH = 200,
    MAX_FORMATTED_LENGTH = MAX_FORMAT_LENGTH / 2 * MAX_TIME_LENGTH,
};

/* The letters that may follow a % in each direction. */
#define PRINTED_DIRECTIVES "aAbBcdDefFGhHIjmMpRSTuUVwWxXyYzZ%"
#define SCANNED_DIRECTIVES "aAbBcdDefFhHIjmMpRSTxXyYz%"

/* Fails with bad_value at `location` if a format is too long, or has some other directive. A minus
 * may come before the letter, as in %-d, to drop the padding. */
bool format_check(Task *task, Text format, const char *directives, const Location *location);

/* Takes the next directive's letter from a checked format that starts with a %. */
char format_take_directive(Text *format, bool *is_unpadded);

/* What a directive such as %F is short for, or NULL. */
const char *format_expansion(char letter);

/* Writes a time by a checked format, and returns the end. `zone` is where its clock was read, or
 * NULL, which leaves %z and %Z empty. */
char *format_print(char *out, Text format, const CivilTime *civil, const ZoneCursor *zone);

/* Reads a whole text by a checked format. What that leaves out is as in 1900-01-01T00:00. */
bool format_scan(Text text, Text format, WrittenTime *written);
