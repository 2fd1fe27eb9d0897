/* An array's dtype and its fill value. */
#include "api/codec/common/base64.h"
#include "core/number/read.h"
#include "core/tensor/time.h"
#include "server/sources/zarr/metadata/fields.h"

#include <stdio.h>
#include <stdlib.h>

static NpyItem item_of(DType dtype) {
    return (NpyItem){dtype, dtype_traits[dtype].npy_kind, dtype_size(dtype)};
}

static NpyItem time_item(const json_t *type, DType (*dtype_of)(TimeUnit)) {
    const char *name = string_or_empty(extension_setting(type, "unit"));
    TimeUnit unit = strcmp(name, "μs") == 0 ? TIME_MICRO : time_unit_from_name(text_of(name));
    bool is_plain = json_integer_value(extension_setting(type, "scale_factor")) == 1;
    return item_of(unit != TIME_UNIT_COUNT && is_plain ? dtype_of(unit) : DTYPE_UNKNOWN);
}

static NpyItem padded_item(const json_t *type, char kind, json_int_t multiple) {
    json_int_t size = json_integer_value(extension_setting(type, "length_bytes"));
    return (NpyItem){size > 0 && size % multiple == 0 ? DTYPE_STRING : DTYPE_UNKNOWN, kind,
                     (size_t)size};
}

static NpyItem named_item(const json_t *type) {
    Text name = text_of(extension_name(type));
    if (text_is(name, "string") || text_is(name, "variable_length_bytes") || text_is(name, "bytes"))
        return (NpyItem){DTYPE_STRING, 'O'};
    if (text_is(name, "fixed_length_utf32"))
        return padded_item(type, 'U', sizeof(uint32_t));
    if (text_is(name, "null_terminated_bytes"))
        return padded_item(type, 'S', 1);
    if (text_is(name, "numpy.datetime64"))
        return time_item(type, datetime_dtype);
    if (text_is(name, "numpy.timedelta64"))
        return time_item(type, timedelta_dtype);
    return item_of(dtype_from_name(name));
}

static NpyItem described_item(const json_t *type) {
    Text descr = text_of(string_or_empty(type));
    if (text_is(descr, "|O"))
        return (NpyItem){DTYPE_STRING, 'O'};
    return text_is(descr, "bfloat16") ? item_of(DTYPE_BFLOAT16) : npy_item_of(descr);
}

bool read_item(const Metadata *metadata, NpyItem *item) {
    bool is_named = metadata->format == 3;
    const json_t *type = json_object_get(metadata->document, is_named ? "data_type" : "dtype");
    *item = is_named ? named_item(type) : described_item(type);
    return item->dtype || fail_metadata(metadata, "has the dtype %s, which no tensor holds",
                                        field_label(type).text);
}

/* "0x7fc00001" gives a float's bits. */
static bool read_bits(const char *text, size_t size, void *element) {
    const char *digits = text + 2;
    if (strlen(digits) != 2 * size || strspn(digits, "0123456789abcdefABCDEF") != 2 * size)
        return false;
    uint64_t bits = strtoull(digits, NULL, 16);
    memcpy(element, &bits, size);
    return true;
}

static bool read_number(const json_t *value, DType dtype, void *element) {
    char digits[32] = "";
    if (json_is_real(value))
        snprintf(digits, sizeof digits, "%.17g", json_real_value(value));
    else if (json_is_integer(value) || json_is_boolean(value))
        snprintf(digits, sizeof digits, "%lld", json_integer_value(value) + json_is_true(value));
    const char *text = json_is_string(value) ? json_string_value(value) : digits;
    if (dtype_in(dtype, DTYPES_TIME) && strcmp(text, "NaT") == 0)
        return memcpy(element, &(int64_t){NAT}, sizeof(int64_t));
    if (strncmp(text, "0x", 2) == 0 && dtype_in(dtype, DTYPES_FLOAT))
        return read_bits(text, dtype_size(dtype), element);
    return number_read(element, dtype_underlying(dtype), text_of(text), false) == FITS;
}

static bool read_complex(const json_t *value, DType part, char *element) {
    return json_array_size(value) == 2 && read_number(json_array_get(value, 0), part, element) &&
           read_number(json_array_get(value, 1), part, element + dtype_size(part));
}

static bool is_base64_text(const Metadata *metadata, const NpyItem *item) {
    const json_t *filter = json_array_get(json_object_get(metadata->document, "filters"), 0);
    return item->kind == 'S' ||
           strstr(extension_name(json_object_get(metadata->document, "data_type")), "bytes") ||
           strcmp(string_or_empty(json_object_get(filter, "id")), "vlen-bytes") == 0;
}

/* zarr 2 gave text of any length the fill value 0, and read that as empty. */
static bool read_text(const Metadata *metadata, const NpyItem *item, const json_t *value,
                      Text *text) {
    if (!json_is_string(value))
        return json_is_integer(value) && json_integer_value(value) == 0;
    *text = (Text){json_string_value(value), json_string_length(value)};
    if (is_base64_text(metadata, item)) {
        size_t length = base64_decoded_length(*text);
        char *bytes = task_allocate_raw(metadata->task, length);
        if (!bytes || !decode_base64(*text, bytes))
            return false;
        *text = (Text){bytes, length};
    }
    while (item->kind != 'O' && text->length > 0 && text->bytes[text->length - 1] == '\0')
        text->length--;
    return utf8_is_valid(*text);
}

bool decode_base64(Text text, void *bytes) {
    Task quiet; /* so that the caller can explain a failure */
    task_start(&quiet, NULL, 0);
    bool is_decoded = base64_decode(&quiet, bytes, text, NULL);
    task_finish(&quiet);
    return is_decoded;
}

bool read_fill(const Metadata *metadata, const NpyItem *item, Element *fill) {
    const json_t *value = json_object_get(metadata->document, "fill_value");
    *fill = dtype_in(item->dtype, DTYPES_TIME) ? (Element){{(uint64_t)NAT}}
                                               : *zero_element(item->dtype);
    bool is_read = !value || json_is_null(value) ||
                   (item->dtype == DTYPE_STRING ? read_text(metadata, item, value, &fill->text)
                    : dtype_in(item->dtype, DTYPES_COMPLEX)
                        ? read_complex(value, dtype_real(item->dtype), (char *)fill)
                        : read_number(value, item->dtype, fill));
    return is_read || fail_metadata(metadata, "has the fill_value %s, which is no %s",
                                    field_label(value).text, dtype_name(item->dtype));
}
