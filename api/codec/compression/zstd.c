#include "api/codec/compression/zstd.h"

#include "core/runtime/budget.h"

#include <zstd.h>

#define WORKING_MEMORY (640 * KIB) /* that the library takes from malloc, with these parameters */
#define STEP (128 * KIB)           /* between looks at the time */

/* Digits seldom repeat, so a search for long matches in a small table loses little. It is over
 * twice as fast on them as plain level 1. */
static const struct {
    ZSTD_cParameter name;
    int value;
} parameters[] = {{ZSTD_c_compressionLevel, 1},
                  {ZSTD_c_windowLog, 17},
                  {ZSTD_c_minMatch, 7},
                  {ZSTD_c_hashLog, 10}};

typedef struct Frame {
    Task *task;
    ZSTD_CCtx *context;
    Rope *packed;
    ZSTD_outBuffer out; /* the rope's last piece, which is full at first */
    size_t piece_size;
} Frame;

static bool feed(Frame *frame, Text text, ZSTD_EndDirective directive) {
    ZSTD_inBuffer in = {text.bytes, text.length, 0};
    size_t unflushed;
    do {
        if (frame->out.pos == frame->out.size) {
            frame->out = (ZSTD_outBuffer){task_allocate_raw(frame->task, frame->piece_size),
                                          frame->piece_size};
            if (!frame->out.dst || !rope_add_pieces(frame->task, frame->packed, 1))
                return false;
        }
        unflushed = ZSTD_compressStream2(frame->context, &frame->out, &in, directive);
        if (ZSTD_isError(unflushed))
            return fail_out_of_memory(frame->task);
        frame->packed->pieces[frame->packed->count - 1] = (Text){frame->out.dst, frame->out.pos};
    } while (in.pos < in.size || (directive == ZSTD_e_end && unflushed > 0));
    return true;
}

static bool pack(Frame *frame, const Rope *plain) {
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        ZSTD_CCtx_setParameter(frame->context, parameters[i].name, parameters[i].value);
    ZSTD_CCtx_setPledgedSrcSize(frame->context, rope_length(plain));
    RopeReader reader = {plain->pieces, 0, rope_length(plain)};
    while (reader.left > 0)
        if (!task_continues(frame->task) || !feed(frame, rope_read(&reader, STEP), ZSTD_e_continue))
            return false;
    return feed(frame, text_of(""), ZSTD_e_end);
}

bool zstd_pack(Task *task, const Rope *plain, Rope *packed) {
    *packed = (Rope){0};
    if (!budget_charge(task, WORKING_MEMORY))
        return false;
    Frame frame = {task, ZSTD_createCCtx(), packed,
                   .piece_size = min_size(ZSTD_compressBound(rope_length(plain)), STEP)};
    bool done = frame.context ? pack(&frame, plain) : fail_out_of_memory(task);
    ZSTD_freeCCtx(frame.context);
    budget_refund(task, WORKING_MEMORY);
    return done;
}
