/* Reading the small things in a request: keys, flags, dtypes, shapes and query parameters. */
#pragma once

#include "api/codec/json/value.h"
#include "api/http/message.h"
#include "api/names.h"
#include "core/tensor/tensor.h"

/* Fails with unknown_argument, and lists `names`, which end with NULL. */
bool fail_unknown_key(Task *task, const char *key, const Location *location, const char *owner,
                      const char *const *names);

/* The same for a key of the query, where an option such as `layout` may have been meant. */
bool fail_unknown_parameter(Task *task, const char *key, const char *owner,
                            const char *const *names);

/* Starts a suggestion for such a key. */
Suggestion suggest_query_option(const char *key);

/* Fails with bad_json, for two spellings of one name. */
bool fail_repeated_key(Task *task, const char *name, const Location *location);

/* Puts each member's value at the position of its name. `parts` start absent. */
bool match_members(Task *task, const Member *members, size_t count, const char *owner,
                   const char *const *names, JsonValue *values);

bool read_flag(JsonValue json, const char *name, bool *flag);
bool read_dtype(JsonValue json, DType *dtype);

/* A list of sizes. If it `may_be_partial`, null or -1 is an UNKNOWN size. */
bool read_shape(JsonValue json, const char *name, bool may_be_partial, Shape *shape);

/* A query parameter as the JSON that it stands for. `0,1` is a list, `True` is true, and a word is
 * a string. If it `is_text`, it is a string whatever it looks like. */
bool read_parameter(Task *task, const Field *parameter, bool is_text, const Location *parent,
                    JsonValue *json);

/* The first half of that: the JSON as text. `value` is terminated. */
bool parameter_json(Task *task, Text value, bool is_text, Text *json);

static inline bool starts_like_json(Text value) {
    return value.length > 0 && (*value.bytes == '[' || *value.bytes == '{' || *value.bytes == '"');
}

/* Fails with bad_value if that took the parameter for a word. */
bool check_parameter_is_numbers(const Field *parameter, JsonValue json);

/* A query parameter that lists names, as `a,b` or in JSON. */
bool read_list_parameter(Task *task, const Field *parameter, JsonValue *json);
