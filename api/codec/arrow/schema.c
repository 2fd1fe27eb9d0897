/* Reading a schema: each column's name, and the dtype and layout that its type stands for. */
#include "api/codec/arrow/reader.h"
#include "core/time/zone.h"

enum { VIEW_SIZE = 16 };

#define AS_BYTES "decode it to a string, write it as hex, or leave it out"
#define AS_COLUMNS "give each of its parts a column or a row, or leave it out"

static const struct {
    const char *name, *advice;
} refusals[ARROW_KIND_COUNT] = {
    [ARROW_DECIMAL] = {"decimal", "cast it to float64, or to string to keep every digit"},
    [ARROW_TIME] = {"time of day", "cast it to string, or leave it out"},
    [ARROW_INTERVAL] = {"interval", "send a duration, or leave it out"},
    [ARROW_BINARY] = {"binary", AS_BYTES},
    [ARROW_LARGE_BINARY] = {"large_binary", AS_BYTES},
    [ARROW_FIXED_BINARY] = {"fixed_size_binary", AS_BYTES},
    [ARROW_BINARY_VIEW] = {"binary_view", AS_BYTES},
    [ARROW_LIST] = {"list", AS_COLUMNS},
    [ARROW_LARGE_LIST] = {"large_list", AS_COLUMNS},
    [ARROW_FIXED_LIST] = {"fixed_size_list", AS_COLUMNS},
    [ARROW_LIST_VIEW] = {"list_view", AS_COLUMNS},
    [ARROW_LARGE_LIST_VIEW] = {"large_list_view", AS_COLUMNS},
    [ARROW_STRUCT] = {"struct", AS_COLUMNS},
    [ARROW_UNION] = {"union", AS_COLUMNS},
    [ARROW_MAP] = {"map", AS_COLUMNS},
    [ARROW_RUN_ENDS] = {"run_end_encoded", "expand it with pyarrow.compute.run_end_decode"},
};

static bool refuse_type(Task *task, const ArrowArray *array, const char *type, const char *advice) {
    return task_fail(task, ERROR_BAD_DTYPE, NULL,
                     "column \"%s\" has the Arrow type %s, which is not read: %s",
                     text_label(text_of(array->name)).text, type, advice);
}

static bool set_layout(ArrowArray *array, ArrowLayout layout, DType dtype, size_t width) {
    array->layout = layout;
    array->dtype = dtype;
    array->width = width;
    return true;
}

static bool set_fixed(ArrowArray *array, DType dtype) {
    return set_layout(array, CELLS_FIXED, dtype, dtype_size(dtype));
}

static bool read_integer(Task *task, FlatTable type, ArrowArray *array) {
    uint64_t bits = flat_integer(type, INT_BITS, sizeof(int32_t), 0);
    DTypeSet candidates = flat_integer(type, INT_IS_SIGNED, 1, 0) ? DTYPES_SIGNED : DTYPES_UNSIGNED;
    for (; candidates; candidates &= candidates - 1)
        if (dtype_size(dtype_set_first(candidates)) * 8 == bits)
            return set_fixed(array, dtype_set_first(candidates));
    return refuse_type(task, array, "integer of over 64 bits", "cast it to int64 or to float64");
}

static bool read_float(Task *task, FlatTable type, ArrowArray *array) {
    static const DType dtypes[] = {DTYPE_FLOAT16, DTYPE_FLOAT32, DTYPE_FLOAT64};
    uint64_t precision = flat_integer(type, FLOAT_PRECISION, sizeof(int16_t), 0);
    return precision < COUNT_OF(dtypes) ? set_fixed(array, dtypes[precision])
                                        : fail_damaged(task, "a float has an unknown precision");
}

static bool read_date(Task *task, FlatTable type, ArrowArray *array) {
    uint64_t unit = flat_integer(type, TEMPORAL_UNIT, sizeof(int16_t), DATE_IN_MILLIS);
    if (unit == DATE_IN_DAYS)
        return set_layout(array, CELLS_FIXED, DTYPE_DATETIME_DAY, sizeof(int32_t));
    return unit == DATE_IN_MILLIS ? set_fixed(array, DTYPE_DATETIME_MILLI)
                                  : fail_damaged(task, "a date has an unknown unit");
}

/* `seconds` is the dtype for UNIT_SECOND, which those for the finer units follow. */
static bool read_unit(Task *task, FlatTable type, DType seconds, uint64_t usual,
                      ArrowArray *array) {
    uint64_t unit = flat_integer(type, TEMPORAL_UNIT, sizeof(int16_t), usual);
    return unit <= UNIT_NANO ? set_fixed(array, (DType)(seconds + unit))
                             : fail_damaged(task, "a time has an unknown unit");
}

static bool read_timezone(Task *task, FlatTable type, ArrowArray *array) {
    Text name = flat_string(type, TEMPORAL_TIMEZONE);
    return name.length == 0 ||
           (zone_find(task, name, NULL, &(Zone){0}) &&
            (array->timezone = task_copy_string(task, name.bytes, name.length)));
}

