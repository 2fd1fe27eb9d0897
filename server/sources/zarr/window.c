#include "server/sources/zarr/window.h"

#include "server/sources/zarr/keys.h"

#include <assert.h>

enum { MISSING_STAMP = 2 }; /* those of objects are odd */

static atomic_size_t windows_in_use;

static bool is_index(const Slot *slot) {
    return slot->number < 0;
}

static bool is_in_shard(const Window *window, const Slot *slot) {
    return window->layout->is_sharded && !is_index(slot);
}

static int64_t object_of(const Window *window, const Slot *slot) {
    return is_index(slot) ? ~slot->number : object_of_chunk(window->layout, slot->number);
}

static ChunkKey cache_key(const Window *window, const Slot *slot) {
    return (ChunkKey){window->identity, slot->number};
}

static Slot *find_slot(Slot *slots, size_t count, int64_t number) {
    for (Slot *slot = slots; slot < slots + count; slot++)
        if (slot->number == number)
            return slot;
    return NULL;
}

static void clear_slot(Slot *slot) {
    fetch_release(slot->fetch);
    buffer_release(slot->chunk.elements);
    *slot = (Slot){slot->number};
}

static bool settle_as_missing(Slot *slot) {
    clear_slot(slot);
    slot->is_loaded = true;
    return true;
}

static bool settle_as_cached(const Window *window, Task *task, Slot *slot) {
    chunk_cache_touch(task, cache_key(window, slot));
    fetch_release(slot->fetch);
    slot->fetch = NULL;
    slot->is_loaded = true;
    return true;
}

static bool start_fetch(Window *window, Task *task, Slot *slot, IndexEntry entry) {
    const Layout *layout = window->layout;
    Key key = key_of_object(layout, window->node.prefix, object_of(window, slot));
    FetchRequest request = {key.text,
                            encoding_limit(is_index(slot) ? &layout->index : &layout->encoding)};
    if (is_in_shard(window, slot)) {
        if (entry.length == 0 || entry.length > request.limit || entry.offset > INT64_MAX / 2)
            return fail_damaged(task, key.text,
                                "its index gives a chunk %" PRIu64 " bytes at %" PRIu64,
                                entry.length, entry.offset);
        request.offset = entry.offset;
        request.length = entry.length;
    } else {
        request.length = is_index(slot) ? request.limit : 0;
        request.is_suffix = is_index(slot) && !layout->is_index_first;
        request.cached = slot->chunk.version;
    }
    return (slot->fetch = fetch_start(task, window->node.fetcher, &request)) != NULL;
}

/* Loads a slot if that takes no fetch, and else starts one, unless its index has yet to come. */
static bool start_slot(Window *window, Task *task, Slot *slot) {
    int64_t object = object_of(window, slot);
    uint64_t stamp = stamps_find(&window->stamps, object);
    if (stamp == MISSING_STAMP)
        return settle_as_missing(slot);
    IndexEntry entry = {0};
    if (is_in_shard(window, slot)) {
        const Slot *index = find_slot(window->slots, window->slot_count, ~object);
        if (!index->is_loaded)
            return true;
        entry = index_entry(window->layout, index->chunk.elements, slot->number);
        if (entry.offset == UINT64_MAX && entry.length == UINT64_MAX)
            return settle_as_missing(slot);
    }
    const Chunk *cached = &slot->chunk;
    slot->chunk = chunk_cache_find(cache_key(window, slot));
    if (cached->elements && cached->version.stamp == stamp &&
        (cached->version.is_reliable || cached->reader == window->reader))
        return settle_as_cached(window, task, slot);
    return start_fetch(window, task, slot, entry);
}

static bool start_slots(Window *window, Task *task) {
    for (Slot *slot = window->slots; slot < window->slots + window->slot_count; slot++)
        if (!slot->is_loaded && !slot->fetch && !start_slot(window, task, slot))
            return false;
    return true;
}

/* Gives the window a slot, from among its former ones if it had it. */
static void hold(Window *window, int64_t number, Slot *former, size_t former_count) {
    Slot *slot = find_slot(former, former_count, number);
    window->slots[window->slot_count++] = slot ? *slot : (Slot){number};
    if (slot)
        *slot = (Slot){number};
}

bool window_move(Window *window, Task *task, const int64_t *numbers, size_t count) {
    assert(count <= MAX_WINDOW);
    Slot former[COUNT_OF(window->slots)];
    size_t former_count = window->slot_count;
    memcpy(former, window->slots, former_count * sizeof *former);
    windows_in_use += (size_t)((count > 0) - (former_count > 0));
    window->slot_count = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t index = ~object_of_chunk(window->layout, numbers[i]);
        if (window->layout->is_sharded && !find_slot(window->slots, window->slot_count, index))
            hold(window, index, former, former_count);
        window->slot_of_chunk[i] = window->slot_count;
        hold(window, numbers[i], former, former_count);
    }
    for (size_t i = 0; i < former_count; i++)
        clear_slot(&former[i]);
    return start_slots(window, task);
}

