/* The kinds of value that a setting takes. */
#pragma once

#include "core/base/text.h"

enum { MAX_LIST_ITEMS = 32 };

typedef struct TextList {
    Text items[MAX_LIST_ITEMS]; /* borrowed */
    size_t count;
} TextList;

typedef enum LogLevel { LOG_OFF, LOG_ERROR, LOG_WARN, LOG_INFO } LogLevel;

extern const char *const log_level_names[];

/* Stores what `text` stands for. Gives NULL, or what it expected instead. */
typedef const char *ValueParser(const char *text, void *value);

ValueParser parse_text;        /* const char *, borrowed */
ValueParser parse_switch;      /* bool */
ValueParser parse_port;        /* size_t */
ValueParser parse_pool_size;   /* size_t */
ValueParser parse_size;        /* size_t */
ValueParser parse_seconds;     /* double */
ValueParser parse_isa;         /* Isa */
ValueParser parse_connections; /* size_t */
ValueParser parse_delay;       /* double */
ValueParser parse_log_level;   /* LogLevel */
ValueParser parse_compression; /* Compression */
ValueParser parse_list;        /* TextList, which each call adds to */