static bool read_type(Task *task, FlatTable field, ArrowArray *array) {
    FlatTable type = flat_table(field, FIELD_TYPE);
    uint64_t kind = flat_integer(field, FIELD_KIND, 1, 0);
    switch (kind) {
    case ARROW_NULL:
        return set_layout(array, CELLS_ABSENT, DTYPE_FLOAT64, 0);
    case ARROW_BOOL:
        return set_layout(array, CELLS_BITS, DTYPE_BOOL, 0);
    case ARROW_INT:
        return read_integer(task, type, array);
    case ARROW_FLOAT:
        return read_float(task, type, array);
    case ARROW_STRING:
        return set_layout(array, CELLS_OFFSETS, DTYPE_STRING, sizeof(int32_t));
    case ARROW_LARGE_STRING:
        return set_layout(array, CELLS_OFFSETS, DTYPE_STRING, sizeof(int64_t));
    case ARROW_STRING_VIEW:
        return set_layout(array, CELLS_VIEWS, DTYPE_STRING, VIEW_SIZE);
    case ARROW_DATE:
        return read_date(task, type, array);
    case ARROW_DURATION:
        return read_unit(task, type, DTYPE_TIMEDELTA_SECOND, UNIT_MILLI, array);
    case ARROW_TIMESTAMP:
        return read_unit(task, type, DTYPE_DATETIME_SECOND, UNIT_SECOND, array) &&
               read_timezone(task, type, array);
    default:
        return kind > 0 && kind < ARROW_KIND_COUNT
                   ? refuse_type(task, array, refusals[kind].name, refusals[kind].advice)
                   : fail_damaged(task, "a column has an unknown type");
    }
}

/* Makes what has been read of the array its dictionary, and the array itself the indices. */
static bool read_encoding(Task *task, FlatTable encoding, ArrowArray *array) {
    ArrowArray *dictionary = task_allocate(task, 1, sizeof *dictionary);
    if (!dictionary)
        return false;
    *dictionary = *array;
    FlatTable index_type = flat_table(encoding, ENCODING_INDEX_TYPE);
    if (!(index_type.at ? read_integer(task, index_type, array) : set_fixed(array, DTYPE_INT32)))
        return false;
    array->layout = CELLS_INDICES;
    array->dictionary = dictionary;
    array->dictionary_id = flat_integer(encoding, ENCODING_ID, sizeof(int64_t), 0);
    return true;
}

static bool find_metadata(Task *task, FlatVector pairs, const char *key, Text *value) {
    *value = text_of("");
    for (size_t i = 0; i < pairs.count; i++)
        if (text_is(flat_string(flat_table_at(pairs, i), PAIR_KEY), key))
            *value = flat_string(flat_table_at(pairs, i), PAIR_VALUE);
    return check_metadata(task, pairs.buffer) && task_continues(task);
}

/* An extension type means more than the type that stores it: a pandas Period is stored as int64. */
static bool check_is_plain(Task *task, FlatTable field, const ArrowArray *array) {
    Text extension;
    return find_metadata(task, flat_vector(field, FIELD_METADATA, FLAT_LINK_SIZE),
                         "ARROW:extension:name", &extension) &&
           (extension.length == 0 || array->dtype == DTYPE_STRING ||
            refuse_type(task, array, text_label(extension).text,
                        "convert it to a number, a time or a string"));
}

static bool read_field(Task *task, FlatTable field, ArrowArray *array) {
    Text name = flat_string(field, FIELD_NAME);
    FlatTable encoding = flat_table(field, FIELD_ENCODING);
    if (!check_metadata(task, field.buffer))
        return false;
    if (!utf8_is_valid(name) || memchr(name.bytes, '\0', name.length))
        return fail_damaged(task, "a column's name is not UTF-8, or holds NUL");
    array->name = task_copy_string(task, name.bytes, name.length);
    return array->name && read_type(task, field, array) && check_is_plain(task, field, array) &&
           (!encoding.at || read_encoding(task, encoding, array));
}

bool arrow_read_schema(Task *task, FlatTable schema, ArrowTable *table) {
    FlatVector fields = flat_vector(schema, SCHEMA_FIELDS, FLAT_LINK_SIZE);
    if (flat_integer(schema, SCHEMA_IS_BIG_ENDIAN, sizeof(int16_t), 0))
        return task_fail(task, ERROR_BAD_FORMAT, NULL,
                         "the Arrow data is big-endian: write it on a little-endian machine");
    if (fields.count > MAX_COLUMNS)
        return task_fail(task, ERROR_TOO_LARGE, NULL,
                         "the Arrow data has %zu columns, and the limit is %d", fields.count,
                         MAX_COLUMNS);
    table->count = fields.count;
    if (!(table->arrays = task_allocate(task, fields.count, sizeof *table->arrays)))
        return false;
    for (size_t i = 0; i < fields.count; i++)
        if (!read_field(task, flat_table_at(fields, i), &table->arrays[i]))
            return false;
    return find_metadata(task, flat_vector(schema, SCHEMA_METADATA, FLAT_LINK_SIZE), "pandas",
                         &table->pandas_metadata);
}
