/* Parsing and executing a program's text. Python's scalars, containers and functions are real
 * values here. All else, arrays included, comes from the host. */
#pragma once

#include "api/program/python/value.h"

/* A parameter of the `def` that ends a text. */
typedef struct Parameter {
    const char *name;
    const char *annotation; /* a dotted name such as "int" or "np.ndarray", or else NULL */
    bool has_default;
    const Location *location;
} Parameter;

/* A name that the text may need from outside, and where it first stands. */
typedef struct Mention {
    enum {
        MENTION_NAME,      /* a global that may be read before it is assigned, and is no builtin */
        MENTION_BUILTIN,   /* such a global that is a builtin, unless the host has it */
        MENTION_ITEM,      /* owner["name"], where `owner` is a plain name */
        MENTION_ATTRIBUTE, /* owner.name or owner.dotted.name, of such a global, and not called */
        MENTION_ARGUMENT,  /* anything.owner("name", ...), or with name="name" */
    } kind;
    const char *name, *owner;
    const Location *location;
} Mention;

/* A parsed text. It never changes, so any number of threads may execute it at once. */
typedef struct Script {
    const struct Syntax *syntax;
    bool ends_with_def;
    const Parameter *parameters;
    size_t parameter_count;
    const Mention *mentions; /* each distinct one */
    size_t mention_count;
    const struct Symbol *globals; /* a list */
    size_t global_count, scope_count;
} Script;

/* In the task's arena, with a copy of what it needs of the text. Each location in it is a child of
 * `location` that has a line and a column. NULL on failure. */
const Script *script_parse(Task *task, Text text, const Location *location);

/* What lies outside the text. NO_VALUE without a failure means that there is no such thing. */
typedef struct Host {
    Value (*global)(Python *py, const char *name); /* asked once for a name, before the builtins */
    Value (*module)(Python *py, const char *dotted_name);
} Host;

/* Gives the value of the last expression, or of calling the last `def` with the keywords. It sets
 * `py->steps_left`, and leaves `py->at` at that last statement. */
Value script_execute(Python *py, const Script *script, const Host *host, const Arguments *keywords);

/* The keys and the values of a dict, in order. */
void dict_entries(Value dict, const Value **keys, const Value **values, size_t *count);
