/* The numbers that Arrow's specification gives to its metadata, in Schema.fbs, Message.fbs and
 * File.fbs.
 *
 * A stream is a schema message, then dictionary and record batch messages. A message is a marker,
 * the length of its metadata, that metadata as a FlatBuffer, and a body that holds the buffers. A
 * file is a stream with a footer, which repeats the schema and says where the batches are. */
#pragma once

#include "core/base/base.h"

#define MESSAGE_MARKER "\xFF\xFF\xFF\xFF"

enum { MESSAGE_PREFIX_SIZE = 8, ARROW_ALIGNMENT = 8, METADATA_V5 = 4 };

/* The fields of each table. */
enum { MESSAGE_VERSION, MESSAGE_KIND, MESSAGE_HEADER, MESSAGE_BODY_LENGTH };
enum { FOOTER_VERSION, FOOTER_SCHEMA, FOOTER_DICTIONARIES, FOOTER_BATCHES };
enum { SCHEMA_IS_BIG_ENDIAN, SCHEMA_FIELDS, SCHEMA_METADATA };
enum { PAIR_KEY, PAIR_VALUE };
enum {
    FIELD_NAME,
    FIELD_IS_NULLABLE,
    FIELD_KIND,
    FIELD_TYPE,
    FIELD_ENCODING,
    FIELD_CHILDREN,
    FIELD_METADATA
};
enum { ENCODING_ID, ENCODING_INDEX_TYPE };
enum { INT_BITS, INT_IS_SIGNED };
enum { FLOAT_PRECISION };
enum { TEMPORAL_UNIT, TEMPORAL_TIMEZONE }; /* of a date, a timestamp and a duration */
enum { BATCH_ROWS, BATCH_NODES, BATCH_BUFFERS, BATCH_COMPRESSION, BATCH_VARIADIC_COUNTS };
enum { COMPRESSION_CODEC, COMPRESSION_METHOD };
enum { DICTIONARY_ID, DICTIONARY_BATCH, DICTIONARY_IS_DELTA };

/* The values of MESSAGE_KIND, FIELD_KIND, TEMPORAL_UNIT and COMPRESSION_CODEC. */
enum { HEADER_SCHEMA = 1, HEADER_DICTIONARY, HEADER_BATCH };
typedef enum ArrowKind {
    ARROW_NULL = 1,
    ARROW_INT,
    ARROW_FLOAT,
    ARROW_BINARY,
    ARROW_STRING,
    ARROW_BOOL,
    ARROW_DECIMAL,
    ARROW_DATE,
    ARROW_TIME,
    ARROW_TIMESTAMP,
    ARROW_INTERVAL,
    ARROW_LIST,
    ARROW_STRUCT,
    ARROW_UNION,
    ARROW_FIXED_BINARY,
    ARROW_FIXED_LIST,
    ARROW_MAP,
    ARROW_DURATION,
    ARROW_LARGE_BINARY,
    ARROW_LARGE_STRING,
    ARROW_LARGE_LIST,
    ARROW_RUN_ENDS,
    ARROW_BINARY_VIEW,
    ARROW_STRING_VIEW,
    ARROW_LIST_VIEW,
    ARROW_LARGE_LIST_VIEW,
    ARROW_KIND_COUNT
} ArrowKind;
enum { DATE_IN_DAYS, DATE_IN_MILLIS };
enum { UNIT_SECOND, UNIT_MILLI, UNIT_MICRO, UNIT_NANO };
typedef enum ArrowCodec { CODEC_LZ4, CODEC_ZSTD, CODEC_NONE } ArrowCodec;

/* The structs, which lie in vectors as they do in memory. The specification's numbers are signed:
 * a negative one is read here as too large. */
typedef struct FieldNode {
    uint64_t rows, nulls;
} FieldNode;

typedef struct BufferSpan {
    uint64_t offset, length; /* in the message's body */
} BufferSpan;

typedef struct FileBlock {
    uint64_t offset; /* of a message in the file */
    uint32_t metadata_length;
    uint64_t body_length;
} FileBlock;
