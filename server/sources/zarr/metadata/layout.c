/* How an array's chunks are named, cut and encoded. */
#include "server/sources/zarr/metadata/codec_list.h"

enum { MAX_SHARD_CHUNKS = 1 << 22 };

static const json_t *field(const Metadata *metadata, const char *key) {
    return json_object_get(metadata->document, key);
}

static bool read_chunk_shape(const Metadata *metadata, const json_t *list, int rank, Shape *chunk) {
    return read_sizes(metadata, list, "a chunk's shape", chunk) &&
           ((chunk->rank == rank && shape_count(chunk) > 0) ||
            fail_metadata(metadata, "has %s for a chunk's shape: expected %d sizes above 0",
                          shape_label(chunk).text, rank));
}

static bool read_separator(const Metadata *metadata, const json_t *given, char usual,
                           Layout *layout) {
    const char *separator = string_or_empty(given);
    layout->separator = (char)(*separator ? *separator : usual);
    return !given || json_is_null(given) || strcmp(separator, ".") == 0 ||
           strcmp(separator, "/") == 0 ||
           fail_metadata(metadata, "has the separator %s: expected \".\" or \"/\"",
                         field_label(given).text);
}

/* Gives an encoding the axes of a chunk, which are stored in that order. */
static bool lay_out(const Metadata *metadata, const Shape *chunk, const AxisOrder *order,
                    Encoding *encoding) {
    size_t width = max_size(encoding->item.size, dtype_size(encoding->item.dtype));
    if (saturating_multiply(shape_count(chunk), width) > MAX_CHUNK_BYTES)
        return fail_metadata(metadata, "has chunks of shape %s, which pass the limit of %s",
                             shape_label(chunk).text, size_label(MAX_CHUNK_BYTES).text);
    encoding->axes.rank = chunk->rank;
    ptrdiff_t stride = 1;
    for (int i = chunk->rank; i-- > 0;) {
        int axis = order->axes[i];
        encoding->axes.sizes[axis] = (size_t)chunk->dims[axis];
        encoding->axes.strides[axis] = stride;
        stride *= chunk->dims[axis];
    }
    return true;
}

static bool read_format_2(const Metadata *metadata, int rank, Layout *layout, Shape *chunk) {
    const char *letter = string_or_empty(field(metadata, "order"));
    if (strcmp(letter, "C") != 0 && strcmp(letter, "F") != 0)
        return fail_metadata(metadata, "has the order %s: expected \"C\" or \"F\"",
                             field_label(field(metadata, "order")).text);
    AxisOrder order = {rank};
    for (int i = 0; i < rank; i++)
        order.axes[i] = *letter == 'C' ? i : rank - 1 - i;
    return read_chunk_shape(metadata, field(metadata, "chunks"), rank, chunk) &&
           read_separator(metadata, field(metadata, "dimension_separator"), '.', layout) &&
           read_filters(metadata, field(metadata, "filters"), field(metadata, "compressor"),
                        &layout->encoding) &&
           lay_out(metadata, chunk, &order, &layout->encoding);
}

/* `order` is that of the shard's axes. */
static bool read_index(const Metadata *metadata, const json_t *sharding, const Shape *counts,
                       AxisOrder order, Layout *layout) {
    const json_t *location = extension_setting(sharding, "index_location");
    layout->is_index_first = strcmp(string_or_empty(location), "start") == 0;
    if (location && !layout->is_index_first && strcmp(string_or_empty(location), "end") != 0)
        return fail_metadata(metadata, "has the index_location %s: expected \"start\" or \"end\"",
                             field_label(location).text);
    if (counts->rank == MAX_RANK || shape_count(counts) > MAX_SHARD_CHUNKS)
        return fail_metadata(metadata, "has shards of over %d chunks or %d axes", MAX_SHARD_CHUNKS,
                             MAX_RANK - 1);
    Shape index = *counts;
    index.dims[index.rank++] = 2;
    order.axes[order.rank++] = counts->rank;
    layout->index.item = (NpyItem){DTYPE_UINT64, 'u', sizeof(uint64_t)};
    if (!read_codecs(metadata, extension_setting(sharding, "index_codecs"), &order, &layout->index,
                     NULL))
        return false;
    for (size_t i = 0; i < layout->index.step_count; i++)
        if (layout->index.steps[i].codec->is_compressor)
            return fail_metadata(metadata, "compresses a shard's index, which has no size then");
    return lay_out(metadata, &index, &order, &layout->index);
}

