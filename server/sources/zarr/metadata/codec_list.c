#include "server/sources/zarr/metadata/codec_list.h"

#define NUMCODECS "numcodecs."

typedef struct CodecList {
    const Metadata *metadata;
    Encoding *encoding;
    bool has_bytes; /* a codec has turned the elements into bytes */
} CodecList;

static bool fail_use(const CodecList *list, const char *name, const char *how) {
    return fail_metadata(list->metadata, "has the codec '%s' %s, which cannot be read",
                         text_label(text_of(name)).text, how);
}

/* Whether a filter stores the dtype that it is given. */
static bool keeps_dtype(const json_t *settings) {
    const json_t *stored = json_object_get(settings, "astype");
    return !json_is_string(stored) || json_equal(stored, json_object_get(settings, "dtype"));
}

static bool configure(const CodecList *list, const json_t *settings, ByteStep *step) {
    const char *name = step->codec->name;
    const char *location = string_or_empty(json_object_get(settings, "location"));
    step->is_checksum_first =
        *location ? strcmp(location, "start") == 0 : step->codec->is_checksum_first;
    const json_t *width = json_object_get(settings, "elementsize");
    step->width = !width                          ? 4
                  : json_integer_value(width) > 1 ? (size_t)json_integer_value(width)
                                                  : 1;
    if (strcmp(name, "delta") != 0)
        return true;
    Text dtype = text_of(string_or_empty(json_object_get(settings, "dtype")));
    NpyItem item = npy_item_of(dtype);
    step->dtype = item.dtype ? item.dtype : dtype_from_name(dtype);
    return (dtype_in(step->dtype, DTYPES_NUMBER & ~DTYPES_HALF) && !item.is_big_endian &&
            keeps_dtype(settings)) ||
           fail_use(list, name, "with that dtype or astype");
}

static bool add_step(CodecList *list, const char *name, const json_t *settings) {
    Encoding *encoding = list->encoding;
    if (strcmp(name, "bitround") == 0 ||
        strcmp(name, "quantize") == 0) /* only rounded, on writing */
        return keeps_dtype(settings) || fail_use(list, name, "with an astype");
    const ByteCodec *codec = byte_codec_named(name);
    if (!codec)
        return fail_metadata(list->metadata,
                             "has the codec '%s', which cannot be read. Write the array again with "
                             "others, such as: %s",
                             text_label(text_of(name)).text, byte_codecs_label().text);
    if (encoding->step_count == MAX_BYTE_STEPS)
        return fail_metadata(list->metadata, "has over %d codecs", MAX_BYTE_STEPS);
    ByteStep *step = &encoding->steps[encoding->step_count++];
    *step = (ByteStep){codec};
    return configure(list, settings, step);
}

static bool is_text_codec(const char *name) {
    return strcmp(name, "vlen-utf8") == 0 || strcmp(name, "vlen-bytes") == 0;
}

/* For the codec that turns elements into bytes. */
static bool serialise(CodecList *list, const char *name) {
    if (list->has_bytes || is_text_codec(name) != (list->encoding->item.kind == 'O'))
        return fail_use(list, name, "in that place, or for that dtype");
    list->has_bytes = true;
    return true;
}

static bool check_complete(const CodecList *list) {
    return list->has_bytes ||
           fail_metadata(list->metadata, "lacks the codec '%s'",
                         list->encoding->item.kind == 'O' ? "vlen-utf8" : "bytes");
}

static bool add_filter(CodecList *list, const json_t *filter) {
    const char *name = string_or_empty(json_object_get(filter, "id"));
    return is_text_codec(name) ? serialise(list, name) : add_step(list, name, filter);
}

bool read_filters(const Metadata *metadata, const json_t *filters, const json_t *compressor,
                  Encoding *encoding) {
    if (filters && !json_is_null(filters) && !json_is_array(filters))
        return fail_metadata(metadata, "has filters that are not a list");
    CodecList list = {metadata, encoding, encoding->item.kind != 'O'};
    for (size_t i = 0; i < json_array_size(filters); i++)
        if (!add_filter(&list, json_array_get(filters, i)))
            return false;
    return (!compressor || json_is_null(compressor) || add_filter(&list, compressor)) &&
           check_complete(&list);
}

static bool transpose(const CodecList *list, const json_t *permutation, AxisOrder *order) {
    AxisOrder before = *order;
    AxisSet seen = 0;
    bool is_valid =
        json_is_array(permutation) && json_array_size(permutation) == (size_t)order->rank;
    for (int i = 0; is_valid && i < order->rank; i++) {
        const json_t *entry = json_array_get(permutation, (size_t)i);
        json_int_t axis = json_is_integer(entry) ? json_integer_value(entry) : -1;
        if ((is_valid = axis >= 0 && axis < order->rank && !axis_in((int)axis, seen))) {
            order->axes[i] = before.axes[axis];
            seen |= (AxisSet)1 << axis;
        }
    }
    if (!is_valid)
        return fail_metadata(list->metadata, "transposes by %s: expected each of %d axes once",
                             field_label(permutation).text, order->rank);
    return (!list->has_bytes && list->encoding->step_count == 0) ||
           fail_use(list, "transpose", "after another");
}

/* A step before this one was a filter of elements, which is undone before their bytes are swapped.
 */
static bool read_endian(CodecList *list, const json_t *endian) {
    bool is_big = strcmp(string_or_empty(endian), "big") == 0;
    list->encoding->item.is_big_endian = is_big;
    if (endian && !is_big && strcmp(string_or_empty(endian), "little") != 0)
        return fail_metadata(list->metadata, "has the endian %s: expected \"little\" or \"big\"",
                             field_label(endian).text);
    return !is_big || list->encoding->step_count == 0 ||
           fail_use(list, "bytes", "as big-endian after a filter");
}

static bool add_codec(CodecList *list, const json_t *codec, AxisOrder *order) {
    const char *name = extension_name(codec);
    if (strcmp(name, "transpose") == 0)
        return transpose(list, extension_setting(codec, "order"), order);
    if (strcmp(name, "bytes") == 0 || is_text_codec(name))
        return serialise(list, name) && read_endian(list, extension_setting(codec, "endian"));
    name += strncmp(name, NUMCODECS, strlen(NUMCODECS)) == 0 ? strlen(NUMCODECS) : 0;
    return add_step(list, name, json_object_get(codec, "configuration"));
}

bool read_codecs(const Metadata *metadata, const json_t *codecs, AxisOrder *order,
                 Encoding *encoding, const json_t **sharding) {
    CodecList list = {metadata, encoding};
    for (size_t i = 0, count = json_array_size(codecs); i < count; i++) {
        const json_t *codec = json_array_get(codecs, i);
        if (strcmp(extension_name(codec), "sharding_indexed") == 0) {
            if (!sharding || i + 1 < count || list.has_bytes || encoding->step_count > 0)
                return fail_use(&list, "sharding_indexed",
                                "within a shard, or beside other codecs");
            *sharding = codec;
            return true;
        }
        if (!add_codec(&list, codec, order))
            return false;
    }
    return check_complete(&list);
}
