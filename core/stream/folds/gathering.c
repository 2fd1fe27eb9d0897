/* Hands each block to its part, which is opened for the first and gives its results with the last.
 */
#include "core/stream/folds/gathering.h"

#include "core/stream/regions/paste.h"

#include <assert.h>

/* A part that has taken some of its blocks. */
struct OpenPart {
    Part part;
    Region place; /* in the gathering's results */
    Buffer *memory;
    OpenPart *next; /* opened later */
};

void part_give_state(Part *part, size_t outputs) {
    for (size_t i = 0; part->is_ending && i < outputs; i++)
        tensor_view(&part->results[i], &part->state[i], 0);
}

Region folding_results_of(const Folding *folding, const Region *source) {
    Region region = region_whole(&folding->call->outputs->shape);
    for (int i = 0; i < region.rank; i++)
        if (folding->along[i] != WHOLE_AXIS)
            region.axes[i] = source->axes[folding->along[i]];
    return region;
}

size_t folded_count(const Folding *folding, const Shape *shape) {
    size_t count = 1;
    for (int i = 0; i < shape->rank; i++)
        count *= axis_in(i, folding->axes) ? (size_t)shape->dims[i] : 1;
    return count;
}

static void close_part(OpenPart **link) {
    OpenPart *open = *link;
    *link = open->next;
    progress_release(&open->part.progress);
    for (size_t i = 0; i < MAX_PART_STATE; i++)
        tensor_release(&open->part.state[i]);
    for (size_t i = 0; i < MAX_NAMED_OUTPUTS; i++)
        tensor_release(&open->part.results[i]);
    buffer_release(open->memory);
}

void gathering_close(void *gathering) {
    for (OpenPart **first = &((Gathering *)gathering)->open; *first;)
        close_part(first);
}

/* The link to the part that a region of the input feeds, which is opened if need be. */
static OpenPart **find_part(Gathering *gathering, const Region *source) {
    const Call *call = gathering->pass.call;
    Region located, place;
    region_locate(&gathering->origin, source, &located);
    place = folding_results_of(gathering->folding, &located);
    OpenPart **link = &gathering->open;
    while (*link && !region_equals(&(*link)->place, &place))
        link = &(*link)->next;
    if (*link)
        return link;
    Buffer *memory = buffer_new(call->task, sizeof(OpenPart));
    if (!memory)
        return NULL;
    *link = memory->bytes;
    **link = (OpenPart){.place = place, .memory = memory};
    for (size_t i = 0; i < call->output_count; i++)
        (*link)->part.results[i] = (Tensor){call->outputs[i].dtype, region_shape(&place)};
    return link;
}

/* Gives a part a copy of the results that it had in the round before. */
static bool recall_results(Gathering *gathering, OpenPart *open) {
    const Call *call = gathering->pass.call;
    Tensor *results = open->part.results, earlier = {0};
    assert(call->output_count == 1 && results->dtype != DTYPE_STRING);
    bool done = stream_read(call->streamer, gathering->results, &open->place, &earlier) &&
                tensor_allocate(call->task, results);
    if (done)
        memcpy(results->data, earlier.data, tensor_bytes(results));
    tensor_release(&earlier);
    return done;
}

/* A part that is all of the results, as it usually is, becomes them. */
static bool keep_results(Task *task, Tensor *whole, const Region *place, const Tensor *part) {
    if (tensor_count(part) == tensor_count(whole) && part->dtype != DTYPE_STRING) {
        tensor_release(whole);
        tensor_view(whole, part, 0);
        return true;
    }
    return (whole->data || tensor_allocate(task, whole)) && paste_block(task, whole, place, part);
}

static bool take_block(Pass *pass, const Region *region, const Tensor *blocks) {
    Gathering *gathering = (Gathering *)pass;
    Folding *folding = gathering->folding;
    Region source = region_pick(&gathering->source, region);
    OpenPart **link = find_part(gathering, &source);
    if (!link)
        return false;
    Part *part = &(*link)->part;
    size_t taken = part->taken + folded_count(folding, &blocks->shape);
    part->is_ending = taken == folded_count(folding, &folding->inputs[0]->shape);
    if ((part->is_ending && folding->round > 0 && !recall_results(gathering, *link)) ||
        !folding->take(folding, part, &source, blocks))
        return false;
    part->taken = taken;
    if (!part->is_ending)
        return true;
    for (size_t i = 0; i < pass->call->output_count; i++)
        if (!keep_results(pass->call->task, &gathering->results[i], &(*link)->place,
                          &part->results[i]))
            return false;
    close_part(link);
    return true;
}

void gathering_aim(Gathering *gathering, const Region *source) {
    Folding *folding = gathering->folding;
    gathering->source = *source;
    gathering->pass = (Pass){folding->call, .cut = folding_cut(folding, source), take_block};
    memcpy(gathering->pass.inputs, folding->inputs, sizeof folding->inputs);
    folding->round = 0;
    folding->needs_retry = false;
}

bool gathering_goes_again(Gathering *gathering) {
    Folding *folding = gathering->folding;
    bool retries = folding->needs_retry;
    folding->needs_retry = false;
    folding->round += retries;
    return retries;
}

void gathering_finish(const Gathering *gathering) {
    for (size_t i = 0; i < gathering->pass.call->output_count; i++)
        paste_finish(&gathering->results[i]);
}
