/* Text in the character set that its sender declared. Nothing is detected. */
#pragma once

#include "core/base/text.h"
#include "core/runtime/task.h"

/* Makes `*text` UTF-8, in memory that lasts as long as the task. It is left alone, and unchecked,
 * if `charset` is empty or is UTF-8. An unknown name is bad_media_type, and bytes that are not
 * valid in it are bad_format. */
bool charset_decode(Task *task, Text charset, Text *text);
