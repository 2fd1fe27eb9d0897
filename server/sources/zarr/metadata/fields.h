/* What the files of this folder share. */
#pragma once

#include "server/sources/zarr/metadata/metadata.h"

/* parse.c */

#define fail_metadata(...) visibly_false(record_bad_metadata(__VA_ARGS__))
bool record_bad_metadata(const Metadata *metadata, const char *format, ...) PRINTF_LIKE(2);

/* The start of a value as JSON, for a message. */
Label field_label(const json_t *value);

/* "" unless it is a string. */
const char *string_or_empty(const json_t *value);

/* An extension is a name, or an object with a name and a configuration. */
const char *extension_name(const json_t *extension);
const json_t *extension_setting(const json_t *extension, const char *key);

bool read_sizes(const Metadata *metadata, const json_t *list, const char *field, Shape *shape);

/* items.c */

/* In format 3 a codec gives the byte order. */
bool read_item(const Metadata *metadata, NpyItem *item);

/* Where there is none, it is zero, the empty string or NaT, as zarr has it. */
bool read_fill(const Metadata *metadata, const NpyItem *item, Element *fill);

/* Writes base64_decoded_length bytes. False, with no error, unless the text is base64. */
bool decode_base64(Text text, void *bytes);
