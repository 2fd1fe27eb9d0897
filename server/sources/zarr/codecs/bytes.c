#include "server/sources/zarr/codecs/bytes.h"

#include "core/runtime/heap.h"

#include <blosc.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <lz4.h>
#include <zstd.h>
#include <zstd_errors.h>

static Decoded decode_zstd(const ByteStep *step, Text in, void *out, size_t *size) {
    (void)step;
    *size = ZSTD_decompress(out, *size, in.bytes, in.length);
    if (ZSTD_getErrorCode(*size) == ZSTD_error_dstSize_tooSmall)
        return DECODE_NEEDS_ROOM;
    return ZSTD_isError(*size) ? DECODE_DAMAGED : DECODED;
}

static Decoded decode_blosc(const ByteStep *step, Text in, void *out, size_t *size) {
    (void)step;
    size_t room = *size, whole, packed, block;
    if (blosc_cbuffer_validate(in.bytes, in.length, size) != 0)
        return DECODE_DAMAGED;
    if (*size > room)
        return DECODE_NEEDS_ROOM;
    blosc_cbuffer_sizes(in.bytes, &whole, &packed, &block); /* it allocates a few blocks */
    if (block > max_size(*size, 1))
        return DECODE_DAMAGED;
    heap_begin_scratch(); /* c-blosc takes no allocator of ours */
    int decoded = blosc_decompress_ctx(in.bytes, out, *size, 1);
    heap_end_scratch();
    return decoded == (int)*size ? DECODED : DECODE_DAMAGED;
}

/* numcodecs puts the length before one block. */
static Decoded decode_lz4(const ByteStep *step, Text in, void *out, size_t *size) {
    (void)step;
    uint32_t length;
    if (in.length < sizeof length)
        return DECODE_DAMAGED;
    memcpy(&length, in.bytes, sizeof length);
    if (length > *size)
        return DECODE_NEEDS_ROOM;
    *size = length;
    return LZ4_decompress_safe(in.bytes + sizeof length, out, (int)(in.length - sizeof length),
                               (int)length) == (int)length
               ? DECODED
               : DECODE_DAMAGED;
}

static Decoded inflate_stream(uint32_t wrapper, Text in, void *out, size_t *size) {
    struct inflate_state state;
    isal_inflate_init(&state);
    state.crc_flag = wrapper;
    state.next_in = (uint8_t *)in.bytes;
    state.avail_in = (uint32_t)in.length;
    state.next_out = out;
    state.avail_out = (uint32_t)*size;
    if (isal_inflate(&state) != ISAL_DECOMP_OK)
        return DECODE_DAMAGED;
    if (state.block_state != ISAL_BLOCK_FINISH)
        return state.avail_out == 0 ? DECODE_NEEDS_ROOM : DECODE_DAMAGED;
    *size -= state.avail_out;
    return DECODED;
}

static Decoded decode_gzip(const ByteStep *step, Text in, void *out, size_t *size) {
    (void)step;
    return inflate_stream(ISAL_GZIP, in, out, size);
}

static Decoded decode_zlib(const ByteStep *step, Text in, void *out, size_t *size) {
    (void)step;
    return inflate_stream(ISAL_ZLIB, in, out, size);
}

/* For a filter, whose output is as long as its input. */
static Decoded check_filter(Text in, size_t width, size_t *size) {
    if (in.length > *size)
        return DECODE_NEEDS_ROOM;
    *size = in.length;
    return in.length % width == 0 ? DECODED : DECODE_DAMAGED;
}

static Decoded decode_shuffle(const ByteStep *step, Text in, void *out, size_t *size) {
    Decoded result = check_filter(in, step->width, size);
    size_t width = step->width, count = result == DECODED ? in.length / width : 0;
    for (size_t i = 0; i < count; i++)
        for (size_t byte = 0; byte < width; byte++)
            ((char *)out)[i * width + byte] = in.bytes[byte * count + i];
    return result;
}

#define ACCUMULATE(type)                                                                           \
    for (type *value = (type *)out + 1; value < (type *)out + count; value++)                      \
    *value = (type)(*value + value[-1])

static Decoded decode_delta(const ByteStep *step, Text in, void *out, size_t *size) {
    size_t width = dtype_size(step->dtype), count = in.length / width;
    Decoded result = check_filter(in, width, size);
    if (result != DECODED || count == 0)
        return result;
    memcpy(out, in.bytes, in.length);
    if (step->dtype == DTYPE_FLOAT32)
        ACCUMULATE(float);
    else if (step->dtype == DTYPE_FLOAT64)
        ACCUMULATE(double);
    else if (width == 1)
        ACCUMULATE(uint8_t);
    else if (width == 2)
        ACCUMULATE(uint16_t);
    else if (width == 4)
        ACCUMULATE(uint32_t);
    else
        ACCUMULATE(uint64_t);
    return DECODED;
}

static uint32_t sum_crc32c(Text bytes) {
    return ~crc32_iscsi((unsigned char *)bytes.bytes, (int)bytes.length, UINT32_MAX);
}

static uint32_t sum_crc32(Text bytes) {
    return crc32_gzip_refl(0, (const unsigned char *)bytes.bytes, bytes.length);
}

static uint32_t sum_adler32(Text bytes) {
    return isal_adler32(1, (const unsigned char *)bytes.bytes, bytes.length);
}

/* As HDF5 has it: of big-endian words, with each carry added back in. */
static uint32_t sum_fletcher32(Text bytes) {
    const unsigned char *at = (const unsigned char *)bytes.bytes;
    uint32_t low = 0, high = 0;
    for (size_t i = 0; i < bytes.length; i += 2) {
        low += (uint32_t)at[i] << 8 | (i + 1 < bytes.length ? at[i + 1] : 0);
        low = (low & 0xFFFF) + (low >> 16);
        high += low;
        high = (high & 0xFFFF) + (high >> 16);
    }
    return high << 16 | low;
}

static const ByteCodec codecs[] = {
    {"zstd", true, decode_zstd},
    {"blosc", true, decode_blosc},
    {"gzip", true, decode_gzip},
    {"zlib", true, decode_zlib},
    {"lz4", true, decode_lz4},
    {"shuffle", false, decode_shuffle},
    {"delta", false, decode_delta},
    {"crc32c", .checksum = sum_crc32c},
    {"crc32", .checksum = sum_crc32, .is_checksum_first = true},
    {"adler32", .checksum = sum_adler32, .is_checksum_first = true},
    {"fletcher32", .checksum = sum_fletcher32},
};

const ByteCodec *byte_codec_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(codecs); i++)
        if (strcmp(codecs[i].name, name) == 0)
            return &codecs[i];
    return NULL;
}

Label byte_codecs_label(void) {
    Label label = {0};
    for (size_t i = 0; i < COUNT_OF(codecs); i++)
        label_append(&label, "%s%s", i > 0 ? ", " : "", codecs[i].name);
    return label;
}
