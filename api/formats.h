/* The formats that a body or an answer may have. */
#pragma once

#include "api/codec/csv/csv.h"
#include "api/codec/image/image.h"

typedef enum Format {
    FORMAT_JSON,
    FORMAT_NPY,
    FORMAT_CSV,
    FORMAT_PNG,
    FORMAT_JPEG,
    FORMAT_COUNT
} Format;

typedef struct FormatOptions {
    CsvOptions csv;
    ImageOptions image;
} FormatOptions;

typedef struct FormatTraits {
    const char *name;  /* for ?format=, or NULL if no answer has it */
    const char *title; /* for a message */
    const char *media_type;
    const char *content_type; /* of an answer, if that says more */
    const char *magic;        /* what every file starts with, if anything */

    /* JSON has neither, as it holds more than one dense tensor. `body` is NULL if it is empty. */
    Source *(*read)(Task *task, Buffer *body, const FormatOptions *options);
    bool (*write)(Task *task, Rope *rope, const Tensor *tensor, const FormatOptions *options);
} FormatTraits;

extern const FormatTraits format_traits[FORMAT_COUNT];

static inline const char *format_media_type(Format format) {
    return format_traits[format].media_type;
}

/* Names what a body is, where its first bytes would only puzzle the JSON reader. */
bool check_could_be_json(Task *task, Text body);
