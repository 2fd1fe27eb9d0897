/* Each block is deflated by itself and ends on a byte boundary, so that end to end they are one
 * stream. */
#include "api/codec/compression/gzip.h"
#include "core/runtime/pool.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#define BLOCK (256 * KIB)

typedef struct Block {
    RopeReader plain;
    uint8_t *packed;
    size_t packed_length;
    uint32_t checksum;
} Block;

typedef struct Packing {
    Task *task;
    Block *blocks;
} Packing;

typedef struct Deflater {
    struct isal_zstream stream;
    uint8_t level_buffer[ISAL_DEF_LVL1_DEFAULT];
} Deflater;

/* What does not shrink is stored as it is, so this is ample. */
static size_t room_for(size_t length) {
    return length + length / 8 + ISAL_DEF_MAX_HDR_SIZE;
}

static bool deflate_block(Deflater *deflater, Block *block) {
    struct isal_zstream *stream = &deflater->stream;
    isal_deflate_init(stream);
    stream->level = 1;
    stream->level_buf = deflater->level_buffer;
    stream->level_buf_size = sizeof deflater->level_buffer;
    stream->next_out = block->packed;
    stream->avail_out = (uint32_t)room_for(block->plain.left);
    for (RopeReader reader = block->plain; reader.left > 0;) {
        Text text = rope_read(&reader, BLOCK);
        stream->next_in = (uint8_t *)text.bytes;
        stream->avail_in = (uint32_t)text.length;
        stream->flush = reader.left > 0 ? NO_FLUSH : SYNC_FLUSH;
        block->checksum = crc32_gzip_refl(block->checksum, stream->next_in, text.length);
        if (isal_deflate(stream) != COMP_OK || stream->avail_in > 0 || stream->avail_out == 0)
            return false;
    }
    block->packed_length = stream->total_out;
    return true;
}

static bool pack_block(void *context, size_t index, size_t end) {
    (void)end;
    Packing *packing = context;
    Buffer *memory = buffer_new(packing->task, sizeof(Deflater));
    bool done = memory && deflate_block(memory->bytes, &packing->blocks[index]);
    buffer_release(memory);
    return done || task_fail(packing->task, ERROR_INTERNAL, NULL, "a block could not be deflated");
}

static bool join_blocks(Task *task, const Block *blocks, size_t count, size_t length, Rope *rope) {
    static const unsigned char header[] = {0x1F, 0x8B, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 0xFF};
    static const unsigned char final_block[] = {3, 0};
    Text *pieces =
        rope_append(task, rope, header, sizeof header) ? rope_add_pieces(task, rope, count) : NULL;
    if (!pieces)
        return false;
    uLong checksum = 0;
    for (size_t i = 0; i < count; i++) {
        pieces[i] = (Text){(const char *)blocks[i].packed, blocks[i].packed_length};
        checksum = crc32_combine(checksum, blocks[i].checksum, (z_off_t)blocks[i].plain.left);
    }
    uint32_t trailer[] = {(uint32_t)checksum, (uint32_t)length}; /* little-endian, as tensors are */
    return rope_append(task, rope, final_block, sizeof final_block) &&
           rope_append(task, rope, trailer, sizeof trailer);
}

bool gzip_pack(Task *task, const Rope *plain, Rope *packed) {
    size_t length = rope_length(plain), count = divide_up(length, BLOCK);
    Packing packing = {task, task_allocate(task, count, sizeof(Block))};
    *packed = (Rope){0};
    if (!packing.blocks)
        return false;
    RopeReader rest = {plain->pieces, 0, length};
    for (Block *block = packing.blocks; block < packing.blocks + count; block++) {
        block->plain = rope_take(&rest, BLOCK);
        if (!(block->packed = task_allocate_raw(task, room_for(block->plain.left))))
            return false;
    }
    return parallel_for(task, count, 1, pack_block, &packing) &&
           join_blocks(task, packing.blocks, count, length, packed);
}