static bool fail_changed(Task *task, const char *key) {
    return task_fail(task, ERROR_SOURCE_UNAVAILABLE, NULL,
                     "'%s' in the source changed while the request was reading it: try again",
                     text_label(text_of(key)).text);
}

/* A chunk is missing only if its array is still there, so this is asked after the chunk was. */
static bool check_array_remains(const Window *window, Task *task) {
    const Fetch *document = window->node.document;
    Fetch *fetch = fetch_start(task, window->node.fetcher, &document->request);
    bool remains =
        fetch && fetch_finish(task, fetch) &&
        ((fetch->outcome == FETCH_FOUND && text_equals(fetch_text(fetch), fetch_text(document))) ||
         fail_changed(task, document->key));
    fetch_release(fetch);
    return remains;
}

/* Checks what a slot's fetch has brought. Unless that needs decoding, the slot is then loaded. */
static bool receive(Window *window, Task *task, Slot *slot) {
    Fetch *fetch = slot->fetch;
    if (!fetch_finish(task, fetch))
        return false;
    int64_t object = object_of(window, slot);
    uint64_t stamp = fetch->outcome == FETCH_MISSING ? MISSING_STAMP : fetch->version.stamp;
    uint64_t earlier = stamps_find(&window->stamps, object);
    if (earlier && stamp != earlier)
        return fail_changed(task, fetch->key);
    if (!earlier && !stamps_add(&window->stamps, task, object, stamp))
        return false;
    if (fetch->outcome != FETCH_FOUND)
        return stamp == MISSING_STAMP ? settle_as_missing(slot)
                                      : settle_as_cached(window, task, slot);
    return fetch->bytes->size >= fetch->request.length ||
           fail_damaged(task, fetch->key, "it is too short to hold %s",
                        is_index(slot) ? "its index" : "a chunk that its index has");
}

typedef struct Decoding {
    const Window *window;
    Task *task;
    Slot *slots[2 * MAX_WINDOW];
    size_t count;
} Decoding;

static bool decode_slots(void *context, size_t begin, size_t end) {
    const Decoding *decoding = context;
    const Window *window = decoding->window;
    for (size_t i = begin; i < end; i++) {
        Slot *slot = decoding->slots[i];
        Fetch *fetch = slot->fetch;
        const Layout *layout = window->layout;
        Chunk chunk = {encoding_decode(is_index(slot) ? &layout->index : &layout->encoding,
                                       decoding->task, fetch->key, fetch->bytes),
                       fetch->version, window->reader, fetcher_is_local(window->node.fetcher)};
        fetch->bytes = NULL;
        clear_slot(slot);
        if (!chunk.elements)
            return false;
        buffer_disown(chunk.elements);
        *slot = (Slot){slot->number, .is_loaded = true, .chunk = chunk};
        if (!chunk_cache_add(decoding->task, cache_key(window, slot), &chunk))
            return false;
    }
    return true;
}

/* Loads the slots before `end` that are being fetched, and every index. The newest is awaited
 * first, since by then most of the others have come. */
static bool load_fetched(Window *window, Task *task, size_t end) {
    Decoding decoding = {window, task};
    bool has_missing = false;
    for (size_t i = window->slot_count; i-- > 0;) {
        Slot *slot = &window->slots[i];
        if (!slot->fetch || (i >= end && !is_index(slot)))
            continue;
        if (!receive(window, task, slot))
            return false;
        if (!slot->is_loaded)
            decoding.slots[decoding.count++] = slot;
        has_missing |= slot->is_loaded && !slot->chunk.elements;
    }
    size_t grain = grain_for(strides_count(&window->layout->encoding.axes) + 4 * KIB);
    return (!has_missing || check_array_remains(window, task)) &&
           parallel_for(task, decoding.count, grain, decode_slots, &decoding);
}

bool window_has_loaded(const Window *window, size_t count) {
    while (count > 0 && window->slots[window->slot_of_chunk[count - 1]].is_loaded)
        count--;
    return count == 0;
}

bool window_load(Window *window, Task *task, size_t count) {
    while (!window_has_loaded(window, count))
        if (!load_fetched(window, task, window->slot_of_chunk[count - 1] + 1) ||
            !start_slots(window, task))
            return false;
    return true;
}

void window_open(Window *window, const Node *node, const Layout *layout, uint64_t identity) {
    static atomic_uint_least64_t readers;
    *window = (Window){*node, layout, identity, ++readers};
}

size_t window_count_others(const Window *window) {
    return windows_in_use - (window->slot_count > 0);
}

void window_close(Window *window) {
    windows_in_use -= window->slot_count > 0;
    while (window->slot_count > 0)
        clear_slot(&window->slots[--window->slot_count]);
    stamps_release(&window->stamps);
}
