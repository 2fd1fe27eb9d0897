#include "core/stream/calls.h"
#include "core/stream/internal.h"

Cut stream_cut(const Tensor *tensor, AxisSet whole) {
    return cut_for(&tensor->shape, tiling_of(tensor), whole, block_elements_of(tensor));
}

void stream_queue(Pass *pass) {
    Pass **end = &pass->call->streamer->queue;
    while (*end)
        end = &(*end)->next;
    pass->next = NULL;
    *end = pass;
    ((KeptCall *)pass->call)->passes++;
}

static size_t count_inputs(const Pass *pass) {
    size_t count = 0;
    while (count < MAX_PASS_INPUTS && pass->inputs[count])
        count++;
    return count;
}

static void expect_group(const Pass *pass, const Region *within, const Region *group) {
    Region region = region_pick(within, group);
    for (size_t i = 0; i < count_inputs(pass); i++) {
        region.rank = pass->inputs[i]->shape.rank;
        stream_expect(pass->call->streamer, pass->inputs[i], &region);
    }
}

static bool take_block(Pass *pass, const Region *within, const Region *block) {
    Task *task = pass->call->task;
    Arena before = task->arena;
    Region region = region_pick(within, block);
    Tensor blocks[MAX_PASS_INPUTS];
    size_t read = 0;
    bool done = task_continues(task);
    for (; done && read < count_inputs(pass); read++) {
        region.rank = pass->inputs[read]->shape.rank;
        done = stream_read(pass->call->streamer, pass->inputs[read], &region, &blocks[read]);
    }
    done = done && (pass->take(pass, block, blocks) || blame_size_on(task, pass->call->op));
    while (read > 0)
        tensor_release(&blocks[--read]);
    if (done)
        task_roll_back_arena(task, &before);
    return done || blame_call(pass->call);
}

/* Has the passes from `first` up to `end` take each block in turn. They have the same cut. */
static bool go_side_by_side(Pass *first, const Pass *end, const Region *within) {
    Shape shape = region_shape(within);
    Lookahead ahead = {0};
    for (Blocks blocks = {&shape, &first->cut}; blocks_next(&blocks);) {
        while (look_ahead(&ahead, &blocks))
            for (const Pass *pass = first; pass != end; pass = pass->next)
                expect_group(pass, within, &ahead.groups.group);
        for (Pass *pass = first; pass != end; pass = pass->next)
            if (!take_block(pass, within, &blocks.block))
                return false;
    }
    return true;
}

bool stream_pass_over(Pass *pass, const Region *region) {
    return go_side_by_side(pass, pass->next, region);
}

static bool go_together(const Pass *a, const Pass *b) {
    const Shape *shape = &a->inputs[0]->shape;
    return shape_equals(shape, &b->inputs[0]->shape) && cut_equals(&a->cut, &b->cut, shape->rank);
}

/* Takes the oldest pass out of the queue, with those that can go beside it. */
static Pass *dequeue_together(Streamer *streamer) {
    Pass *first = streamer->queue, *last = first;
    streamer->queue = first->next;
    for (Pass **link = &streamer->queue, *pass; (pass = *link);) {
        if (go_together(first, pass)) {
            *link = pass->next;
            last = last->next = pass;
        } else {
            link = &pass->next;
        }
    }
    last->next = NULL;
    return first;
}

bool stream_make_passes(Streamer *streamer) {
    while (streamer->queue) {
        Pass *pass = dequeue_together(streamer);
        Region whole = region_whole(&pass->inputs[0]->shape);
        if (!go_side_by_side(pass, NULL, &whole))
            return false;
        forget_blocks(streamer);
        for (Pass *next; pass; pass = next) {
            next = pass->next; /* as it may queue itself again */
            pass->next = NULL;
            ((KeptCall *)pass->call)->passes--;
            if (!pass->finish(pass))
                return blame_size_on(streamer->task, pass->call->op) || blame_call(pass->call);
        }
    }
    return true;
}
