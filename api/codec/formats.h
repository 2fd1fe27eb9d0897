/* The formats that a body or an answer may have. */
#pragma once

#include "api/codec/common/table_options.h"
#include "api/codec/csv/csv.h"
#include "api/codec/image/image.h"

typedef enum Format {
    FORMAT_JSON,
    FORMAT_NPY,
    FORMAT_CSV,
    FORMAT_PNG,
    FORMAT_JPEG,
    FORMAT_NPZ,
    FORMAT_NDJSON,
    FORMAT_ARROW,
    FORMAT_COUNT
} Format;

typedef struct FormatOptions {
    CsvOptions csv;
    ImageOptions image;
    TableOptions table;
} FormatOptions;

/* A body, or a part of one. It borrows all that it points to. */
typedef struct File {
    Format format;
    Text bytes;
    Text charset;   /* that its sender declared, if any */
    Buffer *buffer; /* that holds just these bytes, if there is one */
} File;

enum { MAX_EXTENSIONS = 3 };

typedef struct FormatTraits {
    const char *name;  /* for ?format= */
    const char *title; /* for a message */
    const char *media_type;
    const char *other_media_type; /* that a body may have too */
    const char *content_type;     /* of an answer, if that says more */
    const char *magic;            /* what every file starts with, if anything */
    const char *extensions[MAX_EXTENSIONS + 1];
    bool is_lossy;
    bool is_answer_only;
    bool holds_only_tables; /* so `read` and `write` refuse */

    /* JSON and .npz have neither, as they hold more than one dense tensor. */
    Source *(*read)(Task *task, const File *file, const FormatOptions *options);
    bool (*write)(Task *task, Rope *rope, const Tensor *tensor, const FormatOptions *options);

    /* For a binary format, whose columns come with their dtypes. table/table.h calls these. */
    bool (*read_table)(Task *task, const File *file, Columns *columns);
    bool (*write_table)(Task *task, Rope *rope, const Columns *columns);
} FormatTraits;

extern const FormatTraits format_traits[FORMAT_COUNT];

static inline const char *format_media_type(Format format) {
    return format_traits[format].media_type;
}

/* Each looks among those that a body may have, and sets `format` only if it finds one. */
bool format_of_media_type(Text media_type, Format *format);
bool format_of_signature(Text bytes, Format *format);
bool format_of_filename(Text filename, Format *format);

/* Every media type that a body may have, in words for a message. */
Label media_types_label(void);

/* The tensor in a file that is not JSON. NULL on failure. */
static inline Source *file_source(Task *task, const File *file, const FormatOptions *options) {
    return format_traits[file->format].read(task, file, options);
}

/* Whether a body may be meant as JSON, by its first token. An empty one is. */
bool starts_as_json(Text body);

/* For a body whose media type names no other format. Fails with bad_media_type if it is plainly of
 * one that is not read. */
bool check_is_not_foreign(Task *task, Text media_type, Text body);

/* Names what a body is, where its first bytes would only puzzle the JSON reader. */
bool check_could_be_json(Task *task, Text body);
