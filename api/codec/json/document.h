/* A JSON document whose tensors have not been touched.
 *
 * Every span is lifted out, and a small tree holds the objects and arrays that remain. */
#pragma once

#include "api/codec/json/value.h"

enum { MAX_NESTING = 256, MAX_DOCUMENT_VALUES = 1000000, MAX_KEY_LENGTH = 1024 };

/* `origin` names the text in messages, and `location` is the root's. */
bool document_parse(Task *task, Text text, const char *origin, const Location *location,
                    JsonValue *root);

/* Checks the grammar of each span that has not been decoded. */
bool document_check_syntax(const Document *document);
