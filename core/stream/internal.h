/* What the files of this folder and its subfolders share. */
#pragma once

#include "core/stream/pass.h"
#include "core/stream/regions/read.h"

enum { MEMOS = 8, STRIPS = 2 };

/* The block that was last read of a tensor that several ops take. */
typedef struct Memo {
    const Lazy *lazy;
    Region region;
    Tensor block;
    size_t used; /* when, by the streamer's count of uses */
} Memo;

/* Many blocks of a tiled tensor, which were read at once. */
typedef struct Strip {
    const Lazy *lazy;
    Region region;
    Tensor block; /* may have no elements */
    size_t asked; /* elements, since it was read */
    bool has_bad_element;
} Strip;

typedef struct HeldTensor {
    Tensor tensor;
    struct HeldTensor *next;
} HeldTensor;

/* A copy of a call that outlasts its node's turn. It has references of its own to its operands. */
typedef struct KeptCall {
    Call call; /* first, so that the Call * of one that streams is a KeptCall * */
    const Location *location;
    size_t passes; /* in the queue */
    struct KeptCall *next;
} KeptCall;

typedef struct Trues Trues; /* rows/trues.c */

struct Streamer {
    Task *task;
    Memo memos[MEMOS];
    size_t uses;
    Strip strips[STRIPS];
    HeldTensor *held;
    KeptCall *calls;
    Pass *queue;  /* oldest first */
    Trues *trues; /* of each mask that has been met */
};

/* streamer.c */
void forget_blocks(Streamer *streamer);

/* streamer.c: the bytes of a result that can be kept. */
size_t kept_size(void);

/* strips.c: as stream_read, for a reader of a lazy tensor that may go through it in row-major
 * order. The region is not empty. */
bool read_through_strip(Streamer *streamer, const Tensor *tensor, const Region *region,
                        Tensor *block);

/* streamer.c: for a block that contradicts an earlier pass. Always false. */
bool fail_changed_between_passes(Task *task);

/* calls.c: lets go of its operands and outputs. */
void kept_call_release(KeptCall *kept);

/* calls.c: a block is computed in the turn of some later node. This points an error that has no
 * location at the call's own. Always false. */
bool blame_call(const Call *call);

/* A lazy tensor that is made from one other, and from no call. */
typedef struct Derived {
    Lazy lazy;          /* first, so that a Lazy * is a Derived * */
    Streamer *streamer; /* or NULL */
    Tensor input;       /* lazy */
} Derived;

/* derived.c: makes `output` lazy, and gives its state: `size` zeroed bytes that start with a
 * Derived. The caller sets `read`. If the input has an `expect`, it gets the given one. NULL on
 * failure. */
void *derive(Task *task, Streamer *streamer, const Tensor *input, Tensor *output, size_t size,
             void (*expect)(Lazy *, Task *, const Region *));

/* derived.c: a region of its input. */
bool read_input(const Derived *derived, Task *task, const Region *region, Tensor *block);
