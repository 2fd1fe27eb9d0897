/* Each block is deflated by itself and ends on a byte boundary, so that end to end they are one
 * stream. */
#include "api/codec/gzip.h"
#include "api/codec/gzip_memory.h"
#include "core/pool.h"

#define WORKING_MEMORY (288 * KIB)
#define BLOCK (256 * KIB)
#define SAMPLE (8 * KIB)

enum { USUAL_MEMORY_LEVEL = 8 };

typedef struct Block {
    const Text *piece; /* where it starts in the rope */
    size_t offset, length;
    Bytef *packed;
    size_t packed_length;
    uLong checksum;
} Block;

typedef struct Packing {
    Task *task;
    Block *blocks;
    int strategy;
} Packing;

static size_t room_for(size_t length) {
    return length + length / 8 + 64;
}

static bool pack_block(Task *task, Block *block, int strategy) {
    ZlibMemory memory = {buffer_new(task, WORKING_MEMORY)};
    z_stream stream = zlib_stream(&memory);
    stream.next_out = block->packed;
    stream.avail_out = (uInt)room_for(block->length);
    bool done = memory.buffer && deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS,
                                              USUAL_MEMORY_LEVEL, strategy) == Z_OK;
    const Text *piece = block->piece;
    for (size_t left = block->length, offset = block->offset; done && left > 0;
         piece++, offset = 0) {
        stream.next_in = (const Bytef *)piece->bytes + offset;
        stream.avail_in = (uInt)min_size(left, piece->length - offset);
        left -= stream.avail_in;
        block->checksum = crc32(block->checksum, stream.next_in, stream.avail_in);
        deflate(&stream, left > 0 ? Z_NO_FLUSH : Z_SYNC_FLUSH);
    }
    block->packed_length = stream.total_out;
    buffer_release(memory.buffer);
    return (done && stream.avail_out > 0) || fail_out_of_memory(task);
}

static bool pack_blocks(void *context, size_t index, size_t end) {
    (void)end;
    Packing *packing = context;
    return pack_block(packing->task, &packing->blocks[index], packing->strategy);
}

/* Digits shrink by half. Base64 shrinks by a quarter, which does not repay the time. */
static bool is_worthwhile(size_t length, size_t packed_length) {
    return packed_length <= length - length / 3;
}

/* Tries a sample of a block. Digits seldom repeat, and then it is quicker not to look for repeats.
 */
static bool choose_strategy(Packing *packing, const Block *typical, bool *pays) {
    Block matched = *typical;
    matched.length = min_size(SAMPLE, matched.length);
    if (!(matched.packed = task_allocate_raw(packing->task, room_for(matched.length))))
        return false;
    Block unmatched = matched;
    if (!pack_block(packing->task, &matched, Z_DEFAULT_STRATEGY) ||
        !pack_block(packing->task, &unmatched, Z_HUFFMAN_ONLY))
        return false;
    if (unmatched.packed_length <= matched.packed_length + matched.packed_length / 8)
        packing->strategy = Z_HUFFMAN_ONLY;
    *pays = is_worthwhile(matched.length, min_size(matched.packed_length, unmatched.packed_length));
    return true;
}

static void cut_blocks(const Rope *plain, size_t length, Block *blocks) {
    const Text *piece = plain->pieces;
    for (size_t start = 0, offset = 0; start < length; start += BLOCK, offset += BLOCK) {
        while (offset >= piece->length)
            offset -= piece++->length;
        *blocks++ = (Block){piece, offset, min_size(BLOCK, length - start)};
    }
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
        checksum = crc32_combine(checksum, blocks[i].checksum, (z_off_t)blocks[i].length);
    }
    uint32_t trailer[] = {(uint32_t)checksum, (uint32_t)length}; /* little-endian, as tensors are */
    return rope_append(task, rope, final_block, sizeof final_block) &&
           rope_append(task, rope, trailer, sizeof trailer);
}

bool gzip_pack(Task *task, const Rope *plain, Rope *packed) {
    size_t length = rope_length(plain), count = (length + BLOCK - 1) / BLOCK;
    Packing packing = {task, task_allocate(task, count, sizeof(Block)), Z_DEFAULT_STRATEGY};
    *packed = (Rope){0};
    if (!packing.blocks)
        return false;
    cut_blocks(plain, length, packing.blocks);
    bool pays = true;
    if (length > 4 * SAMPLE && !choose_strategy(&packing, &packing.blocks[(count - 1) / 2], &pays))
        return false;
    if (!pays)
        return true;
    for (Block *block = packing.blocks; block < packing.blocks + count; block++)
        if (!(block->packed = task_allocate_raw(task, room_for(block->length))))
            return false;
    if (!parallel_for(task, count, 1, pack_blocks, &packing) ||
        !join_blocks(task, packing.blocks, count, length, packed))
        return false;
    if (!is_worthwhile(length, rope_length(packed)))
        *packed = (Rope){0};
    return true;
}