/* Turns `chunk` from a shard's shape into that of the chunks in it. */
static bool read_sharding(const Metadata *metadata, const json_t *sharding, AxisOrder *order,
                          Layout *layout, Shape *chunk) {
    Shape inner, *counts = &layout->shards.chunk;
    if (!read_chunk_shape(metadata, extension_setting(sharding, "chunk_shape"), chunk->rank,
                          &inner))
        return false;
    counts->rank = inner.rank;
    for (int i = 0; i < inner.rank; i++) {
        int axis = order->axes[i];
        if (chunk->dims[axis] % inner.dims[i] != 0)
            return fail_metadata(metadata, "has chunks of shape %s, which do not divide a shard",
                                 shape_label(&inner).text);
        counts->dims[axis] = chunk->dims[axis] / inner.dims[i];
        chunk->dims[axis] = inner.dims[i];
    }
    layout->is_sharded = true;
    return read_index(metadata, sharding, counts, *order, layout) &&
           read_codecs(metadata, extension_setting(sharding, "codecs"), order, &layout->encoding,
                       NULL);
}

/* An extension may change what the chunks mean, unless it says otherwise. */
static bool check_extensions(const Metadata *metadata) {
    static const char *const known[] = {
        "zarr_format", "node_type",          "shape",  "data_type",  "chunk_grid",
        "fill_value",  "chunk_key_encoding", "codecs", "attributes", "dimension_names"};
    const char *key;
    json_t *value;
    json_object_foreach (metadata->document, key, value) {
        bool is_harmless = json_is_false(json_object_get(value, "must_understand")) ||
                           (strcmp(key, "storage_transformers") == 0 && !json_array_size(value));
        for (size_t i = 0; i < COUNT_OF(known); i++)
            is_harmless |= strcmp(key, known[i]) == 0;
        if (!is_harmless)
            return fail_metadata(metadata, "has the extension '%s', which cannot be read",
                                 text_label(text_of(key)).text);
    }
    return true;
}

static bool read_format_3(const Metadata *metadata, int rank, Layout *layout, Shape *chunk) {
    const json_t *grid = field(metadata, "chunk_grid"), *sharding = NULL;
    const json_t *keys = field(metadata, "chunk_key_encoding");
    if (strcmp(extension_name(grid), "regular") != 0)
        return fail_metadata(metadata, "has the chunk_grid %s: only \"regular\" can be read",
                             field_label(grid).text);
    layout->has_prefix = strcmp(extension_name(keys), "default") == 0;
    if (!layout->has_prefix && strcmp(extension_name(keys), "v2") != 0)
        return fail_metadata(metadata,
                             "has the chunk_key_encoding %s: expected \"default\" or \"v2\"",
                             field_label(keys).text);
    AxisOrder order = {rank};
    for (int i = 0; i < rank; i++)
        order.axes[i] = i;
    return check_extensions(metadata) &&
           read_chunk_shape(metadata, extension_setting(grid, "chunk_shape"), rank, chunk) &&
           read_separator(metadata, extension_setting(keys, "separator"),
                          layout->has_prefix ? '/' : '.', layout) &&
           read_codecs(metadata, field(metadata, "codecs"), &order, &layout->encoding, &sharding) &&
           (!sharding || read_sharding(metadata, sharding, &order, layout, chunk)) &&
           lay_out(metadata, chunk, &order, &layout->encoding);
}

bool metadata_layout(const Metadata *metadata, const Shape *shape, Layout *layout) {
    *layout = (Layout){0};
    Shape chunk;
    if (!read_item(metadata, &layout->encoding.item) ||
        !(metadata->format == 2 ? read_format_2 : read_format_3)(metadata, shape->rank, layout,
                                                                 &chunk) ||
        !read_fill(metadata, &layout->encoding.item, &layout->fill))
        return false;
    layout->grid = grid_of(shape, &chunk);
    if (layout->is_sharded) {
        Shape chunks = {shape->rank};
        memcpy(chunks.dims, layout->grid.counts, sizeof chunks.dims);
        layout->shards = grid_of(&chunks, &layout->shards.chunk);
    }
    return true;
}
