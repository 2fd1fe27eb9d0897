/* Writing tensors as JSON, in parallel when they are large. */
#pragma once

#include "api/codec/common/rope.h"
#include "api/codec/number/print.h"
#include "core/tensor/tensor.h"

typedef enum Layout { LAYOUT_NESTED, LAYOUT_FLAT, LAYOUT_B64, LAYOUT_RECORDS } Layout;

typedef struct JsonStyle {
    Layout layout; /* strings have no bytes form, and are flat instead */
    NumberStyle numbers;
} JsonStyle;

/* Appends {"dtype":...,"shape":...,"data":...}, or the sparse form, which has one layout.
 * It refuses LAYOUT_RECORDS, which is for tables. */
bool encode_tensor(Task *task, Rope *rope, const Tensor *tensor, JsonStyle style);

/* Appends only the elements of a dense tensor, nested or flat. */
bool encode_data(Task *task, Rope *rope, const Tensor *tensor, JsonStyle style);

/* Appends ,"b64":"..." for a dense tensor that is not of strings. */
bool encode_b64(Task *task, Rope *rope, const Tensor *tensor);

/* Appends "dtype":...,"shape":..., with null for what is not known. */
bool encode_description(Task *task, Rope *rope, const Tensor *tensor);

/* Appends a quoted string. The text is UTF-8. */
bool encode_string(Task *task, Rope *rope, Text text);

/* The same in memory: its length, and a writer that returns the end. */
size_t quoted_length(Text text);
char *put_quoted(char *out, Text text);

/* The leaves that encoding prints: elements, or for an empty tensor, empty arrays. Each takes two
 * bytes or more. */
size_t encoded_leaves(const Tensor *tensor, JsonStyle style);
