/* Checking and building URLs. What these give is in the task's arena, or NULL on failure. */
#pragma once

#include "core/base/text.h"
#include "core/runtime/task.h"

/* Fails with `complaint` unless it is a valid http:// or https:// URL, which is never quoted. */
bool url_check(Task *task, const char *url, const char *complaint);

/* With one slash at its end, unless it is empty. */
char *url_folder(Task *task, Text url);

/* Percent-encodes all but the unreserved characters and those in `kept`. */
char *url_encode(Task *task, Text text, const char *kept);

/* Joins strings, up to a NULL. */
char *url_join(Task *task, const char *const *parts);
#define URL_JOIN(task, ...) url_join(task, (const char *const[]){__VA_ARGS__, NULL})
